import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { execa } from 'execa';
import { open, sees, step, workspace } from '../../flows/shop.ts';
import { MAIN, runCli, serverEnv } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';
import { eventually } from '../../support/wait.ts';

describe('the run command in CI', () => {
  let site;
  before(async () => {
    site = await startSite();
  });
  after(() => site.stop());

  function withReports() {
    const space = workspace();
    const [junit, html] = ['junit.xml', 'report.html'].map((name) => join(space.folder, name));
    const reports = () => [junit, html].map((path) => readFileSync(path, 'utf8'));
    return { ...space, flags: ['--junit', junit, '--html', html], reports };
  }

  /** Starts a run, and stops it once the site has been asked for the path. */
  async function stopAt(path, args, env) {
    const options = { env: serverEnv(env), extendEnv: false, reject: false };
    const running = execa(process.execPath, [MAIN, 'run', ...args], options);
    await eventually(() => site.requestsTo(path).length);
    running.kill('SIGTERM');
    assert.equal((await running).exitCode, 143);
  }

  it('exits 2 without a browser, and counts no test as failed', async () => {
    const { env, write, flags, reports } = withReports();
    write('good', [open(site.origin)]);
    const { exitCode, stdout } = await runCli(['run', ...flags], { env: { ...env, ARC_MCP_CHROMIUM: '/bin/false' } });
    assert.equal(exitCode, 2);
    assert.match(stdout, /0 failed.*good could not be run/);
    assert.match(reports()[0], /failures="0" errors="1".*<error type="browser_unavailable"/s);
  });

  it('exits 2 for a server that is not there, and for settings that forbid the flow', async () => {
    const { env, write } = workspace();
    const gone = await startSite();
    await gone.stop();
    write('gone', [open(gone.origin)]);
    write('forbidden', [open(site.other.page('Hello'))]);
    const run = await runCli(['run', '--json'], { env: { ...env, ARC_MCP_BLOCKED_ORIGINS: site.other.origin } });
    const codes = JSON.parse(run.stdout).results.map(({ failure }) => failure.code);
    assert.deepEqual([run.exitCode, codes], [2, ['blocked', 'navigation_failed']]);

    const gateway = site.route('/gateway', (_, response) => response.writeHead(502).end('Bad gateway'));
    const { exitCode, stderr } = await runCli(['run', '--base-url', gateway], { env });
    assert.deepEqual([exitCode, /answers with 502/.test(stderr)], [2, true]);
  });

  it('writes its reports when it is stopped', async () => {
    const { env, write, flags, reports } = withReports();
    write('1-done', [open(site.page('Hello'))]);
    write('2-stopped', [open(site.page('Wait', { path: '/wait' })), sees('Never', 30_000)]);
    write('3-unreached', [open(site.origin)]);
    await stopAt('/wait', ['--workers', '1', ...flags], env);
    const [junit, html] = reports();
    assert.match(junit, /tests="3" failures="0" errors="0" skipped="2"/);
    assert.match(html, /1 passed, 0 failed, 2 cancelled/);
  });

  it('writes its reports when it is stopped while it checks the base URL', async () => {
    const { env, write, flags, reports } = withReports();
    write('unreached', [open(site.origin)]);
    const silent = site.route('/silent', () => {});
    await stopAt('/silent', ['--base-url', silent, ...flags], env);
    const [junit, html] = reports();
    assert.match(junit, /tests="1" failures="0" errors="0" skipped="1"/);
    assert.match(html, /0 passed, 0 failed, 1 cancelled/);
  });

  it('tells of page errors and of every attempt in both reports, and keeps a bug file of each', async () => {
    const { env, folder, write, flags, reports } = withReports();
    const statuses = [500, 503, 200];
    site.route('/moody', (_, response) => response.writeHead(statuses.shift()).end());
    const url = site.page(`<script>fetch('/moody').then(({ status }) => document.body.append(status))</script><body>`);
    write('flaky', [open(url), sees('200', 500)]);
    write('silent', [open(site.page('<img src="/lost.png"><script>cart.save()</script>'))]);
    const bugs = join(folder, 'bugs');
    assert.equal((await runCli(['run', '--retries', '2', '--bugs', bugs, ...flags], { env })).exitCode, 0);
    for (const report of reports()) {
      assert.match(report, /Attempt 1.*moody 500.*Attempt 2.*moody 503/s);
      assert.match(report, /cart is not defined.*lost\.png 404/s);
    }
    assert.deepEqual(readdirSync(bugs), ['flaky.attempt-1.bug', 'flaky.bug']);

    assert.equal((await runCli(['run', 'silent', '--fail-on-page-errors', '--bugs', bugs], { env })).exitCode, 1);
    assert.match((await runCli(['bug', 'replay', join(bugs, 'silent.bug')])).stdout, /^reproduced.*page_error/s);
  });

  it('takes a secret from the environment, masks it, and keeps it to its origins', async () => {
    const { env, write } = workspace();
    const form = `<input oninput="document.title = value; fetch('/typed', { method: 'POST', body: value })">`;
    const fill = step('fill', { selector: 'input', value: '{{secret:SHOP_KEY}}' });
    write('here', [open(site.page(form)), fill, step('expect', { title_contains: 'Other', timeout_ms: 0 })]);
    write('there', [open(site.other.page(form)), fill]);
    const secret = { ARC_MCP_SECRET_SHOP_KEY: 'correct horse #1', ARC_MCP_SECRET_SHOP_KEY_ORIGINS: '127.0.0.1' };
    const { stdout, stderr } = await runCli(['run', '--json'], { env: { ...env, ...secret } });
    const [here, there] = JSON.parse(stdout).results;
    assert.deepEqual([here.failure.actual, there.failure.code], [{ title_contains: '[hidden]' }, 'blocked']);
    assert.equal(site.requestsTo('/typed')[0].body, 'correct horse #1');
    assert.doesNotMatch(stdout + stderr, /horse/);

    const unset = await runCli(['run'], { env: { ...env, ARC_MCP_SECRET_SHOP_KEY: '' } });
    assert.deepEqual([unset.exitCode, /set ARC_MCP_SECRET_SHOP_KEY/.test(unset.stderr)], [2, true]);
  });

  it('finds an upload beside a flow that is given as a file, and heals nothing with --no-heal', async () => {
    const { env, write } = workspace();
    writeFileSync(join(env.ARC_MCP_FLOWS_DIR, 'cv.txt'), 'CV');
    const url = site.page('<input type="file" onchange="document.title = files[0].name"><button>Save changes</button>');
    const file = write('upload', [
      open(url),
      step('upload_file', { selector: 'input', paths: ['cv.txt'] }),
      step('expect', { title_contains: 'cv.txt' }),
      step('click', { selector: 'role=button[name="Save"]', timeout_ms: 0 }),
    ]);
    const { failure } = JSON.parse((await runCli(['run', file, '--no-heal', '--json'])).stdout).results[0];
    assert.deepEqual([failure.failedIndex, failure.code], [3, 'no_match']);
  });

  it('gives each flow to one shard, and its setup to each shard that needs it', async () => {
    const { env, write } = workspace();
    write('sign-in', [open(site.page('Welcome', { path: '/sign-in' }))]);
    for (const name of ['a', 'b', 'c']) write(name, [open(site.page(name))], { setup: 'sign-in', suite: 'shop' });
    const shard = (part) => runCli(['run', '--suite', 'shop', '--shard', part, '--json'], { env });
    const parts = await Promise.all(['1/2', '2/2', '9/9'].map(shard));
    const names = parts.map(({ stdout }) => JSON.parse(stdout).results.map(({ name }) => name));
    assert.deepEqual(names, [['a', 'c'], ['b'], []]);
    assert.deepEqual([parts.map(({ exitCode }) => exitCode), site.requestsTo('/sign-in').length], [[0, 0, 0], 2]);
    assert.match((await shard('3/2')).stderr, /--shard: "3\/2" is not a shard\. Write it like 1\/4/);
  });

  it('calls a replay that breaks otherwise a different failure, and says what differs', async () => {
    const { env, folder, write } = workspace();
    write('total', [
      open(site.page('<p>Total: 0</p>', { path: '/total' })),
      step('expect', { selector: 'p', text: 'Total: 30', timeout_ms: 0 }),
    ]);
    site.page('<script>throw new Error("The app did not start")</script>', { path: '/blank/total' });
    const file = join(folder, 'total.bug');
    await runCli(['bug', 'capture', 'total', '-o', file], { env });
    const { exitCode, stdout } = await runCli(['bug', 'replay', file, '--base-url', `${site.origin}/blank`]);
    assert.equal(exitCode, 1);
    assert.match(
      stdout,
      /^different_failure.*What differs:\n +actual: .*Total: 0.*blank now\n +exceptions: none then, .*did not start/s,
    );
  });
});
