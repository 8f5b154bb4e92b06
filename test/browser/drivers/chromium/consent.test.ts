import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, beforeEach, describe, it } from 'node:test';
import { open, sees, workspace } from '../../../flows/shop.ts';
import { startArc } from '../../../support/arc/index.ts';
import { startChromium } from '../../../support/chromium.ts';
import { folderNaming, startConsentingChromium, whatConsentLacks } from '../../../support/consent.ts';
import { startDaemon } from '../../../support/daemon.ts';
import { runCli, startServer, tempFolder } from '../../../support/server.ts';
import { deadOrigin, startSite } from '../../../support/site.ts';
import { eventually } from '../../../support/wait.ts';

const SWITCH_PAGE = /chrome:\/\/inspect\/#remote-debugging/;

async function start(test, env) {
  const server = await startServer(env);
  test.after(() => server.stop());
  return server;
}

describe("the person's Chrome, with its remote-debugging switch on", { skip: whatConsentLacks() }, () => {
  let site;
  let chrome;
  before(async () => {
    site = await startSite();
    const inbox = site.page('<title>Inbox</title><p>Mail</p>', { headers: { 'set-cookie': 'who=ada' } });
    chrome = await startConsentingChromium(inbox);
    await eventually(async () => (await chrome.shownTitles()).includes('Inbox'));
  });
  beforeEach(() => Object.assign(chrome.prompts, { raised: 0, answered: 0 }));
  after(async () => {
    await chrome?.stop();
    site.stop();
  });

  /** Gives a server whose connection the person has allowed. */
  async function allowed(test, env = {}) {
    const server = await start(test, { ...chrome.env, ...env });
    await Promise.all([server.call('list_tabs'), chrome.person.answer('Allow')]);
    return server;
  }

  it('is asked once for many calls, which say that it waits, and a late Allow counts', async (test) => {
    const server = await start(test, chrome.env);
    await server.client.listTools();
    assert.equal(chrome.prompts.raised, 0);

    // The call that raises the prompt is cancelled, which must not end the connection that it began.
    const cancel = new AbortController();
    const cancelled = assert.rejects(server.call('list_tabs', {}, { signal: cancel.signal }));
    await eventually(() => chrome.prompts.raised);
    cancel.abort();
    const url = site.page('<p>Too early</p>', { path: '/early' });
    const [status, ...failures] = await Promise.all([
      server.ok('arc_status', { reconnect: true }),
      ...['list_tabs', 'snapshot'].map((tool) => server.fails('permission_denied', tool)),
      server.fails('permission_denied', 'open_url', { url }),
    ]);
    for (const { error, consent } of [status.problem, ...failures]) {
      assert.match(error, /^Google Chrome .*waiting.*click Allow/);
      assert.equal(consent, 'awaited');
    }
    await cancelled;

    await chrome.person.answer('Allow');
    const { browser, available, browserVersion, otherTabCount } = await server.ok('arc_status');
    assert.deepEqual([browser, available, otherTabCount, chrome.prompts.raised], ['chrome', true, 1, 1]);
    assert.match(browserVersion, /^Chrome\/\d+/);
    assert.deepEqual(site.requestsTo('/early'), []);
  });

  it("works signed in, behind the person's tab, in flows too", async (test) => {
    const space = workspace();
    const server = await allowed(test, space.withSecrets);
    const action = site.page(`<a href="${site.page('<title>Help</title>')}" target="_blank">Help</a>`, {
      path: '/join',
    });
    const url = site.page(`<form method="post" action="${action}"><input name="who"><button>Join</button></form>`);
    await server.ok('open_url', { url });
    await server.ok('fill', { selector: 'input', value: 'Ada' });
    assert.equal((await server.ok('click', { selector: 'text=Join' })).trusted, true);
    assert.equal((await server.ok('screenshot')).images.length, 1);
    const [{ body, headers }] = site.requestsTo('/join');
    assert.deepEqual([body, headers.cookie, await chrome.shownTitles()], ['who=Ada', 'who=ada', ['Inbox']]);
    const thanks = (await server.ok('get_current_tab')).id;
    const { newTab, raised } = await server.ok('click', { selector: 'text=Help' });
    const selected = async () => (await server.ok('list_tabs')).tabs.find(({ isActive }) => isActive);
    assert.deepEqual([newTab.mine, raised, (await selected()).title], [true, true, 'Inbox']);
    // Where the person is watching the opener, they get the new tab.
    await server.ok('switch_to_tab', { tab_id: thanks });
    assert.equal((await server.ok('click', { selector: 'text=Help' })).newTab.id, (await selected()).id);
    await server.ok('close_own_tabs');

    space.write('account', [open(site.page('<p>Account</p>', { path: '/account' })), sees('Account')]);
    assert.equal((await server.ok('run_flows', { names: ['account'] })).status, 'passed');
    assert.equal(site.requestsTo('/account')[0].headers.cookie, 'who=ada');
    assert.equal((await server.ok('get_page_content')).text, 'Mail');
    await server.stop();
    assert.deepEqual([await chrome.shownTitles(), chrome.prompts.raised], [['Inbox'], 1]);
  });

  it('keeps a Cancel for all clients of the daemon until one asks again, and shares the Allow', async (test) => {
    const daemon = await startDaemon({ ...chrome.env, ARC_MCP_TOKEN: 'a-token-of-the-test' });
    test.after(() => daemon.stop());
    const clients = await Promise.all([daemon.connect(), daemon.connect()]);
    const listings = () => Promise.all(clients.map(({ call }) => call('list_tabs')));
    const [refusals] = await Promise.all([listings(), chrome.person.answer('Cancel')]);
    const { problem } = await (await daemon.connect()).call('arc_status');
    for (const { code, error, consent } of [...refusals, ...(await listings()), problem]) {
      assert.deepEqual([code, consent], ['permission_denied', 'refused']);
      assert.match(error, /arc_status with reconnect: true/);
    }
    assert.equal(chrome.prompts.raised, 1);

    await Promise.all([clients[0].call('arc_status', { reconnect: true }), chrome.person.answer('Allow')]);
    await clients[0].transport.terminateSession();
    assert.equal((await clients[1].call('arc_status', { reconnect: true })).available, true);
    assert.equal(chrome.prompts.raised, 2);
  });

  for (const scheme of ['http', 'ws']) {
    it(`is reached, and can refuse, at an ARC_MCP_CDP_URL by ${scheme}`, async (test) => {
      const ARC_MCP_CDP_URL =
        scheme === 'ws' ? `${chrome.origin.replace('http', 'ws')}/devtools/browser` : chrome.origin;
      const server = await start(test, { ARC_MCP_CDP_URL });
      await Promise.all([server.fails('permission_denied', 'list_tabs'), chrome.person.answer('Cancel')]);
      await Promise.all([server.ok('arc_status', { reconnect: true }), chrome.person.answer('Allow')]);
      assert.equal((await server.ok('get_page_content')).text, 'Mail');
    });
  }

  it('is reached at port 9222 where its folder cannot be read, and only there', async (test) => {
    const relay = await chrome.relayFrom(9222).catch(() => undefined);
    if (!relay) return test.skip('another program has port 9222');
    test.after(() => relay.stop());
    const readable = await start(test, { ...chrome.env, ARC_MCP_USER_DATA_DIR: tempFolder() });
    await readable.fails('browser_unavailable', 'list_tabs');
    // Root can read any folder, but not a link that leads to itself.
    const unreadable = join(tempFolder(), 'Chrome');
    symlinkSync(unreadable, unreadable);
    const server = await allowed(test, { ARC_MCP_USER_DATA_DIR: unreadable });
    assert.equal((await server.ok('get_page_content')).text, 'Mail');
    assert.equal(chrome.prompts.raised, 1);
  });

  it("is found by doctor in the browser's usual folder", async () => {
    const HOME = tempFolder();
    mkdirSync(join(HOME, '.config/BraveSoftware'), { recursive: true });
    symlinkSync(chrome.profile, join(HOME, '.config/BraveSoftware/Brave-Browser'));
    const doctor = runCli(['doctor', '--browser', 'brave'], { env: { HOME } });
    await chrome.person.click('Allow', () => doctor.exitCode !== null);
    const { stdout, exitCode } = await doctor;
    assert.equal(exitCode, 0, stdout);
    assert.match(stdout, /^ok +browser +Brave Browser \(Chrome\/\d+.*\nok +permission +.*allowed/m);
  });

  it('is asked once too where DevTools is added to Apple Events, which carry on meanwhile', async (test) => {
    const arc = await startArc();
    test.after(() => arc.stop());
    await arc.person.openTab(site.page('<p>In Arc</p>'));
    const server = await start(test, { ...chrome.env, ...arc.env, ARC_MCP_DEVTOOLS: '1' });
    assert.equal((await server.ok('get_page_content')).text, 'In Arc');
    assert.match((await server.ok('arc_status')).devtools.problem, /click Allow/);
    await chrome.person.answer('Cancel');
    assert.match((await server.ok('arc_status')).devtools.problem, /reconnect: true/);
    assert.equal((await server.ok('get_page_content')).text, 'In Arc');
    assert.equal(chrome.prompts.raised, 1);
    await Promise.all([server.ok('arc_status', { reconnect: true }), chrome.person.answer('Allow')]);
    assert.match((await server.ok('arc_status')).devtools.problem, /another browser's/);
  });

  it('keeps an incognito window out of sight, and is asked anew after a restart', async (test) => {
    const server = await allowed(test);
    await chrome.person.press('ctrl+shift+n');
    await eventually(async () => (await chrome.shownTitles()).length === 2);
    const titles = async () => (await server.ok('list_tabs')).tabs.map(({ title }) => title);
    assert.deepEqual(await titles(), ['Inbox']);

    // The browser quits once while it is connected, and once while its prompt is up.
    const loading = server.call('open_url', { url: site.route('/last', () => {}) });
    await eventually(() => site.requestsTo('/last').length);
    await chrome.person.quit();
    assert.match((await loading).error, /Google Chrome has quit/);
    await eventually(async () => SWITCH_PAGE.test((await server.fails('browser_unavailable', 'list_tabs')).error));
    await chrome.person.open();
    const interrupted = server.fails('browser_unavailable', 'list_tabs');
    await eventually(() => chrome.prompts.raised === 2);
    await chrome.person.quit();
    await interrupted;
    chrome.prompts.answered++;
    await chrome.person.open();
    await Promise.all([server.call('list_tabs'), chrome.person.answer('Allow')]);
    await eventually(async () => (await titles()).includes('Inbox'));
  });
});

describe("the person's browser, with no switch on", () => {
  const settingsFor = (folder) => ({ ARC_MCP_BROWSER: 'edge', ARC_MCP_DEVTOOLS: '1', ARC_MCP_USER_DATA_DIR: folder });

  it('says where the switch is, whatever DevToolsActivePort holds', async (test) => {
    const site = await startSite();
    test.after(() => site.stop());
    const folder = tempFolder();
    const server = await start(test, settingsFor(folder));
    const [dead, stranger] = [await deadOrigin(), site.origin].map((origin) => new URL(origin).port);
    const contents = [undefined, '', 'port\npath', '99999\n/devtools/browser', `${stranger}\n//other.invalid/`];
    for (const text of [...contents, `${dead}\n/devtools/browser/a`, `${stranger}\r\n/devtools/browser/a\r\n`]) {
      if (text !== undefined) writeFileSync(join(folder, 'DevToolsActivePort'), text);
      const { error } = await server.fails('browser_unavailable', 'open_url', { url: site.origin });
      assert.match(error, SWITCH_PAGE);
      assert.match(error, /^Microsoft Edge/);
    }
    await server.fails('blocked', 'open_url', { url: `file://${folder}/DevToolsActivePort` });
  });

  it("uses a debugging port that the folder names, unless the port is now another browser's", async (test) => {
    const chromium = await startChromium();
    test.after(() => chromium.stop());
    const { webSocketDebuggerUrl } = await (await fetch(`${chromium.env.ARC_MCP_CDP_URL}/json/version`)).json();
    const { port, pathname } = new URL(webSocketDebuggerUrl);
    const own = await start(test, settingsFor(folderNaming(port, pathname)));
    assert.equal((await own.ok('list_tabs')).total, 1);
    const stale = await start(test, settingsFor(folderNaming(port)));
    await stale.fails('browser_unavailable', 'list_tabs');
  });
});
