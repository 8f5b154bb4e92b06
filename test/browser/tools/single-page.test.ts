import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { cartBundle } from '../../support/bundles.ts';
import { onEveryEngine } from '../../support/drivers.ts';
import { tempFolder } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';

const env = { ARC_MCP_TOOLSETS: 'browser,testing' };
const { script, map } = cartBundle();

function declare(app) {
  // These tests spend their time waiting, each in a tab of its own, so they all run at once before the others.
  const waiting = new Map<() => Promise<void>, Promise<void> | undefined>();
  before(async () => {
    for (const check of waiting.keys()) waiting.set(check, check());
    await Promise.allSettled(waiting.values());
  });
  function itWaits(name, check) {
    waiting.set(check, undefined);
    it(name, () => waiting.get(check) ?? assert.fail('It did not run.'));
  }

  let count = 0;
  const slow = (ms, body = '{}', type = 'application/json') =>
    app.site.route(`/slow-${++count}`, async (_, response) => {
      await sleep(ms);
      response.writeHead(200, { 'content-type': type }).end(body);
    });
  const cart = () => {
    const headers = { sourcemap: app.site.file(map, 'application/json') };
    return `<script src="${app.site.file(script, 'text/javascript', { headers })}"></script>`;
  };
  const probe = async (html, args = {}) =>
    (await app.ok('probe_page', { urls: [app.site.page(html)], timeout_ms: 30_000, ...args })).pages[0];

  itWaits('sees a crash that follows a slow request, a timer and a lazy chunk, and maps its stack', async () => {
    const chunk = slow(0, 'check()', 'text/javascript');
    const page = await probe(`${cart()}<p>Loading…</p>
      <script>fetch('${slow(700)}').then(() => setTimeout(() => import('${chunk}'), 600))</script>`);
    assert.match(page.errors[0].text, /^Uncaught.*TypeError/);
    const topFrame = app.driver === 'safari' ? /^totalOf@src\/cart\.ts:2:/ : /totalOf \(src\/cart\.ts:2:/;
    assert.match(page.errors[0].stack, topFrame);
    assert.equal(page.finished, undefined);
    assert.equal(/Whether the page had finished/.test(page.coverage.missing), !app.devtools);
  });

  // The rest does not depend on the engine.
  if (app.driver === 'safari') return;

  itWaits('does not take a clock, a poll or a feed for unfinished work', async () => {
    const html = `<p id="clock">0</p><script>
      const tick = () => { clock.textContent = Date.now(); setTimeout(tick, 200 - Date.now() % 200); };
      const poll = () => fetch('${slow(50)}?t=' + Math.random().toString(36)).then(poll);
      tick(); poll(); setInterval(() => document.body.append(document.createElement('hr')), 100);
    </script>`;
    assert.equal((await probe(html)).finished, undefined);
  });

  itWaits('crawls hash routes and late links, each in a document of its own', async () => {
    const links = ['#/', '#top', '#!', '#/cart', '#/cart#sum', '#/logout'].map((href) => `<a href="${href}">Go</a>`);
    const url = app.site.page(`${cart()}<nav id="menu">Menu</nav><script>
      fetch('${slow(300)}').then(() => {
        menu.innerHTML = '${links.join('')}<a href="#!/users">Users</a>';
        document.title = location.hash || 'home';
        if (location.hash === '#/cart') check();
      })</script>`);
    const { pages, skipped, coverage } = await app.ok('crawl_site', { url });
    assert.deepEqual(
      pages.map(({ title, errors }) => [title, errors?.length]),
      [
        ['home', undefined],
        ['#/cart', 1],
        ['#!/users', undefined],
      ],
    );
    assert.match(pages[1].errors[0].stack, /src\/cart\.ts:2:/);
    assert.deepEqual(skipped, [{ url: `${url}#/logout`, reason: 'sign-out' }]);
    assert.equal(coverage === undefined, app.devtools);
  });

  it('never makes its tab the default one', async () => {
    await app.open('<title>First</title>');
    let answer: (() => void) | undefined;
    const url = app.site.route('/held', (_, response) => {
      answer = () => response.writeHead(200, { 'content-type': 'text/html' }).end('Done');
    });
    const crawl = app.ok('crawl_site', { url });
    await eventually(() => answer);
    assert.equal((await app.ok('get_current_tab')).title, 'First');
    await app.open('<title>Second</title>');
    answer();
    await crawl;
    assert.equal((await app.ok('get_current_tab')).title, 'Second');
  });

  it('maps the stacks of console_messages and diagnose_page', async () => {
    await app.open(`${cart()}<button onclick="check()">Pay</button>`);
    await app.ok('console_messages');
    await app.ok('click', { selector: 'button' });
    assert.match((await app.ok('console_messages')).messages[0].stack, /src\/cart\.ts:2:/);
    assert.match((await app.ok('diagnose_page')).errors[0].stack, /src\/cart\.ts:2:/);
  });

  if (!app.devtools) {
    itWaits('says that a page had not finished, although its request cannot be seen', async () => {
      const page = await probe(`<p>Loading</p><script>fetch('${app.site.hanging()}')</script>`, { timeout_ms: 5000 });
      assert.equal(page.finished, false);
      assert.match(page.coverage.missing.at(-1), /not finished: it was/);
    });
    return;
  }

  itWaits('waits for a body that comes late, and for a timer, on a page that looks complete', async () => {
    const url = app.site.route('/late-body', async (_, response) => {
      response.writeHead(200, { 'content-type': 'application/json' }).write('{');
      await sleep(600);
      response.end('}');
    });
    const read = `fetch('${url}').then((answer) => answer.json())`;
    const page = await probe(`<h1>Shop</h1><script>${read}.then(() => setTimeout(() => lost(), 500))</script>`);
    assert.match(page.errors[0].text, /lost is not defined/);
  });

  itWaits('waits for a long poll on the first page only, and says so on each', async () => {
    const poll = `<h1>Chat</h1><script>fetch('${app.site.hanging()}')</script>`;
    const urls = [app.site.page(poll), app.site.page(`${poll}<script>setTimeout(() => lost(), 2100)</script>`)];
    const { pages } = await app.ok('probe_page', { urls, timeout_ms: 5000 });
    for (const { finished, errors, coverage } of pages) {
      assert.deepEqual([finished, errors], [false, []]);
      assert.match(coverage.missing.at(-1), /not finished: a request/);
    }
  });

  it("maps the stacks of a flow's exceptions", async () => {
    const folder = tempFolder();
    const steps = [{ tool: 'open_url', args: { url: app.site.page(`${cart()}<script>check()</script>`) } }];
    writeFileSync(join(folder, 'cart.flow.json'), JSON.stringify({ version: 1, name: 'cart', steps }));
    const server = await app.startServer({ ...env, ARC_MCP_FLOWS_DIR: folder });
    assert.match(JSON.stringify(await server.ok('run_flows', { names: ['cart'] })), /totalOf \(src\/cart\.ts:2:/);
  });
}

onEveryEngine('single-page applications', declare, { env });
