// The exchanges of the pages on browsers, calls, seeing and acting. Each runs in the browser that its page describes.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, it } from 'node:test';
import { type App, onDrivers } from '../../support/drivers.ts';
import { type Env, tempFolder } from '../../support/server.ts';
import { block } from './examples.ts';
import { exchangesOf, runExchanges } from './exchanges.ts';
import { serveShop } from './shop.ts';

const folder = tempFolder();
writeFileSync(join(folder, 'receipt.txt'), 'Paid');

/** Serves the shop to a suite, and gives a function that runs exchanges there in a new session. */
function inShop(app: App) {
  let swaps;
  before(async () => {
    swaps = { ...(await serveShop(app.site)), '/tmp/shop': folder };
  });
  return async (text: string, { env = {} as Env, startAt = '' } = {}) => {
    const server = await app.startServer(env);
    if (startAt) await server.ok('open_url', { url: app.site.origin + startAt });
    return runExchanges(server, text, { swaps });
  };
}

/** The page's exchanges, apart from some blocks that need another set-up. */
const exchangesBut = (page: string, ...others: string[]) =>
  others.reduce((all, other) => all.replace(other, ''), exchangesOf(page)).trim();

const BEFORE_UNLOAD = block('docs/dialogs.md', '> reload_tab');

onDrivers(['arc'], "the manual's exchanges", (app) => {
  const run = inShop(app);
  const briefFill = block('docs/calls.md', '> fill');
  const pages = {
    'docs/arc.md': exchangesOf('docs/arc.md'),
    'docs/browsers.md': exchangesOf('docs/browsers.md'),
    'docs/calls.md': exchangesBut('docs/calls.md', briefFill),
    'docs/acting.md': exchangesOf('docs/acting.md'),
    'docs/dialogs.md': exchangesBut('docs/dialogs.md', BEFORE_UNLOAD),
    'docs/hidden-tabs.md': exchangesOf('docs/hidden-tabs.md'),
  };
  for (const [page, exchanges] of Object.entries(pages)) it(page, () => run(exchanges));

  const seeing = exchangesOf('docs/seeing.md');
  it('docs/seeing.md', async () => {
    await run(seeing);
    assert.match(readFileSync(join(folder, 'orders.csv'), 'utf8'), /^17,Green tea,\$12\.00/m);
  });

  it('docs/calls.md shows the whole of a brief reply', async () => {
    const [reply] = await run(briefFill, { env: { ARC_MCP_REPLIES: 'brief' }, startAt: '/cart' });
    assert.deepEqual(reply, JSON.parse(briefFill.split('\n< ')[1]));
  });
});

onDrivers(['chromium'], "the manual's exchanges", (app) => {
  const run = inShop(app);
  const exchanges = exchangesOf('docs/chromium.md');
  it('docs/chromium.md', () => run(exchanges));
  it('docs/dialogs.md shows a page that asks before it is left', () => run(BEFORE_UNLOAD, { startAt: '/inbox' }));
});

for (const driver of ['chrome', 'dia', 'safari']) {
  // A skipped suite declares nothing, so the blocks are taken here.
  const page = `docs/${driver}.md`;
  const refusal = block(page, 'refuses to run scripts');
  const exchanges = exchangesBut(page, refusal);

  function declare(app: App) {
    it(page, async () => {
      await runExchanges(app.server, exchanges, { swaps: await serveShop(app.site) });
      await app.browser.set({ javascriptSwitchOff: true });
      await runExchanges(app.server, refusal);
      await app.browser.set({ javascriptSwitchOff: false });
    });
  }
  onDrivers([driver], "the manual's exchanges", declare, { env: { ARC_MCP_SAFARI_BY_POSITION: '0' } });
}
