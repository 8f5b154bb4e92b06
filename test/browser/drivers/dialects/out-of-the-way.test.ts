import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onEveryDialect } from './suite.ts';

const IDLE_MS = 600;

onEveryDialect(
  'staying out of the way',
  (app) => {
    async function screen() {
      const { frontmost, windows } = await app.browser.state();
      return { frontmost, windowId: windows[0].id, tabId: windows[0].activeTabId };
    }

    /** Makes a call just after the person's last input, and gives how long after it each Apple Event came. */
    async function afterInput(input: 'pressKey' | 'click', tool: string, args: object) {
      const { person, onEvent } = app.browser;
      person.switchToOtherApp();
      const before = await screen();
      const start = Date.now();
      person[input]();
      const events = [];
      const stop = onEvent(async ({ name }) => events.push({ name, ms: Date.now() - start, screen: await screen() }));
      const result = await app.ok(tool, args).finally(stop);
      const after = await screen();
      const screens = [...events.slice(1).map((event) => event.screen), after];
      const firstChange = events.find((_, index) => JSON.stringify(screens[index]) !== JSON.stringify(before));
      assert.ok(!firstChange || firstChange.ms >= IDLE_MS, `${tool} took the screen by ${JSON.stringify(firstChange)}`);
      if (after.frontmost) assert.equal(result.raised, true, `${tool} raised the browser and did not say so.`);
      return { result, before, after, firstChange, names: events.map(({ name }) => name) };
    }

    it('opens a tab only once the person is idle, and puts theirs back', async () => {
      await app.ok('list_tabs');
      const { before, after } = await afterInput('pressKey', 'open_url', { url: app.site.page('<p>Ours</p>') });
      assert.deepEqual([after.windowId, after.tabId], [before.windowId, before.tabId]);
    });

    it('navigates by script, which raises nothing', async () => {
      await app.open('<p>First</p>');
      const url = app.site.other.page('<title>Second</title>');
      const { result, names, firstChange } = await afterInput('pressKey', 'open_url', { url, new_tab: false });
      assert.deepEqual([result.raised, firstChange, names.includes('setUrl')], [undefined, undefined, false]);
      assert.equal(await app.read('document.title'), 'Second');
    });

    it('sets the address where a script cannot go, once the person is idle, and says so', async () => {
      await app.open('<p>First</p>');
      const url = 'data:text/html,Second';
      const { result } = await afterInput('click', 'open_url', { url, new_tab: false });
      assert.deepEqual([result.raised, await app.read('location.href')], [true, url]);
    });

    it('hands over with a notification, and shows the tab once the person is idle', async () => {
      await app.open('<p>Sign in</p>');
      const message = 'Please enter the code for "Shop" \\ 漢';
      const { result, after } = await afterInput('click', 'switch_to_tab', {
        tab_id: app.tabId,
        activate: true,
        message,
      });
      assert.deepEqual([after.frontmost, after.tabId, result.notified], [true, app.tabId, true]);
      assert.deepEqual(
        app.browser.notifications().map((shown) => shown.message),
        [message],
      );
    });

    it('gives up when the person will not be idle within the call, and still notifies them', async () => {
      const server = await app.startServer({ ARC_MCP_IDLE_MS: '60000' });
      const [theirs] = (await server.ok('list_tabs')).tabs;
      app.browser.person.switchToOtherApp();
      app.browser.person.pressKey();
      const args = { tab_id: theirs.id, activate: true, message: 'Look' };
      const { userActive, notified } = await server.fails('timed_out', 'switch_to_tab', args);
      assert.deepEqual([userActive, notified, (await screen()).frontmost], [true, true, false]);

      await app.browser.set({ idleClock: false });
      await server.ok('switch_to_tab', args).finally(() => app.browser.set({ idleClock: true }));
      assert.equal((await screen()).frontmost, true);
    });
  },
  { env: { ARC_MCP_IDLE_MS: String(IDLE_MS) } },
);
