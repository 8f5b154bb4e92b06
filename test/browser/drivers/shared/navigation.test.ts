import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { pathToFileURL } from 'node:url';
import { tempFolder } from '../../../support/server.ts';
import { deadOrigin } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';
import { sharedSuite } from './suite.ts';

const root = tempFolder();

function declare(app, it) {
  const slowPage = (title) =>
    app.site.route(`/slow-${title}`, (_, response) => {
      setTimeout(() => response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>${title}</title>`), 400);
    });

  it('opens a page, following redirects', async () => {
    const url = app.site.page('<title>Home</title>');
    const moved = app.site.route('/moved', (_, response) => response.writeHead(302, { location: url }).end());
    const { action, loaded, ready, tab } = await app.ok('open_url', { url: moved });
    assert.deepEqual([action, loaded, ready], ['opened new tab', true, 'complete']);
    assert.deepEqual([tab.url, tab.title, tab.mine], [url, 'Home', true]);
    assert.equal(await app.read('location.href', tab.id), url);
  });

  it('opens about: and data: URLs', async () => {
    for (const url of ['about:blank', 'data:text/html,Hello']) {
      const { tab } = await app.ok('open_url', { url });
      assert.equal(await app.read('location.href', tab.id), url);
    }
  });

  it('gives a bare host its scheme', async () => {
    const url = app.site.other.page('<title>Bare</title>');
    assert.equal((await app.ok('open_url', { url: url.replace('http://', '') })).tab.url, url);
  });

  it('refuses scripts and files outside the roots, and opens files inside', async () => {
    const [inside, outside] = [root, tempFolder()].map((folder) => join(folder, 'page.html'));
    for (const path of [inside, outside]) writeFileSync(path, '<title>On disk</title>');
    for (const url of ['javascript:alert(1)', ' JavaScript:alert(1)', pathToFileURL(outside).href]) {
      assert.match((await app.call('open_url', { url })).code, /^(blocked|invalid_arguments|invalid_file)$/, url);
    }
    assert.equal((await app.tabIds()).length, 1);
    assert.equal((await app.ok('open_url', { url: pathToFileURL(inside).href })).tab.title, 'On disk');
  });

  it('gives the status of a 404, and fails on a refused connection', async () => {
    assert.equal((await app.call('open_url', { url: `${app.site.origin}/missing` })).status, 404);
    await app.fails('navigation_failed', 'open_url', { url: await deadOrigin() });
    await app.open('<title>Fine</title>');
    await app.fails('navigation_failed', 'open_url', { url: await deadOrigin(), new_tab: false });
  });

  it('gives the tab of a page that never finishes, which stop_loading frees', async () => {
    const url = app.site.page(`<h1>Partial</h1><img src="${app.site.hanging()}">`);
    const { loaded, tab } = await app.ok('open_url', { url, timeout_ms: 1500 });
    assert.deepEqual([loaded, tab.mine], [false, true]);
    assert.equal((await app.fails('timed_out', 'wait_for_load', { timeout_ms: 200 })).timedOut, true);
    await app.ok('stop_loading');
    assert.match((await app.ok('get_page_content')).text, /Partial/);
    assert.equal(await app.read('document.readyState', tab.id), 'complete');
  });

  it('does not take the old document for the new one', async () => {
    await app.open(`<title>Old</title><a href="${slowPage('Third')}">Next</a>`);
    await app.ok('click', { selector: 'a' });
    assert.equal((await app.ok('wait_for_load')).tab.title, 'Third');
    const { tab } = await app.ok('open_url', { url: slowPage('Fourth'), new_tab: false });
    assert.deepEqual([tab.id, tab.title], [app.tabId, 'Fourth']);
  });

  it('goes back and forward, and fails at either end of history', async () => {
    const first = (await app.open('<title>One</title>')).tab.url;
    await app.fails('navigation_failed', 'go_back', { timeout_ms: 700 });
    assert.equal(await app.read('location.href'), first);
    const second = app.site.page('<title>Two</title>');
    await app.ok('open_url', { url: second, new_tab: false });
    const back = await app.ok('go_back');
    assert.deepEqual([back.action, back.from, back.to], ['went back', second, first]);
    assert.equal(await app.read('document.title'), 'One');
    assert.equal((await app.ok('go_forward')).to, second);
    assert.equal(await app.read('document.title'), 'Two');
    assert.equal((await app.fails('navigation_failed', 'go_forward', { timeout_ms: 700 })).action, 'stayed');
  });

  it('moves between history entries that share a URL', async () => {
    await app.open('<title>App</title>');
    await app.read("history.pushState('a', ''), history.pushState('b', '')");
    await app.ok('go_back');
    assert.equal(await app.read('history.state'), 'a');
  });

  it('navigates within a document', async () => {
    const { tab } = await app.open('<h1 id="part">Part</h1>');
    assert.equal((await app.ok('open_url', { url: `${tab.url}#part`, new_tab: false })).loaded, true);
    assert.equal(await app.read('location.hash'), '#part');
  });

  it('reloads into a new document', async () => {
    await app.open('<title>Again</title>');
    await app.read('window.marker = 1');
    const { action, loaded } = await app.ok('reload_tab');
    assert.deepEqual([action, loaded, await app.read('typeof marker')], ['reloaded', true, 'undefined']);
  });

  it('keeps waiting across a navigation', async () => {
    await app.open('<p>Signing in</p>');
    const waiting = app.ok('wait_for_selector', { selector: 'h1' });
    await app.read(`location.href = '${app.site.page('<h1>Welcome</h1>')}'`);
    assert.equal((await waiting).first.text, 'Welcome');
  });

  it("fails a wait whose tab dies, rather than moving to the person's tab", async () => {
    await app.personOpens('<h1>Theirs</h1>');
    await app.open('<p>Ours</p>');
    let isWaiting = false;
    const onprogress = () => {
      isWaiting = true;
    };
    const waiting = app.fails('tab_not_found', 'wait_for_selector', { selector: 'h1' }, { onprogress });
    await eventually(() => isWaiting);
    await app.browser.person.closeTab(app.tabId);
    await waiting;
  });

  it('fails a read whose tab dies while it waits for an earlier call', async () => {
    await app.personOpens('<h1>Theirs</h1>');
    const path = new URL(app.site.hanging()).pathname;
    const block = `const request = new XMLHttpRequest(); request.open('GET', '${path}', false); request.send()`;
    const { tab } = await app.open(`<button onclick="${block}">Go</button>`);
    const earlier = app.call('click', { selector: 'button' });
    await eventually(() => app.site.requestsTo(path).length > 0);
    const onprogress = mock.fn();
    const reading = app.call('get_page_content', {}, { onprogress });
    await eventually(() => onprogress.mock.callCount() > 0);
    // This takes no turn, and the browser answers it after what the read has asked.
    await app.ok('list_tabs');
    await app.browser.person.closeTab(tab.id);
    assert.equal((await reading).code, 'tab_not_found');
    await earlier;
  });

  it("reads the person's tab if ours was closed before the call", async () => {
    const theirs = await app.personOpens('<h1>Theirs</h1>');
    await app.open('<p>Ours</p>');
    await app.browser.person.closeTab(app.tabId);
    assert.equal((await app.ok('wait_for_selector', { selector: 'h1' })).tab.id, theirs);
  });
}

sharedSuite('navigation', declare, { env: { ARC_MCP_FILE_ROOTS: root } });
