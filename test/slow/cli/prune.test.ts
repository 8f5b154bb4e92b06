import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, lutimesSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { pathOfRunHints } from '../../../src/flows/hints.ts';
import { runCli, startServer, tempFolder } from '../../support/server.ts';

const DEAD = spawnSync('true').pid;
const RUN = 'state/runs/20260101-120000000-abcd';
const FLOW = '{\n  "version": 1\n}\n';
const isThere = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

function tabsOf(pid: number, owned = ['1']) {
  const session = { pid, startedAt: performance.timeOrigin, owned, currentTabId: null, updatedAt: '2026-01-01' };
  return JSON.stringify({ version: 1, sessions: { session } });
}

/** A home with a state folder and a temporary folder. A path that ends in a slash is a folder. */
function machine() {
  const root = tempFolder();
  mkdirSync(join(root, 'tmp'));
  const env = { HOME: root, ARC_MCP_STATE_DIR: join(root, 'state'), TMPDIR: join(root, 'tmp') };
  function make(name: string, content: string | { link: string } = 'data', days = 10) {
    const path = join(root, name);
    mkdirSync(name.endsWith('/') ? path : dirname(path), { recursive: true });
    if (typeof content === 'object') symlinkSync(content.link, path);
    else if (!name.endsWith('/')) writeFileSync(path, content);
    const time = Date.now() / 1_000 - days * 86_400;
    lutimesSync(path, time, time);
    return path.replace(/\/$/, '');
  }
  async function prune(flags: string[] = [], more = {}) {
    const { exitCode, stdout } = await runCli(['prune', '--json', ...flags], { env: { ...env, ...more } });
    const result = JSON.parse(stdout);
    return { exitCode, ...result, paths: result.items?.map(({ path }) => path).sort() };
  }
  return { root, env, make, prune };
}

test('prune removes every kind of leftover, and nothing else', async () => {
  const { root, env, make, prune } = machine();
  const outside = make('documents/thesis.txt');
  const profile = `tmp/arc-control-profile-${DEAD}-abc123`;
  make(`${profile}/Default/Preferences`, 'x'.repeat(5_000));
  make(`${profile}/documents`, { link: dirname(outside) });
  make(`${profile}/SingletonSocket`, { link: make('tmp/org.chromium.Chromium.abc123/SingletonSocket', '') });
  const leftovers = [
    join(root, profile),
    join(root, 'tmp/org.chromium.Chromium.abc123'),
    make(`tmp/arc-control-replay-${DEAD}-abc123/`, '', 0),
    make('tmp/arc-control-replay-abc123/'),
    make(`tmp/arc-capture-${DEAD}-abc123/`),
    make('state/downloads/old.csv'),
    make('state/downloads/old.crdownload'),
    make('state/dead.arc.tabs.json', tabsOf(DEAD)),
    make('state/dead.arc.tabs.json.lock/'),
    make('state/dead.arc.tabs.json.damaged-1700000000000'),
    make(`state/dead.arc.tabs.json.draft-${crypto.randomUUID()}`),
    make('state/safari/tabs/safari-0d.json'),
    make('state/arc/window.json.lock/'),
    make('state/doctor-abc123/'),
    make('state/token.3141592653', ''),
    make('state/flows/a.flow.json.3141592653', FLOW.slice(0, 8)),
    make('state/flows/a.flow.json.lock/'),
    make(`${RUN}/0.bug.3141592653`),
    make(`${RUN}/0.pictures.3141592653`),
    make('state/hints/0123abcd.json.3141592653'),
    make('state/runs/20260101-120000000-ffff/'),
  ].sort();
  const secrets = make('state/downloads/secrets.env');
  const kept = [
    outside,
    secrets,
    make(`tmp/arc-control-profile-${process.pid}-abc123/`),
    make(`tmp/arc-control-profile-${DEAD}-orphan/SingletonLock`, { link: `host-${process.pid}` }),
    make(`tmp/arc-control-profile-${DEAD}-linked`, { link: dirname(outside) }),
    make('tmp/arc-control-replay-recent/', '', 0),
    make('tmp/arc-control-replay-notes/'),
    make('state/downloads/new.csv', 'data', 1),
    make('state/downloads/coming.crdownload', 'data', 0),
    make('state/downloads/link', { link: outside }),
    make('state/downloads/unpacked/a.txt'),
    make('state/live.safari.tabs.json', tabsOf(process.pid, ['safari-1a'])),
    make('state/safari/tabs/safari-1a.json'),
    make('state/later.arc.tabs.json', '{"version":2}'),
    make('state/runs.lock/', '', 0),
    make('state/other.lock/'),
    make('state/flows/a.flow.json', FLOW),
    make('state/flows/a.flow.json.20260101', FLOW),
    make(`${RUN}/run.json`),
    make(`${RUN}/0.pictures`),
    make('state/hints/0123abcd.json', 'data', 1),
    make('state/hints/notes.json'),
    ...['token', 'token.20260101', 'bug-key.pem', 'bug-key.pub', 'notes.txt'].map((name) => make(`state/${name}`)),
  ];

  const settings = { ARC_MCP_SECRETS: secrets };
  const [listed, shown, readOnly, badAge] = await Promise.all([
    prune(['--dry-run'], settings),
    runCli(['prune', '--dry-run'], { env: { ...env, ...settings } }),
    prune([], { ARC_MCP_READ_ONLY: '1' }),
    prune(['--older-than', '7']),
  ]);
  assert.deepEqual(listed.paths, leftovers);
  assert.match(shown.stdout, /^profile +5 kB .*abc123\n.*Would remove 21 items, 6 kB\.$/ms);
  assert.deepEqual([readOnly.code, badAge.code, badAge.exitCode], ['blocked', 'invalid_arguments', 2]);
  assert.deepEqual(leftovers.filter(isThere), leftovers);

  const removed = await prune([], settings);
  assert.deepEqual([removed.exitCode, removed.paths, removed.bytes], [0, leftovers, listed.bytes]);
  assert.deepEqual(leftovers.filter(isThere), []);
  assert.deepEqual(kept.filter(isThere), kept);
  const recent = ['state/downloads/new.csv', 'state/hints/0123abcd.json'].map((name) => join(root, name));
  assert.deepEqual((await prune(['--older-than', '0'], settings)).paths, recent);
});

test('prune removes the hints of a flow that is gone, or that has not passed for months', async () => {
  const { root, env, make, prune } = machine();
  const hintsOf = (name: string, days: number) => {
    const path = pathOfRunHints(env.ARC_MCP_STATE_DIR, join(root, `state/flows/${name}.flow.json`));
    return make(relative(root, path), '{}', days);
  };
  for (const name of ['used', 'unused']) make(`state/flows/${name}.flow.json`, FLOW);
  const kept = hintsOf('used', 30);
  const old = [hintsOf('gone', 30), hintsOf('unused', 100)].sort();
  assert.deepEqual((await prune()).paths, old);
  assert.deepEqual([kept, ...old].filter(isThere), [kept]);
});

test('prune enters no folder that is a link, and makes no state folder', async () => {
  const { root, env, make, prune } = machine();
  assert.deepEqual([(await prune()).paths, existsSync(env.ARC_MCP_STATE_DIR)], [[], false]);
  make('documents/20260101-120000000-ffff/');
  make('documents/thesis.txt');
  for (const name of ['downloads', 'runs']) make(`state/${name}`, { link: join(root, 'documents') });
  assert.deepEqual((await prune()).paths, []);
});

test('a running server keeps its profile and its record of tabs', async (t) => {
  const { env, prune } = machine();
  const server = await startServer(env);
  t.after(() => server.stop());
  await server.ok('open_url', { url: 'about:blank' });
  assert.match(readdirSync(env.TMPDIR).join(), /arc-control-profile-/);
  assert.match(readdirSync(env.ARC_MCP_STATE_DIR).join(), /\.tabs\.json/);
  assert.deepEqual((await prune(['--older-than', '0'])).paths, []);
});
