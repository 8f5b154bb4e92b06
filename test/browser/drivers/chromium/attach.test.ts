import assert from 'node:assert/strict';
import { join } from 'node:path';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';
import { useFullChromium } from '../../../support/headless-shell.ts';
import { eventually } from '../../../support/wait.ts';

useFullChromium();

onDrivers(['chromium'], 'attaching', (app) => {
  it('has no spaces and no Little Arc', async () => {
    await app.fails('unsupported', 'list_spaces');
    await app.fails('unsupported', 'focus_space', { space: 'Agent' });
    await app.fails('unsupported', 'open_url', { url: app.site.origin, little_arc: true });
    assert.equal((await app.ok('arc_status')).isolation, 'shared-window');
    const [{ location, space }] = (await app.ok('list_tabs')).tabs;
    assert.deepEqual([location, space], ['unpinned', null]);
  });

  it('saves a download in the state folder', async () => {
    const headers = { 'content-disposition': 'attachment; filename="report.csv"' };
    await app.open(`<a href="${app.site.file('a,b\n', 'text/csv', { headers })}">Export</a>`);
    const { download } = await app.ok('click', { selector: 'a' });
    assert.ok(download.path.startsWith(join(app.server.stateDir, 'downloads')), download.path);
  });

  it('neither touches nor waits for a tab that no call names', async () => {
    const { other } = app.site;
    const stuck = other.hanging();
    const frozen = await app.browser.person.openTab(
      other.page(`<script>const request = new XMLHttpRequest(); request.open('GET', '${stuck}', false); request.send()
      </script>`),
    );
    await eventually(() => other.requestsTo(new URL(stuck).pathname).length);
    const server = await app.startServer();
    const inTime = { timeout: 10_000 };
    assert.ok((await server.ok('list_tabs', {}, inTime)).tabs.some((tab) => tab.id === frozen));
    await server.ok('open_url', { url: app.site.page('<p>Ours</p>') }, inTime);
    assert.equal((await server.ok('get_page_content', {}, inTime)).text, 'Ours');
    const { tabs } = await app.browser.state();
    assert.equal(tabs.find((tab) => tab.id === frozen).attached, false);
  });
});
