import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';

inOneTab('waits and expectations', (app) => {
  it('looks once when the timeout is 0, and clamps one that is too long', async () => {
    await app.open('<p>Here</p>');
    assert.equal((await app.ok('wait_for_load', { timeout_ms: 0 })).ready, 'complete');
    assert.equal((await app.ok('wait_for_selector', { selector: 'p', timeout_ms: 0 })).count, 1);
    await app.ok('wait_for_load', { timeout_ms: 600_000 });
    await app.fails('timed_out', 'wait_for_load', { url_contains: 'elsewhere', timeout_ms: 100 });
  });

  it('tells present, visible and absent apart', async () => {
    await app.open('<p hidden>Saved</p>');
    await app.ok('wait_for_selector', { selector: 'p', state: 'present' });
    for (const state of ['visible', 'absent']) {
      const result = await app.fails('timed_out', 'wait_for_selector', { selector: 'p', state, timeout_ms: 100 });
      assert.deepEqual([result.timedOut, result.count, result.visible], [true, 1, 0]);
    }
    const waiting = app.ok('wait_for_selector', { selector: 'p' });
    await app.read("document.querySelector('p').hidden = false");
    assert.equal((await waiting).first.text, 'Saved');
  });

  it('claims no absence for a frame that it could not search', async () => {
    const frame = app.site.other.page('<p class="error">Card declined</p>');
    await app.open(`<p class="error" hidden></p><form>Pay</form><iframe src="${frame}"></iframe>`);
    const hidden = { selector: '.error', state: 'hidden', timeout_ms: 0 };
    const others = [{ state: 'absent' }, { count: 0 }].map((part) => ({
      selector: 'text=declined',
      timeout_ms: 0,
      ...part,
    }));
    for (const args of [hidden, ...others])
      await app.fails(app.devtools ? 'expectation_failed' : 'unsupported', 'expect', args);
    await app.fails(app.devtools ? 'timed_out' : 'unsupported', 'wait_for_selector', hidden);
    assert.equal((await app.call('expect', { selector: 'table', count: 0, timeout_ms: 0 })).ok, app.devtools);

    const [{ ref }] = (await app.ok('query_elements', { selector: 'form' })).elements;
    await app.ok('expect', { selector: `ref=${ref} >> .error`, state: 'absent' });
    const waiting = app.ok('wait_for_selector', { selector: 'text=declined', state: 'absent' });
    await app.read("document.querySelector('iframe').remove()");
    await waiting;
  });

  it('expects text, values, counts, states, the URL and the title', async () => {
    const html = `<title>Cart (2)</title><p>Total: 12</p><input id="amount" value="3"><ul><li>a<li>b</ul>
      <button disabled>Pay</button><input id="gift" type="checkbox" checked><i hidden>Sale</i>`;
    await app.open(html, { path: '/cart' });
    const states = { p: 'visible', i: 'hidden', table: 'absent', button: 'disabled', '#gift': 'checked' };
    for (const [selector, state] of Object.entries(states)) await app.ok('expect', { selector, state });
    await app.ok('expect', { selector: 'p', text: 'Total: 12' });
    await app.ok('expect', { selector: 'li', count: 2 });
    await app.ok('expect', { url_contains: '/cart' });
    await app.ok('expect', { title_contains: 'Cart' });
    const unmet = (args) => app.fails('expectation_failed', 'expect', { ...args, timeout_ms: 50 });
    const { expected, actual } = await unmet({ selector: '#amount', value: '4' });
    assert.match(JSON.stringify(expected), /4/);
    assert.match(JSON.stringify(actual), /3/);
    await unmet({ selector: 'li', count: 0 });
    await unmet({ selector: 'p', text: 'Total: 99' });
    await unmet({ selector: 'button', state: 'enabled' });
    await unmet({ selector: '#gift', state: 'unchecked' });
    await unmet({ title_contains: 'Checkout' });
    await app.fails('invalid_arguments', 'expect', {});
    const waiting = app.ok('expect', { selector: '#amount', value: '4' });
    await app.read("amount.value = '4'");
    await waiting;
  });
});
