import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { altered, cookie, exchange, page, sampleFile } from '../../bugs/samples.ts';
import {
  bugCli,
  captureSteps,
  checkoutSteps,
  flowFile,
  PLANTED,
  saved,
  secretsEnv,
  startShop,
} from '../../bugs/shop.ts';
import { startGists, TOKEN } from '../../support/gists.ts';
import { MAIN, runCli, serverEnv, tempFolder } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';

test('a failure is shared, replayed from its gist, and becomes a flow that passes once it is mended', async (t) => {
  const [broken, mended, gists] = await Promise.all([startShop(t), startShop(t, { isMended: true }), startGists(t)]);
  const { path } = await captureSteps(checkoutSteps(broken.origin), secretsEnv());
  const { stdout: url, stderr, exitCode } = await runCli(['bug', 'share', path, '--yes'], { env: gists.env });
  assert.equal(exitCode, 0, stderr);
  assert.match(stderr, /This is not masked.*screenshot.*\/api\/checkout.*ada@example\.com.*secret gist/s);
  for (const value of [TOKEN, ...Object.values(PLANTED)]) assert.ok(!(url + stderr).includes(value), value);
  assert.equal(gists.posts()[0].public, false);

  const reader = { GITHUB_API_URL: gists.env.GITHUB_API_URL, ARC_MCP_FLOWS_DIR: tempFolder() };
  const [replayed, compared, made] = await Promise.all([
    bugCli(['replay', url], reader),
    bugCli(['diff', path, url], reader),
    bugCli(['to-flow', url], reader),
  ]);
  assert.deepEqual([replayed.verdict, compared.same], ['reproduced', true]);
  assert.deepEqual([made.name, made.secrets], ['checkout-regression', ['SHOP_PASSWORD']]);
  assert.match(made.note, /ARC_MCP_SECRET_SHOP_PASSWORD/);
  const env = { ...reader, ARC_MCP_SECRET_SHOP_PASSWORD: PLANTED.password };
  const [today, later] = await Promise.all([
    runCli(['run'], { env }),
    runCli(['run', '--base-url', mended.origin], { env }),
  ]);
  assert.deepEqual([today.exitCode, later.exitCode], [1, 0], later.stdout);
  assert.match(today.stdout, /Order placed/);
});

test('share sends nothing without a yes, a token, a sound file, or leave from the guardrails', async (t) => {
  const gists = await startGists(t);
  const path = await sampleFile({
    exchanges: [page('/', 'Write to bob@example.com about the blue teapot')],
    state: { cookies: [cookie('lang', 'en'), cookie('session', PLANTED.cookie)], storage: [] },
  });
  const audit = join(tempFolder(), 'audit.jsonl');
  const share = (file: string, env = {}) => bugCli(['share', file, '--yes'], { ...gists.env, ...env });
  const [piped, ...refused] = await Promise.all([
    runCli(['bug', 'share', path], { env: { ...gists.env, ARC_MCP_SECRET_WORD: 'blue teapot' }, input: 'y\n' }),
    share(path, { GITHUB_TOKEN: '' }),
    share(altered(path, { 'outline.txt': 'Other' })),
    share(await sampleFile({ exchanges: [exchange('/a', `It is ${TOKEN}`)] })),
    share(path, { ARC_MCP_READ_ONLY: '1' }),
    share(path, { ARC_MCP_BLOCKED_ORIGINS: '127.0.0.1', ARC_MCP_AUDIT_LOG: audit }),
  ]);
  assert.equal(piped.exitCode, 2);
  assert.match(piped.stderr, /cookies:\n {2}lang = en\nemails:\n {2}bob@example\.com.*your secret WORD.*--yes/s);
  assert.deepEqual(
    refused.map(({ code }) => code),
    ['invalid_arguments', 'invalid_file', 'blocked', 'blocked', 'blocked'],
  );
  assert.match(readFileSync(audit, 'utf8'), /"tool":"bug share".*"outcome":"blocked"/);
  assert.deepEqual(gists.site.requests, []);
});

test('on a terminal share asks, and only a yes sends', {
  skip: process.platform !== 'linux' && "It needs Linux's script.",
}, async (t) => {
  const gists = await startGists(t);
  const env = serverEnv({ ...gists.env, NODE: process.execPath, MAIN, FILE: await sampleFile() });
  async function reply(text: string) {
    const command = '"$NODE" "$MAIN" bug share "$FILE" --public';
    const terminal = execa('script', ['-qec', command, '/dev/null'], {
      env,
      extendEnv: false,
      reject: false,
      timeout: 60_000,
    });
    terminal.stdout.on('data', (chunk) => chunk.includes('[y/N]') && terminal.stdin.write(text));
    return terminal;
  }
  const declined = await Promise.all([reply('\r'), reply('\x03')]);
  assert.deepEqual([...declined.map(({ exitCode }) => exitCode), gists.posts()], [1, 1, []]);
  const { exitCode, stdout } = await reply('y\r');
  assert.match(stdout, /This is not masked.*as a public gist\?.*\/gist\/ada\//s);
  assert.deepEqual([exitCode, gists.posts().map((post) => post.public)], [0, [true]]);
});

test("a gist's signature is checked as a file's is", async (t) => {
  const { env } = await startGists(t);
  const [signer, other] = [1, 2].map(() => generateKeyPairSync('ed25519'));
  const keyOf = ({ publicKey }) => saved('key.pub', publicKey.export({ type: 'spki', format: 'pem' }));
  const { url } = await bugCli(['share', await sampleFile({}, signer.privateKey), '--yes'], env);
  const [verified, replayed] = await Promise.all([
    bugCli(['verify', url, '--key', keyOf(signer)], env),
    bugCli(['replay', url, '--key', keyOf(other)], env),
  ]);
  assert.equal(verified.valid, true);
  assert.match(replayed.error, /signed with another key/);
});

test('to-flow overwrites only with --force, and saves no flow whose setup is missing', async () => {
  const env = { ARC_MCP_FLOWS_DIR: tempFolder() };
  const [first, second] = await Promise.all([sampleFile(), sampleFile({ steps: [{ tool: 'reload_tab', args: {} }] })]);
  const { path } = await bugCli(['to-flow', first, '--name', 'paid', '--suite', 'smoke'], env);
  const flow = () => JSON.parse(readFileSync(path, 'utf8'));
  const refused = await Promise.all([
    bugCli(['to-flow', second, '--name', 'paid'], env),
    bugCli(['to-flow', second, '--setup', 'sign-in'], env),
    bugCli(['to-flow', second, '--name', '../paid'], env),
  ]);
  assert.match(
    refused.map(({ error }) => error).join('\n'),
    /--force.*\n.*setup sign-in is not in.*\n.*name: A name has/,
  );
  assert.deepEqual(
    [readdirSync(env.ARC_MCP_FLOWS_DIR), flow().suite, flow().steps.length],
    [['paid.flow.json'], 'smoke', 2],
  );
  await bugCli(['to-flow', second, '--name', 'paid', '--force'], env);
  assert.equal(flow().steps.length, 3);
});

test('the flow of an uncaught exception fails on it with no flag', async (t) => {
  const site = await startSite();
  t.after(() => site.stop());
  const url = site.page('<script>missing()</script>', { path: '/' });
  const [bugs, env] = [tempFolder(), { ARC_MCP_FLOWS_DIR: tempFolder() }];
  await runCli(['run', flowFile([{ tool: 'open_url', args: { url } }]), '--fail-on-page-errors', '--bugs', bugs]);
  await bugCli(['to-flow', join(bugs, 'checkout.bug')], env);
  assert.equal((await runCli(['run'], { env })).exitCode, 1);
  site.page('<h1>Mended</h1>', { path: '/' });
  assert.equal((await runCli(['run'], { env })).exitCode, 0);
});

test('a flow gets the setup and the upload that only the file has, and share lists the upload', async (t) => {
  const { site, env: github } = await startGists(t);
  const signIn = site.page('<h1>In</h1>', { headers: { 'set-cookie': `id=${PLANTED.cookie}` } });
  const form = `<input type="file"><script>onchange = async ({ target }) =>
    document.body.append(await (await fetch('/file', { method: 'POST', body: target.files[0] })).text())</script>`;
  const file = saved('notes.txt', 'Ask eve@example.com');
  const steps = [
    { tool: 'open_url', args: { url: site.page(form, { path: '/form' }) } },
    { tool: 'upload_file', args: { selector: 'input', paths: [file] } },
    { tool: 'expect', args: { text: 'Thanks', timeout_ms: 1_000 } },
  ];
  const theirs = tempFolder();
  const write = (flow) =>
    writeFileSync(join(theirs, `${flow.name}.flow.json`), JSON.stringify({ version: 1, ...flow }));
  write({ name: 'sign-in', steps: [{ tool: 'open_url', args: { url: signIn } }] });
  write({ name: 'send', setup: 'sign-in', steps });
  const { path, error } = await bugCli(['capture', 'send', '-o', join(theirs, 'a.bug')], { ARC_MCP_FLOWS_DIR: theirs });
  assert.ifError(error);
  rmSync(file);

  const env = { ARC_MCP_FLOWS_DIR: tempFolder() };
  const [made, named, { notMasked }] = await Promise.all([
    bugCli(['to-flow', path], env),
    bugCli(['to-flow', path], { ARC_MCP_FLOWS_DIR: theirs }),
    bugCli(['share', path, '--yes'], github),
  ]);
  assert.deepEqual([made.setup, made.failedIndex, named.setup], [undefined, 3, 'sign-in'], made.error);
  assert.deepEqual([notMasked.uploads, notMasked.emails], [['uploads/0/notes.txt'], ['eve@example.com']]);
  site.requests.length = 0;
  site.file('Thanks', 'text/plain', { path: '/file' });
  const { exitCode, stdout } = await runCli(['run'], { env });
  const [{ body, headers }] = site.requestsTo('/file');
  assert.deepEqual([exitCode, body, headers.cookie], [0, 'Ask eve@example.com', `id=${PLANTED.cookie}`], stdout);
});
