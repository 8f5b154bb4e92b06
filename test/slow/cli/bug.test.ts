import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { parseHTML } from 'linkedom';
import { altered, exchange, page, sampleFile } from '../../bugs/samples.ts';
import * as shop from '../../bugs/shop.ts';
import { runCli, tempFolder } from '../../support/server.ts';

const { bugCli, checkoutSteps, flowFile, PLANTED, secretsEnv, startShop } = shop;

test('a signed-in failure is captured, replays with its server gone, and passes once mended', async (t) => {
  const broken = await startShop(t);
  const env = { ...secretsEnv(), ARC_MCP_STATE_DIR: tempFolder() };
  const { publicKey, privateKey, keyId } = await bugCli(['keygen'], env);
  const { path, note } = await shop.captureSteps(checkoutSteps(broken.origin), env, ['--sign']);
  assert.equal(broken.requestsTo('/api/checkout').length, 1);
  assert.match(note, /Page content and the screenshot may still be private/);
  broken.stop();
  const oldPort = await shop.watchPort(t, broken.origin);

  await t.test('it holds every part, and nothing that was planted', async () => {
    shop.assertHoldsNone(path, Object.values(PLANTED));
    const entries = shop.entriesOf(path);
    assert.match(entries['outline.txt'].toString(), /Something went wrong/);
    assert.equal(entries['screenshot.jpg'].readUInt16BE(), 0xffd8);
    const manifest = JSON.parse(entries['manifest.json']);
    assert.deepEqual([manifest.version, manifest.os.platform, manifest.viewport.width], [1, process.platform, 1280]);
    assert.match(manifest.browser.version, /\d+\.\d+/);
    const head = await execa('git', ['rev-parse', '--verify', 'HEAD'], { reject: false });
    assert.equal(manifest.gitCommit, head.failed ? undefined : head.stdout);

    const inspected = await bugCli(['inspect', path]);
    assert.deepEqual([inspected.keyId, inspected.failure.failedIndex], [keyId, 5]);
    assert.deepEqual(
      inspected.failedRequests.map(({ status, body }) => [status, body]),
      [[500, '{"error":"The ledger is locked"}']],
    );
    assert.ok(inspected.consoleErrors.includes('Checkout failed with 500'));
    const masked = inspected.masked.map(({ kind, name }) => `${kind} ${name}`);
    for (const each of [
      'secret SHOP_PASSWORD',
      'cookie shop',
      'authorization authorization',
      'token github',
      'key csrf',
    ]) {
      assert.ok(masked.includes(each), `${each} is not among ${masked}`);
    }
  });

  await t.test('offline it is reproduced, with no secret and no connection', async () => {
    const { exitCode, verdict, unrecorded, differences, failure } = await bugCli(['replay', path, '--key', publicKey]);
    assert.deepEqual([exitCode, verdict, unrecorded, differences], [0, 'reproduced', [], []]);
    assert.match(JSON.stringify(failure.actual), /Something went wrong/);
    assert.equal(oldPort.connections, 0);
  });

  await t.test('the mended app passes, and gets the secret only when it is lent', async (t) => {
    const mended = await startShop(t, { isMended: true });
    const replay = (...flags) => bugCli(['replay', path, '--base-url', mended.origin, ...flags], env);
    const unlent = await replay();
    assert.deepEqual([unlent.exitCode, unlent.verdict, unlent.failure.failedIndex], [1, 'different_failure', 3]);
    assert.match(unlent.note, /not lent.*SHOP_PASSWORD/);
    assert.match(mended.requestsTo('/session')[0].body, /pw=Masked_Value/);
    const lent = await replay('--secret', 'SHOP_PASSWORD');
    assert.deepEqual([lent.exitCode, lent.verdict], [1, 'passed']);
  });

  await t.test('verify exits 0, or 1 for a changed file, which replay refuses', async () => {
    assert.equal(statSync(privateKey).mode & 0o077, 0);
    const changed = altered(path, { 'outline.txt': 'All is well' });
    const results = await Promise.all([
      bugCli(['verify', path, '--key', publicKey]),
      bugCli(['verify', changed]),
      bugCli(['replay', changed]),
      bugCli(['replay', altered(path, { 'signature.json': undefined }), '--verify-signature']),
      bugCli(['keygen'], env),
    ]);
    assert.deepEqual(
      results.map(({ exitCode }) => exitCode),
      [0, 1, 2, 2, 2],
    );
  });
});

test('run --bugs writes a file for each failure, with a password in clear taken out', async (t) => {
  const { origin } = await startShop(t);
  const steps = checkoutSteps(origin, PLANTED.password);
  const folder = join(tempFolder(), 'bugs');
  const { exitCode, stdout } = await runCli([
    'run',
    flowFile(steps),
    flowFile(steps.slice(0, 1), 'fine'),
    '--bugs',
    folder,
    '--json',
  ]);
  assert.deepEqual([exitCode, readdirSync(folder)], [1, ['checkout.bug']]);
  const [path] = JSON.parse(stdout).bugs;
  shop.assertHoldsNone(path, Object.values(PLANTED));
  const entries = shop.entriesOf(path);
  assert.equal(JSON.parse(entries['flow.json']).steps[2].args.value, '{{secret:PASSWORD}}');
  assert.equal(JSON.parse(entries['manifest.json']).replay, 'offline');
  assert.ok(stdout.includes(JSON.parse(entries['failure.json']).fingerprint));
});

test('capture writes nothing for a flow that passes, and runs nothing when it could not sign', async (t) => {
  const site = await startShop(t);
  const output = join(tempFolder(), 'a.bug');
  const args = ['capture', flowFile(checkoutSteps(site.origin).slice(0, 1)), '-o', output];
  const unsigned = await bugCli([...args, '--sign']);
  assert.deepEqual([unsigned.exitCode, site.requests.length], [2, 0]);
  assert.match(unsigned.error, /bug keygen/);
  assert.deepEqual(await bugCli(args), { exitCode: 1, ok: true, captured: false });
  assert.equal(existsSync(output), false);
});

test('text from a file stays text, in the page and in the terminal', async () => {
  const hostile = '</pre><script>alert(1)</script><img src=x>\u001b[2J';
  const path = await sampleFile({
    outline: hostile,
    console: [{ level: 'error', text: hostile }],
    exchanges: [page('/', hostile), exchange('/a', hostile, { status: 500, received: { a: hostile } })],
    steps: [{ tool: 'click', args: { selector: hostile } }],
  });
  const html = join(tempFolder(), 'bug.html');
  const [shown, compared] = await Promise.all([
    runCli(['bug', 'inspect', path, '--html', html]),
    runCli(['bug', 'diff', await sampleFile(), path]),
  ]);
  for (const { exitCode, stdout } of [shown, compared]) {
    assert.deepEqual([exitCode, stdout.includes('alert(1)'), stdout.includes('\u001b')], [0, true, false]);
  }
  const { document } = parseHTML(readFileSync(html, 'utf8'));
  assert.equal(document.querySelectorAll('script, img').length, 0);
  assert.match(document.documentElement.textContent, /<script>alert\(1\)<\/script>/);
});
