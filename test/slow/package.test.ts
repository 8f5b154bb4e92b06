import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { getMcpConfigForManifest, unpackExtension } from '@anthropic-ai/mcpb';
import { build } from 'esbuild';
import { execa } from 'execa';
import { read } from '../support/manual.ts';
import { refOf } from '../support/outline.ts';
import { startServer, tempFolder } from '../support/server.ts';
import { startSite } from '../support/site.ts';
import { installedCopy, userEnv } from './checkout.ts';

const manifest = JSON.parse(read('package.json'));

/** The packages that the build in that folder imports. */
async function importsOf(folder: string) {
  const options = { bundle: true, packages: 'external', platform: 'node', format: 'esm' };
  const entryPoints = [join(folder, 'dist/main.js')];
  const { metafile } = await build({ ...options, entryPoints, metafile: true, write: false });
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports.filter((each) => each.external));
  const names = imports.map(({ path }) => /^(?:@[^/]+\/)?[^/]+/.exec(path)[0]);
  return names.filter((name) => !name.startsWith('node:'));
}

describe('the package', { timeout: 900_000 }, () => {
  let site;
  let checkout;
  let packed;
  const project = tempFolder();
  const run = (program, args, options) => execa(program, args, { env: userEnv(), extendEnv: false, ...options });

  before(async () => {
    site = await startSite();
    checkout = await installedCopy();
    const { stdout } = await run('npm', ['pack', '--json', '--pack-destination', project], { cwd: checkout });
    await run('npm', ['run', 'bundle'], { cwd: checkout });
    rmSync(join(checkout, 'node_modules'));
    [packed] = JSON.parse(stdout.slice(stdout.search(/^\[/m)));
  });
  after(() => site.stop());

  async function assertRunsBatch(npxArgs: string[], cwd: string) {
    const url = site.page('<title>Shop</title><button onclick="fetch(location.pathname + `/bought`)">Buy</button>');
    const steps = [
      { tool: 'open_url', args: { url } },
      { tool: 'click', args: { selector: 'text=Buy' } },
    ];
    const { stdout } = await run('npx', [...npxArgs, 'batch', '-'], { cwd, input: JSON.stringify(steps) });
    assert.equal(JSON.parse(stdout).ok, true);
    assert.equal(site.requestsTo(`${new URL(url).pathname}/bought`).length, 1);
  }

  it('holds the program, the manual and the skill, and no source or test', () => {
    const paths = packed.files.map(({ path }) => path);
    for (const path of ['dist/main.js', 'docs/tools.md', 'skills/arc-control/SKILL.md', 'LICENSE']) {
      assert.ok(paths.includes(path), path);
    }
    const strays = paths.filter((path) => /^(?:src|test|scripts)\//.test(path));
    assert.deepEqual(strays, []);
  });

  it('imports only its dependencies, even in code that is loaded late', async () => {
    const names = await importsOf(checkout);
    const undeclared = names.filter((name) => !(name in manifest.dependencies));
    assert.deepEqual([names.includes('defuddle'), undeclared], [true, []]);
  });

  it('installs from its tarball without a development dependency, and runs by npx', async () => {
    writeFileSync(join(project, 'package.json'), '{}');
    await run('npm', ['install', `./${packed.filename}`], { cwd: project });
    for (const name of ['tsx', 'esbuild', 'typescript']) {
      assert.ok(!existsSync(join(project, 'node_modules', name)), name);
    }
    await assertRunsBatch(['--no', manifest.name], project);
    const { stdout } = await run('npx', ['--no', '--', manifest.name, 'doctor', '--live'], { cwd: project });
    assert.match(stdout, /Nothing failed/);
  });

  it('runs by npx from a git URL', async () => {
    await assertRunsBatch(['--yes', `git+${pathToFileURL(checkout)}`], tempFolder());
  });

  describe('as a bundle for Claude Desktop', () => {
    const extensionPath = join(tempFolder(), 'Claude Extensions');
    before(async () => {
      const mcpbPath = join(checkout, `${manifest.name}-${manifest.version}.mcpb`);
      assert.ok(await unpackExtension({ mcpbPath, outputDir: extensionPath, silent: true }));
    });

    /** Starts it as the packer's own library tells a host to, with the options that the person has filled in. */
    async function start(test, userConfig) {
      const bundled = JSON.parse(readFileSync(join(extensionPath, 'manifest.json'), 'utf8'));
      const host = { manifest: bundled, extensionPath, systemDirs: {}, pathSeparator: '/', userConfig };
      const { command, args, env } = await getMcpConfigForManifest(host);
      assert.doesNotMatch(JSON.stringify(env), /user_config/);
      const server = await startServer(env, undefined, { command, args, cwd: tempFolder() });
      test.after(() => server.stop());
      return server;
    }

    it('does the main job, with only the browser chosen', async (test) => {
      const { ok } = await start(test, { browser: 'chromium' });
      const url = site.page('<h1>Club</h1><form action="/joined"><label>Name <input name="who"></label><button>Join');
      await ok('open_url', { url });
      assert.match((await ok('get_page_content', { format: 'markdown' })).text, /Club/);
      const { snapshot } = await ok('snapshot');
      await ok('fill', { selector: refOf(snapshot, 'textbox Name'), value: 'Ada' });
      await ok('click', { selector: refOf(snapshot, 'button Join') });
      assert.equal(site.requestsTo('/joined').length, 1);
      await ok('close_tab');
    });

    it('applies the guardrails that are filled in', async (test) => {
      const auditLog = join(tempFolder(), 'audit.jsonl');
      const guarded = await start(test, { browser: 'chromium', blockedOrigins: '127.0.0.1, localhost', auditLog });
      await guarded.fails('blocked', 'open_url', { url: site.page('<title>Closed</title>') });
      assert.match(readFileSync(auditLog, 'utf8'), /open_url/);
      const { tools } = await (await start(test, { browser: 'chromium', readOnly: true })).client.listTools();
      const offers = (wanted: string) => tools.some(({ name }) => name === wanted);
      assert.deepEqual([offers('snapshot'), offers('click')], [true, false]);
    });

    it('holds every package that the program loads late, and none that is built for one system', async () => {
      const imports = await importsOf(extensionPath);
      const native = readdirSync(extensionPath, { recursive: true }).filter((path) => path.endsWith('.node'));
      const missing = imports.filter((name) => !existsSync(join(extensionPath, 'node_modules', name)));
      assert.deepEqual([missing, native], [[], []]);
    });
  });
});
