import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { readBugFile, writeBugFile } from '../../src/bugs/file.ts';
import { bugCli } from '../bugs/shop.ts';
import { writeFailingFlows } from '../flows/failures.ts';
import { workspace } from '../flows/shop.ts';
import { MAIN, serverEnv, startServer, tempFolder } from '../support/server.ts';
import { startSite } from '../support/site.ts';

const stored = (path: string) => fileURLToPath(new URL(`../flows/samples/0.5.0/${path}`, import.meta.url));

/** Copies the build, rewords every error message in the copy, and gives a function that runs its command line. */
function rewordedBuild(env) {
  const [root, copy] = [dirname(dirname(MAIN)), tempFolder()];
  cpSync(join(root, 'dist'), join(copy, 'dist'), { recursive: true });
  for (const name of ['node_modules', 'package.json']) symlinkSync(join(root, name), join(copy, name));
  for (const name of readdirSync(join(copy, 'dist'))) {
    const path = join(copy, 'dist', name);
    const source = readFileSync(path, 'utf8');
    writeFileSync(path, source.replaceAll('super(message);', 'super("Alas. " + message.toUpperCase());'));
  }
  return async (...args: string[]) => {
    const options = { env: serverEnv(env), extendEnv: false, reject: false };
    return JSON.parse((await execa(process.execPath, [join(copy, 'dist/main.js'), ...args, '--json'], options)).stdout);
  };
}

describe('after every message has been reworded', () => {
  const { env, folder, write } = workspace();
  const reworded = rewordedBuild(env);
  const fresh = (name: string) => join(folder, 'bugs', `${name}.bug`);
  let site, names, run;
  before(async () => {
    site = await startSite();
    names = writeFailingFlows(site, write);
    cpSync(stored('runs'), join(env.ARC_MCP_STATE_DIR, 'runs'), { recursive: true });
    run = await reworded('run', '--bugs', join(folder, 'bugs'));
    assert.equal(run.results.filter(({ failure }) => failure.error.startsWith('Alas. ')).length, names.length);
  });
  after(() => site.stop());

  it('groups each failure with the one that 0.5.0 stored, and with no other', async (t) => {
    const server = await startServer(env);
    t.after(server.stop);
    const { groups } = await server.ok('runs', { action: 'triage' });
    assert.deepEqual(
      groups.map(({ flows, count }) => `${flows} ${count}`).sort(),
      names.map((name) => `${name} 2`).sort(),
    );
    const { fingerprint } = (await readBugFile(stored('disabled.bug'))).failure;
    const found = await server.ok('runs', { action: 'triage', query: fingerprint });
    assert.deepEqual(
      found.groups.flatMap(({ flows }) => flows),
      ['disabled'],
    );
  });

  for (const name of ['disabled', 'covered', 'second-field']) {
    it(`reproduces the ${name} failure from a file of 0.5.0, and finds it the same as a new one`, async () => {
      const { verdict, failure } = await reworded('bug', 'replay', stored(`${name}.bug`));
      assert.equal(verdict, 'reproduced');
      assert.match(failure.error, /^Alas\. /);
      assert.equal((await bugCli(['diff', stored(`${name}.bug`), fresh(name)])).sameFailure, true);
    });
  }

  it('reproduces a file that was captured in other words', async () => {
    assert.equal((await bugCli(['replay', fresh('covered')])).verdict, 'reproduced');
  });

  it('still tells a covered button from a disabled one', async () => {
    assert.equal((await bugCli(['diff', stored('disabled.bug'), fresh('covered')])).sameFailure, false);
    const path = join(folder, 'mixed.bug');
    const { failure } = await readBugFile(stored('disabled.bug'));
    await writeBugFile(path, { ...(await readBugFile(fresh('covered'))), failure });
    assert.equal((await reworded('bug', 'replay', path)).verdict, 'different_failure');
  });

  it('sends a client no cause, alone or in a batch', async (t) => {
    const server = await startServer(env);
    t.after(server.stop);
    await server.ok('open_url', { url: site.page('<button disabled>Pay</button>') });
    const args = { selector: 'button', timeout_ms: 0 };
    assert.doesNotMatch((await server.fails('not_actionable', 'click', args)).text, /cause/);
    assert.doesNotMatch((await server.call('batch', { steps: [{ tool: 'click', args }] })).text, /cause/);
    assert.doesNotMatch(JSON.stringify(run), /"cause"/);
  });
});
