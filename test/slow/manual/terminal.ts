import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { MAIN, tempFolder } from '../../support/server.ts';
import { userEnv } from '../checkout.ts';

/** A person's shell. `bin` leads its PATH, and has this build as `arc-control-mcp` unless `isLinked` is false. */
export function openTerminal({ cwd = tempFolder(), env: settings = {}, isLinked = true } = {}) {
  const prefix = tempFolder();
  const bin = join(prefix, 'bin');
  mkdirSync(bin);
  const env = { ...userEnv(), ...settings };
  env.PATH = bin + delimiter + env.PATH;
  const install = (name: string, line: string) =>
    writeFileSync(join(bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  if (isLinked) install('arc-control-mcp', `exec node '${MAIN}' "$@"`);

  const options = { cwd, env, extendEnv: false, stdin: 'ignore', reject: false, all: true, timeout: 600_000 };
  const start = (script: string) => execa('bash', ['-e', '-o', 'pipefail', '-c', script], options);

  /** Runs the script to its end, and gives what it printed on stdout. */
  async function run(script: string, expectedExitCode = 0) {
    const { exitCode, stdout, all } = await start(script);
    assert.equal(exitCode, expectedExitCode, `${script}\n${all}`);
    return stdout;
  }

  /** Stands in for another maker's program. The function that it gives reads the arguments of the last call. */
  function record(name: string) {
    const file = join(prefix, `${name}.args`);
    install(name, `printf '%s\\n' "$@" > '${file}'`);
    return () => readFileSync(file, 'utf8').trimEnd().split('\n');
  }

  return { cwd, prefix, start, run, record };
}
