import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';

function declare(app) {
  it('fires each focus and editing event once', async () => {
    await app.open(`<input id="first"><input id="second"><script>var log = [];
      for (const type of ['focus', 'blur', 'beforeinput', 'input', 'change'])
        addEventListener(type, (event) => event.target.id && log.push(type + ' ' + event.target.id), true)</script>`);
    await app.ok('type', { selector: '#first', text: 'a' });
    await app.ok('click', { selector: '#second' });
    const expected = ['focus first', 'beforeinput first', 'input first', 'change first', 'blur first', 'focus second'];
    assert.deepEqual(await app.read('log'), expected);
  });

  it('presses a button, a summary and a link once with Enter', async () => {
    await app.open(`<button onclick="log.push('button')">Go</button><a href="#" onclick="log.push('link')">Link</a>
      <details id="more"><summary>More</summary></details><script>var log = []</script>`);
    for (const selector of ['button', 'a', 'summary']) await app.ok('press_key', { selector, key: 'Enter' });
    assert.deepEqual(await app.read('[log, more.open]'), [['button', 'link'], true]);
  });

  it('goes round the setter with which React tells its own writes from those of a person', async () => {
    await app.open(`<input id="day" type="date"><script>var writes = 0;
      const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
      Object.defineProperty(day, 'value', { get: native.get, set(value) { writes++; native.set.call(this, value) } })</script>`);
    await app.ok('fill', { selector: '#day', value: '2026-03-04' });
    assert.deepEqual(await app.read('[day.value, writes]'), ['2026-03-04', 0]);
  });

  it('clicks under CSS zoom', async () => {
    await app.open(
      `<div style="zoom: 2; padding: 150px"><button style="zoom: 1.5" onclick="window.clicked = true">Go</button></div>`,
    );
    await app.ok('click', { selector: 'button', timeout_ms: 0 });
    assert.equal(await app.read('window.clicked'), true);
  });

  it("works where the page's names hide those of the document and the window", async () => {
    const names = ['querySelectorAll', 'title', 'hidden', 'body'];
    await app.open(`<title>Names</title><nav id="navigation"></nav>${names.map((name) => `<img name="${name}">`).join('')}
      <input id="who"><button onclick="window.sent = who.value">Send</button>`);
    const { snapshot, tab } = await app.ok('snapshot');
    assert.deepEqual([/button Send/.test(snapshot), tab.title], [true, 'Names']);
    await app.ok('fill', { selector: '#who', value: 'Ada' });
    await app.ok('click', { selector: 'button' });
    assert.equal(await app.read('sent'), 'Ada');
  });

  it('does not send a form to a new tab, and says so', async () => {
    await app.open('<form action="/sent" target="_blank"><button>Send</button></form>');
    await app.fails('unsupported', 'click', { selector: 'button' });
    await app.ok('reload_tab');
    assert.deepEqual([app.site.requestsTo('/sent').length, (await app.tabIds()).length], [0, 2]);
  });

  it('tells of a download that a link begins', async () => {
    await app.open(`<a download href="${app.site.file('a,b', 'text/csv')}">Export</a>`);
    assert.match((await app.ok('click', { selector: 'a' })).note, /download began/);
  });

  it('stops a link and a form from going to a refused origin', async () => {
    const url = app.site.other.page('<p>Bank</p>');
    await app.open(`<a href="${url}">Go</a><form action="${url}"><button>Go</button></form>`);
    for (const selector of ['a', 'button']) await app.fails('blocked', 'click', { selector });
    assert.equal(app.site.other.requests.length, 0);
  });
}

onDrivers(['safari'], 'where WebKit differs', declare, {
  reusesTab: true,
  env: { ARC_MCP_BLOCKED_ORIGINS: 'localhost' },
});
