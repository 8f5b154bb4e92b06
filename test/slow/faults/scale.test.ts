import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { megabytesOf } from '../../support/processes.ts';
import { eventually } from '../../support/wait.ts';
import { AWKWARD, assertArrivesIntact, assertLeavesNothing, ownedIn } from './helpers.ts';

// The headless shell has dropped its connection under this many clients.
useFullChromium();

const SERVERS = 8;
/** A real tab costs half a second to open. test/quick/session/ownership-file.test.ts records 200 without a browser. */
const TABS_EACH = 6;
const OPEN_AT_ONCE = 3;

onBothDrivers('at scale', (app) => {
  it('keeps its memory flat while a page logs 100,000 lines', async () => {
    await app.open('<title>Noisy</title>');
    await app.ok('console_messages');
    const megabytes = [];
    for (let round = 0; round < 20; round++) {
      await app.read(`for (let i = 0; i < 5000; i++) console.log('${round} ' + i + ' ' + 'x'.repeat(1000))`);
      const dropped = (round + 1) * 5000 - 1000;
      await eventually(async () => (await app.ok('console_messages', { limit: 1 })).dropped === dropped);
      megabytes.push(megabytesOf(app.server.pid));
    }
    // The first rounds grow the heap to its working size. Kept whole, the lines of the rest would take 75 MB.
    assert.ok(megabytes[19] - megabytes[4] < 50, `Megabytes by round: ${megabytes.map(Math.round)}`);
  });

  it('carries a megabyte of awkward text both ways', async () => {
    await app.open('<textarea id="notes"></textarea>');
    await assertArrivesIntact(app, `${AWKWARD.join('')}${'x'.repeat(2000)}`.repeat(500));
  });

  it('loses and crosses no tab among eight servers with one label', async () => {
    const folder = app.server.stateDir;
    const before = await app.tabIds();
    const page = app.site.page('<p>Work</p>');

    async function openAndClose(server, round) {
      const ids = [];
      while (ids.length < OPEN_AT_ONCE) {
        const url = `${page}?${server.pid}-${round}-${ids.length}`;
        const { tab } = await server.ok('open_url', { url });
        assert.equal(tab.url, url);
        ids.push(tab.id);
      }
      const recorded = ownedIn(folder, app.driver).filter((owned) => owned.some((id) => ids.includes(id)));
      assert.deepEqual(recorded, [ids]);
      const { tabs } = await server.ok('close_own_tabs', { include_stale: true });
      assert.deepEqual(tabs.map(({ id }) => id).sort(), ids.toSorted());
      return ids;
    }

    async function work() {
      const server = await app.startServer({ ARC_MCP_STATE_DIR: folder });
      const ids = [];
      for (let round = 0; ids.length < TABS_EACH; round++) ids.push(...(await openAndClose(server, round)));
      await assertLeavesNothing(server);
      return ids;
    }

    const ids = (await Promise.all(Array.from({ length: SERVERS }, work))).flat();
    assert.equal(new Set(ids).size, SERVERS * TABS_EACH);
    assert.deepEqual([ownedIn(folder, app.driver), await app.tabIds()], [[], before]);
  });
});
