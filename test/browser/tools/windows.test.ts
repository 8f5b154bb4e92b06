import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { onEveryEngine } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { underStrictPolicy } from '../../support/strict-policy.ts';

useFullChromium();

function declare(app) {
  const openButton = (script: string) => app.open(`<button id="go" onclick="${script}">Go</button>`);
  const click = () => app.ok('click', { selector: '#go' });

  it("gives the window that a script opens as a tab of the session's own", async () => {
    const url = app.site.page('<title>Connect</title>');
    for (const script of [
      `window.open('${url}', 'connect', 'width=420').focus()`,
      `window.open().location = '${url}'`,
    ]) {
      await openButton(script);
      const { newTab } = await click();
      assert.equal(newTab.mine, true);
      await app.until("document.title === 'Connect'", newTab.id);
    }
    assert.equal((await app.tabIds()).length, 5);
  });

  it('opens no window on a refused origin', async () => {
    const url = app.site.other.page('<p>Bank</p>');
    await app.open(`<iframe name="pane"></iframe><button onclick="window.open('${url}')">Window</button>
      <button onclick="window.open('${url}', 'pane')">Frame</button>`);
    for (const nth of [0, 1]) await app.fails('blocked', 'click', { selector: 'button', nth });
    assert.equal(app.site.other.requests.length, 0);
  });

  it('names the print dialog, and keeps it from blocking the page', async () => {
    await openButton('print(); window.wentOn = true');
    assert.match((await click()).note, /print dialog.*Nothing was printed/);
    assert.equal(await app.read('wentOn'), true);
  });

  it('names a permission for as long as the page waits for it', async () => {
    // A browser with no person at it answers at once, so the page stands in for one that has not.
    await app.open(`<button id="go" onclick="navigator.geolocation.getCurrentPosition(() => {})">Go</button>
      <script>Geolocation.prototype.getCurrentPosition = (callback) => { window.grant = callback }</script>`);
    const expectMap = () => app.fails('expectation_failed', 'expect', { text: 'Map', timeout_ms: 0 });
    assert.match((await click()).note, /permission to know the location.*only the person/);
    assert.match((await expectMap()).note, /permission to know the location/);
    await app.read('grant()');
    assert.doesNotMatch((await expectMap()).text, /permission/);
  });

  it("gives the download of a file's address, also through a redirect, and leaves no tab for it", async () => {
    const headers = { 'content-disposition': 'attachment; filename="report.bin"' };
    const url = app.site.file('figures', 'application/octet-stream', { headers });
    const redirect = app.site.route('/latest', (_, response) => response.writeHead(302, { location: url }).end());
    await app.open('<p>Reports</p>');
    for (const args of [{ url: redirect }, { url, new_tab: false }]) {
      const { download, loaded, verified, tab, note } = await app.ok('open_url', args);
      if (app.driver === 'safari' && args.url === redirect) {
        assert.match(note, /empty tab.*could not be closed/);
        await app.browser.person.closeTab((await app.tabIds()).at(-1));
        await app.fails('tab_not_found', 'get_page_info', { tab_id: tab.id });
      }
      assert.deepEqual([loaded, verified], [false, app.devtools ? undefined : false]);
      if (app.devtools) assert.equal(readFileSync(download.path, 'utf8'), 'figures');
      assert.equal((await app.tabIds()).length, 2);
      assert.equal((await app.ok('get_page_content')).text, 'Reports');
    }
    assert.equal(app.site.requestsTo(new URL(url).pathname).length, 2);
  });

  if (app.devtools) return;

  it('says that no window opened where it has no address, and gives that of a second one', async () => {
    await openButton("window.open().document.write('Receipt')");
    const { newTab, note } = await click();
    assert.equal(newTab, undefined);
    assert.match(note, /none opened/);
    await app.open(
      `<form action="/sent" target="_blank"></form><button id="go" onclick="document.forms[0].submit()">Go</button>`,
    );
    assert.match((await click()).note, /none opened/);
    await openButton(
      "Object.assign(document.createElement('a'), { href: '/first', target: '_blank' }).click(); window.open('/second')",
    );
    assert.match((await click()).note, /none opened. Call open_url for \S+\/second/);
  });

  if (app.driver !== 'arc') return;

  it('says that no window opens under a strict policy', async () => {
    await app.open(...underStrictPolicy(app.site, '<button id="go">Go</button>', "go.onclick = () => open('/next')"));
    assert.match((await click()).note, /window.*none opened.*DevTools/);
    assert.equal((await app.tabIds()).length, 2);
  });
}

onEveryEngine('windows, downloads and prompts', declare, { env: { ARC_MCP_BLOCKED_ORIGINS: 'localhost' } });
