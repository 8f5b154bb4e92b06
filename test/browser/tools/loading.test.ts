import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { lineWith } from '../../support/outline.ts';

// Arc and Dia run no script until a page has loaded.
onDrivers(['chromium', 'chrome', 'safari'], 'a page that is still arriving', (app) => {
  /** A page whose second half waits for a script. The padding gets WebKit to draw the first. */
  const pageHeldBy = (script: string) =>
    app.site.page(`<h1>Orders</h1><!--${' '.repeat(2000)}--><script src="${script}"></script><p id="late">Overdue</p>`);

  it('is shown whole by the action that led to it, or said to be loading', async () => {
    const script = app.site.route('/slow.js', (_, response) => setTimeout(() => response.end(), 150));
    await app.open(`<form action="${pageHeldBy(script)}"><input id="query"></form>`);
    const { settled, changes, note } = await app.ok('fill', { selector: '#query', value: 'late', submit: true });
    if (settled) lineWith(changes.added, 'Overdue');
    else assert.match(note, /wait_for_load/);
  });

  it('is said to be loading by each brief reply to a read', async () => {
    const brief = await app.startServer({ ARC_MCP_REPLIES: 'brief' });
    const url = pageHeldBy(app.site.route('/never.js', () => {}));
    await brief.ok('open_url', { url: app.site.page(`<a href="${url}">Orders</a>`) });
    await brief.ok('click', { selector: 'a' });
    await brief.ok('expect', { selector: 'h1' });
    for (const _ of [1, 2]) assert.match((await brief.ok('get_page_content')).note, /only its first part/);
  });

  it('is not taken for the whole by an action, a read or a check for absence', async () => {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const script = app.site.route('/held.js', (_, response) => released.then(() => response.end()));
    await app.open(`<a href="${pageHeldBy(script)}">Orders</a>`);
    const { settled, note } = await app.ok('click', { selector: 'a' });
    assert.equal(settled, false);
    assert.match(note, /wait_for_load/);

    await app.ok('expect', { selector: 'h1' });
    for (const tool of ['snapshot', 'get_page_content', 'get_html', 'get_links']) {
      assert.match((await app.ok(tool)).note, /only its first part/, tool);
    }
    await app.fails('tab_loading', 'expect', { selector: '#late', state: 'absent', timeout_ms: 0 });
    await app.fails('tab_loading', 'wait_for_selector', { selector: '#late', state: 'hidden', timeout_ms: 0 });

    release();
    await app.ok('wait_for_load');
    assert.equal((await app.ok('get_page_content')).note, undefined);
    await app.ok('expect', { selector: '#never', count: 0 });
  });
});
