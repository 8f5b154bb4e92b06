import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { STRICT_CSP, WIDGETS, widgetPage } from '../../support/widgets/index.ts';

const TEXT = 'one <b>\n漢字 😀\nlast';

inOneTab('real widgets', (app) => {
  async function open(name, headers?) {
    await app.open(await widgetPage(app.site, name), { headers });
    await app.until("content() === 'old'");
  }

  for (const name of WIDGETS) {
    it(`fills ${name}, and empties it`, async () => {
      await open(name);
      for (const value of [TEXT, '']) {
        await app.ok('fill', { selector: '#editor', value });
        assert.equal(await app.read('content()'), value);
      }
    });

    it(`types into ${name}`, async () => {
      await open(name);
      await app.ok('type', { selector: '#editor', text: 'er' });
      assert.equal(await app.read('content()'), 'older');
      await app.ok('type', { selector: '#editor', text: TEXT, clear: true });
      assert.equal(await app.read('content()'), TEXT);
    });

    it(`fills and types into ${name} under a strict CSP and Trusted Types`, async () => {
      await open(name, STRICT_CSP);
      await app.ok('fill', { selector: '#editor', value: TEXT });
      await app.ok('type', { selector: '#editor', text: '!' });
      assert.equal(await app.read('content()'), `${TEXT}!`);
    });
  }

  it("reaches React's state through controlled inputs, and sees it refuse", async () => {
    await open('react');
    await app.ok('select_option', { selector: '#size', option: 'Large' });
    await app.ok('fill', { selector: '#news', value: true });
    await app.ok('fill', { selector: '#digits', value: '42' });
    assert.equal((await app.fails('value_rejected', 'fill', { selector: '#digits', value: 'many' })).actual, '42');
    assert.deepEqual(await app.read('state'), { text: 'old', size: 'l', news: true, digits: '42' });
  });
});
