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

  it('gives the download that an address redirects to, and leaves no tab for it', async () => {
    const headers = { 'content-disposition': 'attachment; filename="report.bin"' };
    const location = app.site.file('figures', 'application/octet-stream', { headers, path: '/report' });
    const url = app.site.route('/latest', (_, response) => response.writeHead(302, { location }).end());
    const { download, loaded, verified, note } = await app.ok('open_url', { url });
    assert.deepEqual([loaded, verified], [false, app.devtools ? undefined : false]);
    if (app.devtools) assert.equal(readFileSync(download.path, 'utf8'), 'figures');
    if (app.driver === 'safari') {
      assert.match(note, /empty tab.*could not be closed/);
      await app.browser.person.closeTab((await app.tabIds()).at(-1));
    }
    assert.deepEqual([(await app.tabIds()).length, app.site.requestsTo('/report').length], [1, 1]);
    await app.open('<p>Next</p>');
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

onEveryEngine('windows and downloads', declare, { env: { ARC_MCP_BLOCKED_ORIGINS: 'localhost' } });
