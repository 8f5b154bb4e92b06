import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { bearer, INITIALIZE, post, startDaemon } from '../../support/daemon.ts';
import { childrenOf, isRunning } from '../../support/processes.ts';
import { startSite } from '../../support/site.ts';
import { eventually } from '../../support/wait.ts';

const TOKEN = 'a-token-for-tests';

describe("the daemon's sessions", () => {
  let daemon;
  let site;
  /** Connected throughout, and so never idle. */
  let watcher;
  before(async () => {
    site = await startSite();
    daemon = await startDaemon({ ARC_MCP_TOKEN: TOKEN, ARC_MCP_TOOLSETS: 'browser,testing' }, ['--idle-timeout', '2']);
    watcher = await daemon.connect();
  });
  after(async () => {
    await daemon.stop();
    site.stop();
  });

  async function sessionWithTab(text: string) {
    const session = await daemon.connect();
    const { tab } = await session.call('open_url', { url: site.page(`<p>${text}</p>`) });
    return { ...session, tab, id: session.transport.sessionId };
  }
  const staleCount = async () => (await watcher.call('arc_status')).staleTabCount;
  const ping = (id) => post(daemon.url, { method: 'ping' }, { ...bearer(TOKEN), 'mcp-session-id': id });

  it('own their tabs, in one browser', async () => {
    const [first, second] = await Promise.all([sessionWithTab('First'), sessionWithTab('Second')]);
    assert.equal((await first.call('get_page_content')).text, 'First');
    assert.equal((await second.call('get_page_content')).text, 'Second');
    assert.equal(childrenOf(daemon.pid).length, 1);

    await first.call('close_own_tabs', { include_stale: true });
    const { tabs } = await first.call('list_tabs', { scope: 'all' });
    assert.deepEqual(
      tabs.map(({ id, mine }) => ({ id, mine })),
      [{ id: second.tab.id, mine: false }],
    );
    await second.call('close_own_tabs');
  });

  it('leave their tabs open and stale when the client ends them', async () => {
    const { transport, id } = await sessionWithTab('Ended');
    await transport.terminateSession();
    assert.deepEqual([await staleCount(), (await ping(id)).status], [1, 404]);
    await watcher.call('close_own_tabs', { include_stale: true });
    assert.equal(await staleCount(), 0);
  });

  it('expire once the client has gone, and not while it is connected', async () => {
    const stays = await sessionWithTab('Stays');
    const leaves = await sessionWithTab('Leaves');
    await leaves.client.close();
    await eventually(async () => (await staleCount()) === 1, 30_000);
    assert.equal((await ping(leaves.id)).status, 404);
    await watcher.call('close_own_tabs', { include_stale: true });
    assert.equal((await stays.call('get_page_content')).text, 'Stays');
  });

  it('hear of progress while a call waits', async () => {
    const { call } = await sessionWithTab('Waits');
    const heard = [];
    const wait = { selector: 'table', timeout_ms: 1200 };
    const result = await call('wait_for_selector', wait, { onprogress: (note) => heard.push(note) });
    assert.deepEqual([result.code, heard.length > 0], ['timed_out', true]);
  });

  /** A session with no SDK on the client's side. */
  async function rawSession(protocolVersion: string) {
    const hello = { ...INITIALIZE, params: { ...INITIALIZE.params, protocolVersion } };
    const { headers } = await post(daemon.url, hello, bearer(TOKEN));
    const send = (message) =>
      post(daemon.url, message, { ...bearer(TOKEN), 'mcp-session-id': headers['mcp-session-id'] });
    return { send, call: (name, args) => send({ method: 'tools/call', params: { name, arguments: args } }) };
  }

  it('end the stream of a call that is cancelled', { timeout: 60_000 }, async () => {
    const { send, call } = await rawSession('2025-11-25');
    const url = site.hanging();
    const waiting = call('open_url', { url, timeout_ms: 30_000 });
    await eventually(() => site.requestsTo(new URL(url).pathname).length > 0);
    await send({ id: undefined, method: 'notifications/cancelled', params: { requestId: 1 } });
    assert.doesNotMatch((await waiting).body, /"result"/);
  });

  it('get resource links only under a protocol version that has them', async () => {
    const steps = [
      { tool: 'open_url', args: { url: site.page('<p>Unpaid</p>') } },
      { tool: 'expect', args: { text: 'Thanks', timeout_ms: 0 } },
    ];
    await watcher.call('flow', { action: 'save', name: 'fails', steps });
    await watcher.call('run_flows');
    for (const [version, hasLinks] of [
      ['2025-03-26', false],
      ['2025-06-18', true],
    ]) {
      const { body } = await (await rawSession(version)).call('runs', { action: 'get' });
      assert.deepEqual([body.includes('expectation_failed'), body.includes('resource_link')], [true, hasLinks]);
    }
  });

  it('end with the daemon, which takes its browser along', async () => {
    await sessionWithTab('Last');
    const [browser] = childrenOf(daemon.pid);
    assert.equal((await daemon.stop()).exitCode, 143);
    await eventually(() => !isRunning(browser));
  });
});
