import assert from 'node:assert/strict';
import { it } from 'node:test';
import { parseOriginRule, refusalOf } from '../../../src/core/origins.ts';
import { onBothDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';

useFullChromium();

const BANK = `<title>Balance</title><h1>Balance 42</h1><input autofocus>
  <button style="width:100%;height:90vh" onclick="fetch('/paid')">Pay</button>`;

const isAllowed = (allowed, blocked, url) =>
  !refusalOf({ allowed: allowed.map(parseOriginRule), blocked: blocked.map(parseOriginRule) }, url);

it('matches rules on the parsed URL', () => {
  const cases = [
    ['example.com', 'https://EXAMPLE.com.:8443/a', true],
    ['example.com', 'https://example.com.evil.test/', false],
    ['example.com', 'https://example.com@evil.test/', false],
    ['example.com', 'https://evil.test/?https://example.com', false],
    ['example.com', 'https://www.example.com/', false],
    ['*.example.com', 'https://a.b.example.com/', true],
    ['*.example.com', 'https://badexample.com/', false],
    ['localhost:3000', 'http://localhost:3001/', false],
    ['https://example.com', 'http://example.com/', false],
    ['https://example.com', 'blob:https://example.com/1', true],
    ['127.0.0.1', 'http://0x7f.1/', true],
    ['bücher.example', 'https://xn--bcher-kva.example/', true],
  ];
  for (const [rule, url, matches] of cases) {
    assert.equal(isAllowed([rule], [], url), matches, `allowing ${rule}: ${url}`);
    assert.equal(isAllowed([], [rule], url), !matches, `blocking ${rule}: ${url}`);
  }
  assert.equal(isAllowed(['*.example.com'], ['pay.example.com'], 'https://pay.example.com/'), false);
});

onBothDrivers(
  'origin rules',
  (app) => {
    const bank = () => app.site.other.page(BANK);
    const wasRequested = (url) => app.site.other.requestsTo(new URL(url).pathname).length > 0;
    const hidesBank = (reply) => assert.doesNotMatch(reply.text, /Balance|localhost:\d+\/page/);

    async function personOpensBank() {
      const url = bank();
      const id = await app.browser.person.openTab(url);
      await app.until('document.title === "Balance"', id);
      return id;
    }

    it('refuses to open a blocked origin, naming the rule', async () => {
      const url = bank();
      assert.match((await app.fails('blocked', 'open_url', { url })).error, /"localhost" in ARC_MCP_BLOCKED_ORIGINS/);
      await app.fails('blocked', 'open_url', { url, little_arc: true });
      await app.fails('blocked', 'batch', { steps: [{ tool: 'open_url', args: { url: url.toUpperCase() } }] });
      await app.fails('blocked', 'open_url', { url: `data:text/html,<iframe src="${url}"></iframe>` });
      await app.fails('blocked', 'probe_page', { urls: [url] });
      assert.equal(wasRequested(url), false);
    });

    it('shows nothing of a page that a redirect led to, and can leave it', async () => {
      const url = app.site.route('/hop', (_, response) => response.writeHead(302, { location: bank() }).end());
      hidesBank(await app.fails('blocked', 'open_url', { url, snapshot: true }));
      // With DevTools the tab never gets there.
      hidesBank(await (app.devtools ? app.ok('snapshot') : app.fails('blocked', 'snapshot')));
      const back = await app.ok('open_url', { url: app.site.page('<a href="/hop">Hop</a>'), new_tab: false });
      hidesBank(await app.fails('blocked', 'click', { selector: 'a', tab_id: back.tab.id }));
    });

    it('stops a link, a form and a script from going there', async () => {
      const url = bank();
      await app.open(`<a id="link" href="${url}">Go</a> <a id="blank" target="_blank" href="${url}">Go</a>
        <form action="${url}"><button id="form">Go</button></form><button id="script" onclick="location = '${url}'">Go</button>`);
      for (const selector of ['#link', '#blank', '#form', '#script']) await app.fails('blocked', 'click', { selector });
      assert.equal(wasRequested(url), false);
    });

    it("neither reads nor touches the person's tab there", async () => {
      const tab_id = await personOpensBank();
      const calls = {
        snapshot: {},
        get_html: {},
        get_page_content: { format: 'markdown' },
        screenshot: {},
        console_messages: {},
        network_requests: {},
        expect: { title_contains: 'B' },
        click: { selector: 'button' },
        press_key: { key: 'a' },
        reload_tab: {},
        go_back: {},
        switch_to_tab: {},
        close_tab: {},
        open_url: { url: app.site.page('<p>Elsewhere'), new_tab: false },
      };
      for (const [tool, args] of Object.entries(calls)) {
        hidesBank(await app.fails('blocked', tool, { ...args, tab_id }));
      }
      await assert.rejects(app.server.client.readResource({ uri: `arc-control://tab/${tab_id}` }), /blocked/);
      assert.equal(await app.read('document.querySelector("input").value', tab_id), '');
      assert.equal(wasRequested(`${app.site.other.origin}/paid`), false);
    });

    it('lists such a tab without its title or path, which no query can spell out', async () => {
      const tab_id = await personOpensBank();
      const listing = await app.ok('list_tabs');
      assert.equal(listing.tabs.find((tab) => tab.id === tab_id).url, app.site.other.origin);
      for (const reply of [listing, await app.ok('arc_status'), await app.ok('get_current_tab', { tab_id })]) {
        hidesBank(reply);
      }
      hidesBank((await app.server.client.readResource({ uri: 'arc-control://tabs' })).contents[0]);
      assert.equal((await app.ok('list_tabs', { query: 'Balance' })).total, 0);
    });

    it('keeps out of a blocked frame', async () => {
      const frame = app.site.other.page(
        `${BANK}<script>console.log('Balance'); onkeydown = () => fetch('/paid')</script>`,
      );
      await app.open(`<input id="before"><iframe src="${frame}"></iframe>`);
      for (const tool of ['snapshot', 'console_messages']) assert.doesNotMatch((await app.ok(tool)).text, /Balance/);
      assert.equal((await app.call('click', { selector: 'text=Pay', timeout_ms: 0 })).ok, false);
      const absence = { selector: 'text=Pay', state: 'absent', timeout_ms: 0 };
      await app.fails(app.devtools ? 'blocked' : 'unsupported', 'expect', absence);
      await app.fails('blocked', 'click', { selector: 'iframe' });
      await app.fails('blocked', 'drag', { from_x: 250, from_y: 100, to_x: 251, to_y: 100 });
      await app.fails('blocked', 'screenshot');
      if (app.devtools) await app.fails('blocked', 'type', { selector: '#before', text: '\tx' });
      assert.equal(wasRequested(`${app.site.other.origin}/paid`), false);
    });

    it('blocks scripts unless they are allowed, and an allow list refuses all else', async () => {
      await app.open('<title>Ours</title>');
      assert.match((await app.fails('blocked', 'execute_javascript', { code: '1' })).error, /ARC_MCP_ALLOW_SCRIPTS/);
      const server = await app.startServer({ ARC_MCP_ALLOWED_ORIGINS: app.site.origin, ARC_MCP_ALLOW_SCRIPTS: '1' });
      const script = { code: 'document.title = "Touched"' };
      await server.ok('execute_javascript', { ...script, tab_id: app.tabId });
      const tab_id = await personOpensBank();
      for (const world of ['isolated', 'main']) {
        const { error } = await server.fails('blocked', 'execute_javascript', { ...script, world, tab_id });
        assert.match(error, /ARC_MCP_ALLOWED_ORIGINS/);
      }
      assert.equal(await app.read('document.title', tab_id), 'Balance');
    });
  },
  { env: { ARC_MCP_BLOCKED_ORIGINS: 'localhost', ARC_MCP_TOOLSETS: 'browser,testing' } },
);
