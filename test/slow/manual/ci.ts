import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { execa } from 'execa';
import which from 'which';
import { parse, stringify } from 'yaml';
import { checkoutSteps, PLANTED, startShop } from '../../bugs/shop.ts';
import { ROOT, read, rowsOf } from '../../support/manual.ts';
import { serverEnv, tempFolder } from '../../support/server.ts';
import { copyCheckout } from '../checkout.ts';
import { block, swap } from './examples.ts';

const action = parse(read('action.yml'));
const [build, run, upload] = action.runs.steps;

function folderWith(files: Record<string, string>) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(join(folder, name, '..'), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: 0o755 });
  }
  return folder;
}

/** Runs a shell step as GitHub's runner does, and gives its outputs too. */
async function runStep(step, { inputs = {}, env = {}, cwd = tempFolder() }) {
  assert.ok(!step.run.includes('${{'), 'An expression in a script would make an input code');
  const inputFor = (_, name: string) => String(inputs[name] ?? action.inputs[name].default ?? '');
  const own = Object.entries(step.env ?? {}).map(([name, text]) => [
    name,
    text.replace(/\$\{\{ inputs\.(\S+) \}\}/, inputFor),
  ]);
  const temp = folderWith({ 'step.sh': step.run, output: '' });
  const runner = { RUNNER_TEMP: temp, GITHUB_OUTPUT: join(temp, 'output'), GITHUB_ACTION_PATH: ROOT };
  const all = serverEnv({ ...runner, ...env, ...Object.fromEntries(own) });
  const flags = ['--noprofile', '--norc', '-eo', 'pipefail', join(temp, 'step.sh')];
  const result = await execa('bash', flags, { cwd, env: all, extendEnv: false, reject: false, all: true });
  const lines = readFileSync(runner.GITHUB_OUTPUT, 'utf8').split('\n').filter(Boolean);
  return {
    exitCode: result.exitCode,
    log: result.all,
    outputs: Object.fromEntries(lines.map((line) => line.split(/=(.*)/))),
  };
}

describe('docs/ci.md', () => {
  const workflow = block('docs/ci.md', 'runs-on');
  const actionlint = which.sync('actionlint', { nothrow: true });

  it('shows a workflow that actionlint accepts, as it does the steps of the action', {
    skip: !actionlint && 'actionlint is not installed.',
  }, async () => {
    // actionlint reads only the inputs and outputs of an action, so its steps are also given as a workflow.
    const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
    const outputs = Object.fromEntries(Object.entries(action.outputs).map(([name, { value }]) => [name, value]));
    const job = { 'runs-on': 'ubuntu-latest', outputs, steps: action.runs.steps };
    const example = swap(workflow, 'OWNER/arc-control-mcp@REF', './');
    const cwd = folderWith({
      '.git/HEAD': '',
      'action.yml': read('action.yml'),
      '.github/workflows/example.yml': example,
      '.github/workflows/steps.yml': stringify({ on: { workflow_call: { inputs } }, jobs: { job } }),
      '.github/workflows/wrong.yml': swap(example, 'base-url:', 'base_url:'),
    });
    const { stdout } = await execa(actionlint, ['-oneline'], { cwd, reject: false });
    assert.match(stdout, /^\S+wrong\.yml:.*input "base_url" is not defined.*$/);
  });

  it('lists the inputs of the action', () => {
    const listed = rowsOf('docs/ci.md', 'Input').flatMap(([names]) => names.text.match(/[\w-]+/g));
    assert.deepEqual(listed.sort(), Object.keys(action.inputs).sort());
  });

  it("builds from the action's own path, and runs shards that leave their reports whether they fail or pass", async (t) => {
    // Only the download of the packages is left out.
    const npm = `#!/bin/sh\nif [ "$1" = ci ]; then exec ln -s "$PACKAGES" node_modules; fi\nexec "$REAL_NPM" "$@"\n`;
    const GITHUB_ACTION_PATH = await copyCheckout();
    const tools = { PACKAGES: join(ROOT, 'node_modules'), REAL_NPM: which.sync('npm') };
    const built = await runStep(build, {
      env: { ...tools, GITHUB_ACTION_PATH, PATH: `${folderWith({ npm })}:${process.env.PATH}` },
    });
    assert.equal(built.exitCode, 0, built.log);

    const shop = await startShop(t);
    const suite = '-a "b" $(touch x)\nc=d';
    const steps = checkoutSteps('http://127.0.0.1:1');
    const flow = (name: string, steps: object[], suite: string) => JSON.stringify({ version: 1, name, suite, steps });
    const cwd = folderWith({
      'flows/checkout.flow.json': flow('checkout', steps, suite),
      'flows/other.flow.json': flow('other', steps, 'other'),
      'flows/sign-in.flow.json': flow('sign-in', steps.slice(0, 4), suite),
      'flows/staging.environment.json': JSON.stringify({ version: 1, name: 'staging' }),
    });
    const used = parse(workflow).jobs.flows.steps.at(-1);
    const env = { GITHUB_ACTION_PATH, ARC_MCP_SECRET_SHOP_PASSWORD: PLANTED.password };
    const inputs = { ...used.with, suite, environment: 'staging', 'base-url': shop.origin, heal: 'false', workers: 1 };
    const [failed, passed] = await Promise.all(
      ['1/2', '2/2'].map((shard) => runStep(run, { cwd, env, inputs: { ...inputs, shard } })),
    );

    const filesOf = ({ outputs }) => readdirSync(outputs.reports, { recursive: true }).sort();
    assert.deepEqual(
      [failed.exitCode, failed.outputs['exit-code'], passed.exitCode],
      [1, '1', 0],
      failed.log + passed.log,
    );
    assert.deepEqual(filesOf(failed), [
      'bugs',
      'bugs/checkout.attempt-1.bug',
      'bugs/checkout.bug',
      'junit.xml',
      'report.html',
    ]);
    assert.deepEqual(filesOf(passed), ['junit.xml', 'report.html']);
    assert.equal(failed.outputs.artifact, 'flow-reports--a _b_ $(touch x)_c=d-staging-1-of-2');
    assert.match(failed.log, /^::stop-commands::(\S+)\n.*Order placed.*\n::\1::$/s);
    assert.deepEqual(readdirSync(cwd), ['flows']);
    assert.match(upload.if, /!cancelled\(\)/);
  });

  it('exits 2 for an input that is wrong', async () => {
    for (const [inputs, cause] of [
      [{ shard: '3/2' }, /--shard: "3\/2"/],
      [{ heal: 'no' }, /heal must be true or false/],
    ]) {
      const { exitCode, outputs, log } = await runStep(run, { inputs });
      assert.deepEqual([exitCode, outputs['exit-code']], [2, '2']);
      assert.match(log, cause);
    }
  });
});
