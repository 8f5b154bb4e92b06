import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers, startApp } from '../../../support/drivers.ts';

const COUNTER = '<button onclick="this.textContent = ++clicks">Add</button><script>var clicks = 0</script>';

onDrivers(['arc'], "sharing the person's Arc", (app) => {
  const frontWindow = async () => (await app.browser.state()).windows[0];

  it("opens in the agent's space, and puts back the person's tab and space", async () => {
    const before = await frontWindow();
    const { openedIn, restoredUserTab } = await app.open('<p>Ours</p>');
    assert.deepEqual([openedIn, restoredUserTab], ['Agent', true]);
    assert.deepEqual(await frontWindow(), before);
    assert.equal((await app.browser.state()).tabs.find((tab) => tab.id === app.tabId).space, 'Agent');
    assert.equal((await app.ok('arc_status')).isolation, 'space');
  });

  it('leaves the selection alone when the person has moved on meanwhile', async () => {
    const { person } = app.browser;
    const elsewhere = await person.openTab(app.site.page('<p>Elsewhere</p>'), { select: false });
    const url = app.site.route('/late', async (_, response) => {
      await person.selectTab(elsewhere);
      response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Ours</p>');
    });
    await app.ok('open_url', { url });
    assert.equal((await frontWindow()).activeTabId, elsewhere);
  });

  it('shows the tab on activate, and opens Little Arc', async () => {
    const url = app.site.page('<p>Look</p>');
    const { tab, note } = await app.ok('open_url', { url, activate: true });
    assert.deepEqual([(await frontWindow()).activeTabId, note], [tab.id, undefined]);
    assert.equal((await app.ok('open_url', { url, little_arc: true })).tab, null);
    assert.deepEqual((await app.browser.state()).littleArc, [url]);
  });

  it('lists and focuses spaces', async () => {
    await app.browser.person.openTab(app.site.origin, { location: 'topApp', asleep: true });
    const { spaces, topAppCount, totalTabs } = await app.ok('list_spaces');
    assert.deepEqual([topAppCount, totalTabs], [1, 2]);
    assert.deepEqual(
      spaces.map(({ title, tabCount, isActive, isAgentSpace }) => [title, tabCount, isActive, isAgentSpace]),
      [
        ['Personal', 1, true, false],
        ['Agent', 0, false, true],
      ],
    );
    assert.equal((await app.ok('list_tabs', { space: 'Personal' })).count, 1);
    await app.ok('focus_space', { space: spaces[1].id });
    assert.equal((await frontWindow()).activeSpace, 'Agent');
    await app.fails('space_not_found', 'focus_space', { space: 'Nowhere' });
    await app.fails('space_not_found', 'open_url', { url: app.site.origin, space: 'Nowhere' });
  });

  it('says that a tab is hidden, and the way out', async () => {
    await app.open('<div style="height:3000px">Feed</div><script>requestAnimationFrame(() => {})</script>');
    const replies = [
      await app.ok('snapshot'),
      await app.ok('scroll'),
      await app.fails('timed_out', 'wait_for_selector', { selector: 'table', timeout_ms: 100 }),
    ];
    for (const reply of replies) {
      assert.equal(reply.hidden, true, reply.text);
      assert.match(reply.text, /switch_to_tab|ARC_MCP_WINDOW/);
    }
  });

  it('names the way out for a cross-origin frame', async () => {
    await app.open(`<iframe src="${app.site.other.page('<button>Pay</button>')}"></iframe>`);
    const { ok, text } = await app.call('click', { selector: 'text=Pay', timeout_ms: 100 });
    assert.equal(ok, false);
    assert.match(text, /ARC_MCP_CDP_URL/);
  });

  it('photographs a visible tab, and refuses a hidden one that cannot be drawn', async () => {
    const csp = "default-src 'none'; require-trusted-types-for 'script'";
    await app.open('<h1>Strict</h1>', { headers: { 'content-security-policy': csp } });
    await app.fails('unsupported', 'screenshot');
    await app.show();
    assert.equal((await app.ok('screenshot')).method, 'window');
  });

  it('says why it drew a visible tab and did not photograph it', async () => {
    await app.personOpens('<h1>Seen</h1>');
    const withoutProgram = await app.startServer({ PATH: '/nowhere' });
    const missing = await withoutProgram.ok('screenshot');
    assert.deepEqual([missing.method, /Recording/.test(missing.note)], ['rendered', false]);
    assert.match(missing.note, /neither on the PATH nor in \/usr\/sbin/);

    await app.browser.set({ screenRecording: false });
    const refused = await app.ok('screenshot').finally(() => app.browser.set({ screenRecording: true }));
    assert.match(refused.note, /Screen & System Audio Recording/);
  });

  it("puts no recorder into the person's tab unless it is named, nor in read-only mode", async () => {
    const theirs = await app.personOpens('<script>var original = [console.log, fetch]</script>');
    const isUntouched = () => app.read('original[0] === console.log && original[1] === fetch', theirs);
    const readOnly = await app.startServer({ ARC_MCP_READ_ONLY: '1' });
    assert.equal((await readOnly.ok('console_messages', { tab_id: theirs })).coverage.source, 'timing');
    assert.equal((await app.ok('diagnose_page')).coverage.source, 'timing');
    assert.equal(await isUntouched(), true);
    await app.ok('console_messages', { tab_id: theirs });
    assert.equal(await isUntouched(), false);
  });
});

it('lists a tab once with two windows open, and keeps ours while its window is minimised', async (test) => {
  const app = await startApp(test, 'arc');
  await app.open('<p>Ours</p>');
  const [{ id }] = (await app.browser.state()).windows;
  await app.browser.person.minimizeWindow(id);
  await app.call('list_tabs');
  await app.browser.person.openWindow();
  const { tabs } = await app.ok('list_tabs');
  assert.deepEqual(
    tabs.map((tab) => tab.mine),
    [true, false],
  );
});

it('works in one dedicated window where every background tab hangs', async (test) => {
  const app = await startApp(test, 'arc');
  await app.open(COUNTER);
  await app.browser.set({ backgroundTabsHang: true });
  assert.match((await app.fails('tab_unresponsive', 'get_page_content')).error, /ARC_MCP_WINDOW/);

  const [theirWindow] = (await app.browser.state()).windows;
  const env = { ARC_MCP_WINDOW: 'dedicated', ARC_MCP_STATE_DIR: app.server.stateDir };
  const agents = await Promise.all(['a', 'b'].map((label) => app.startServer({ ...env, ARC_MCP_LABEL: label })));
  const url = app.site.page(`<input id="who"><button onclick="out.textContent = 'Hello ' + who.value">Go</button>
    <p id="out"></p>`);
  const jobs = agents.map(async (agent, index) => {
    const { tab } = await agent.ok('open_url', { url });
    await agent.ok('fill', { selector: '#who', value: `agent ${index}` });
    await agent.ok('click', { selector: 'button' });
    assert.equal((await agent.ok('get_page_content', { selector: '#out' })).text, `Hello agent ${index}`);
    assert.equal(await app.read('out.textContent', tab.id), `Hello agent ${index}`);
  });
  await Promise.all(jobs);
  const windows = (await app.browser.state()).windows.filter((window) => window.visible);
  assert.equal(windows.length, 2);
  assert.deepEqual(
    windows.find((window) => window.id === theirWindow.id),
    theirWindow,
  );
});

it('says when a tab that it was to show is in a window behind another', async (test) => {
  const app = await startApp(test, 'arc', { env: { ARC_MCP_WINDOW: 'dedicated' } });
  const url = app.site.page('<p>Look</p>');
  await app.ok('open_url', { url });
  await app.browser.person.openWindow();
  assert.match((await app.ok('open_url', { url, new_tab: false, activate: true })).note, /behind another/);
});
