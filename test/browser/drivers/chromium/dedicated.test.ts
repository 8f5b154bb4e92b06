import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';
import { useFullChromium } from '../../../support/headless-shell.ts';

useFullChromium();

const env = { ARC_MCP_WINDOW: 'dedicated' };
const COUNTER = '<button onclick="clicks++">Pay</button><script>var clicks = 0</script>';

function declare(app) {
  const open = async (server = app.server) => (await server.ok('open_url', { url: app.site.page(COUNTER) })).tab.id;
  const windowsOf = (ids: string[]) => Promise.all(ids.map((id) => app.browser.windowOf(id)));

  it("keeps the tabs of every server in one window, and the person's tab in front", async () => {
    const theirs = await app.personOpens('<p>Reading</p>');
    const first = await open();
    const other = await app.startServer(env);
    const ids = [first, ...(await Promise.all([open(), open(other), open(), open(other)]))];
    const [personsWindow, ...windows] = await windowsOf([theirs, ...ids]);
    assert.deepEqual([new Set(ids).size, new Set(windows).size, windows.includes(personsWindow)], [5, 1, false]);
    // The display of consent mode has no window manager, so nothing can be minimized there.
    if (app.driver === 'chromium')
      assert.deepEqual(await app.read('[document.hidden, document.hasFocus()]', theirs), [false, true]);
    assert.equal((await app.ok('arc_status')).isolation, 'dedicated-window');

    await app.ok('click', { selector: 'button', tab_id: first });
    assert.equal(await app.read('clicks', first), 1);
    await app.fails('navigation_failed', 'go_back', { tab_id: first });
    await app.ok('close_own_tabs');
    assert.equal((await app.ok('get_current_tab')).id, theirs);
  });

  it('opens tabs there while it is minimized, and makes another once it is closed', async () => {
    const [theirs] = await app.tabIds();
    const first = await open();
    await app.browser.person.minimizeWindowOf(first);
    const [earlier, same] = await windowsOf([first, await open()]);
    for (const id of await app.tabIds()) if (id !== theirs) await app.browser.person.closeTab(id);
    const [personsWindow, later] = await windowsOf([theirs, await open()]);
    assert.deepEqual([same, new Set([earlier, later, personsWindow]).size], [earlier, 3]);
  });
}

onDrivers(['chromium', 'consent'], 'the dedicated window over DevTools', declare, { env });
