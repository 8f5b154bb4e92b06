import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { bearer, INITIALIZE, post, startDaemon } from '../../support/daemon.ts';
import { App } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { eventually } from '../../support/wait.ts';

useFullChromium();

const TOKEN = 'a-token-for-tests';
const TOOLSETS = { ARC_MCP_TOOLSETS: 'browser,testing' };

describe('a session that ends', () => {
  const app = new App('chromium');
  let daemon;
  before(async () => {
    await app.start({ env: TOOLSETS });
    daemon = await startDaemon({ ...app.browser.env, ...TOOLSETS, ARC_MCP_TOKEN: TOKEN }, ['--idle-timeout', '2']);
  });
  after(() => daemon.stop().finally(() => app.stop()));

  /** The browser says this while any DevTools session is on the tab, a recorder's included. */
  const isAttached = async (id: string) => (await app.browser.state()).tabs.find((tab) => tab.id === id).attached;

  async function openIn({ call }, html = '<p>Work</p>') {
    const { tab } = await call('open_url', { url: app.site.page(html) });
    assert.deepEqual([await app.read('document.hidden', tab.id), await isAttached(tab.id)], [false, true]);
    return tab.id;
  }

  async function assertLetGo(id: string) {
    await eventually(async () => !(await isAttached(id)));
    await app.until('document.hidden', id);
  }

  const ENDINGS = {
    'by DELETE': ({ transport }) => transport.terminateSession(),
    'by staying idle': ({ client }) => client.close(),
    async 'in the middle of a call'({ call, transport }) {
      const code = `await fetch('${app.site.route('/waits', () => {})}')`;
      call('execute_javascript', { code, timeout_ms: 30_000 }).catch(() => {});
      await eventually(() => app.site.requestsTo('/waits').length > 0);
      await transport.terminateSession();
    },
  };
  for (const [how, end] of Object.entries(ENDINGS)) {
    it(`${how} lets go of its tab, which a later session can still use and close`, async () => {
      const session = await daemon.connect();
      const id = await openIn(session);
      await end(session);
      await assertLetGo(id);

      const later = await daemon.connect();
      assert.equal((await later.call('get_page_content', { tab_id: id })).text, 'Work');
      assert.equal((await later.call('close_own_tabs', { include_stale: true })).staleClosed, 1);
    });
  }

  it('leaves a tab attached, without the focus, until the last session that used it has ended', async () => {
    const [owner, reader] = [await daemon.connect(), await daemon.connect()];
    const tab_id = await openIn(owner, '<script>fetch("/early")</script>');
    await reader.call('snapshot', { tab_id });
    await owner.transport.terminateSession();
    await app.until('document.hidden', tab_id);
    assert.deepEqual((await reader.call('network_requests', { tab_id })).coverage.missing, []);
    await reader.transport.terminateSession();
    await assertLetGo(tab_id);
  });

  it('leaves an open dialog for a later session to answer', async () => {
    const session = await daemon.connect();
    const tab_id = await openIn(session, '<button onclick="window.answer = confirm()">Ask</button>');
    await session.call('click', { selector: 'button' });
    await session.transport.terminateSession();
    await (await daemon.connect()).call('handle_dialog', { action: 'accept', tab_id });
    assert.equal(await app.read('answer', tab_id), true);
  });

  it('by being evicted lets go of its tab, where the origin rules then hold nothing back', async (test) => {
    const rules = { ARC_MCP_BLOCKED_ORIGINS: 'localhost' };
    const full = await startDaemon({ ...app.browser.env, ...TOOLSETS, ...rules, ARC_MCP_TOKEN: TOKEN });
    test.after(() => full.stop());
    const session = await full.connect();
    const id = await openIn(session);
    await session.client.close();
    for (let count = 0; count < 200; count++) await post(full.url, INITIALIZE, bearer(TOKEN));
    await assertLetGo(id);
    await app.read(`location = '${app.site.other.page('<title>Elsewhere</title>')}'`, id);
    await app.until('document.title === "Elsewhere"', id);
  });

  it('with its process lets go of its tab', async () => {
    const id = await openIn(app.server);
    await app.server.stop();
    await assertLetGo(id);
  });
});
