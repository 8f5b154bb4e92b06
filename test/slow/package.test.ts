import assert from 'node:assert/strict';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { execa } from 'execa';
import { read } from '../support/manual.ts';
import { tempFolder } from '../support/server.ts';
import { startSite } from '../support/site.ts';
import { installedCopy, userEnv } from './checkout.ts';

const manifest = JSON.parse(read('package.json'));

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
    const options = { bundle: true, packages: 'external', platform: 'node', format: 'esm' };
    const entryPoints = [join(checkout, 'dist/main.js')];
    const { metafile } = await build({ ...options, entryPoints, metafile: true, write: false });
    const imports = Object.values(metafile.inputs).flatMap((input) => input.imports.filter((each) => each.external));
    const names = imports.map(({ path }) => /^(?:@[^/]+\/)?[^/]+/.exec(path)[0]);
    const undeclared = names.filter((name) => !name.startsWith('node:') && !(name in manifest.dependencies));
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
});
