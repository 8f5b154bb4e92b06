import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { isRunning } from '../../support/processes.ts';
import { tempFolder } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';

onBothDrivers('ownership', (app) => {
  const fileName = `default.${app.driver}.tabs.json`;
  const serverIn = (folder) => app.startServer({ ARC_MCP_STATE_DIR: folder });
  const openWith = async (server) => (await server.ok('open_url', { url: app.site.page('<p>Work</p>') })).tab.id;
  const ownedIn = (folder) =>
    Object.values(JSON.parse(readFileSync(join(folder, fileName), 'utf8')).sessions).flatMap(({ owned }) => owned);

  function folderWith(name, content) {
    const folder = tempFolder();
    writeFileSync(join(folder, name), content);
    return folder;
  }

  it('keeps two servers with one label apart, while both write', async () => {
    const folder = join(tempFolder(), 'state');
    const [first, second] = await Promise.all([serverIn(folder), serverIn(folder)]);
    const ids = await Promise.all([first, second, first, second].map(openWith));
    assert.deepEqual(ownedIn(folder).sort(), ids.toSorted());
    assert.equal(statSync(folder).mode & 0o077, 0);
    assert.equal((await first.ok('list_tabs', { scope: 'own' })).count, 2);
    assert.equal((await first.ok('close_own_tabs', { include_stale: true })).closed, 2);
    const left = await app.tabIds();
    assert.deepEqual(
      ids.map((id) => left.includes(id)),
      [false, true, false, true],
    );
  });

  it("closes a dead session's tabs only on include_stale", async () => {
    const folder = tempFolder();
    const [dead, live] = await Promise.all([serverIn(folder), serverIn(folder)]);
    const id = await openWith(dead);
    process.kill(dead.pid, 'SIGKILL');
    await eventually(() => !isRunning(dead.pid));
    const { staleTabCount, ownTabs } = await live.ok('arc_status');
    assert.deepEqual([staleTabCount, ownTabs], [1, []]);
    await live.ok('close_own_tabs');
    assert.ok((await app.tabIds()).includes(id));
    assert.equal((await live.ok('close_own_tabs', { include_stale: true })).staleClosed, 1);
    assert.ok(!(await app.tabIds()).includes(id));
  });

  it('sees through a pid that another process has taken over', async () => {
    const id = await app.personOpens('<p>Left behind</p>');
    const startedAt = Date.now() - 86_400_000;
    const session = { pid: process.pid, startedAt, owned: [id], currentTabId: id, updatedAt: new Date() };
    const server = await serverIn(folderWith(fileName, JSON.stringify({ version: 1, sessions: { old: session } })));
    assert.equal((await server.ok('arc_status')).staleTabCount, 1);
  });

  it('sets a damaged file aside', async () => {
    const folder = folderWith(fileName, '{"version":1,"sess');
    const id = await openWith(await serverIn(folder));
    const kept = readdirSync(folder).find((name) => name.startsWith(`${fileName}.damaged-`));
    assert.equal(readFileSync(join(folder, kept), 'utf8'), '{"version":1,"sess');
    assert.deepEqual(ownedIn(folder), [id]);
  });

  // 0.3.0 drove Arc alone, so its files hold only Arc's tabs.
  if (app.driver !== 'arc') return;

  const NO_SUCH_PID = 2 ** 22 + 1;
  const earlierForms = [
    ['per-session', 1, (entry) => ({ label: 'default', sessions: { [`${NO_SUCH_PID}-${Date.now()}`]: entry } })],
    ['flat', 0, ({ owned, currentTabId }) => ({ owned, currentTabId })],
  ];
  for (const [name, staleCount, fileOf] of earlierForms) {
    it(`reads the ${name} file of 0.3.0 and never writes it`, async () => {
      const id = await app.personOpens('<p>From before</p>');
      const content = JSON.stringify(fileOf({ owned: [id], currentTabId: id, updatedAt: new Date() }));
      const folder = folderWith('default.json', content);
      const server = await serverIn(folder);
      const { staleTabCount, ownTabs } = await server.ok('arc_status');
      assert.deepEqual([staleTabCount, ownTabs], [staleCount, []]);
      await openWith(server);
      await server.ok('close_own_tabs', { include_stale: true });
      assert.equal((await app.tabIds()).includes(id), staleCount === 0);
      assert.equal(readFileSync(join(folder, 'default.json'), 'utf8'), content);
    });
  }
});
