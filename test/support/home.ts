import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'jsonc-parser';
import { ROOT } from './manual.ts';
import { fakePlatform, MAIN, startServer, tempFolder } from './server.ts';

/**
 * A scratch home on Linux, with these files, and a PATH that has only Node and stand-ins for `commands`.
 * Its Chrome has an empty data folder, so that doctor tries no port.
 */
export function openHome(files: Record<string, string | Buffer> = {}, { commands = [], env = {} } = {}) {
  const [folder, bin] = [tempFolder(), tempFolder()];
  const path = (name: string) => join(folder, name);
  mkdirSync(path('.config/google-chrome'), { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }
  const node = join(bin, 'node');
  symlinkSync(process.execPath, node);
  for (const name of commands) {
    const script = `#!/bin/sh\nexec node '${join(ROOT, 'test/support/client-commands.js')}' ${name} "$@"\n`;
    writeFileSync(join(bin, name), script, { mode: 0o755 });
  }
  const log = join(bin, 'calls');
  const variables = { ...fakePlatform('linux'), HOME: folder, PATH: bin, TMPDIR: tmpdir(), CLIENT_CALLS: log, ...env };
  const options = { env: variables, extendEnv: false, all: true, timeout: 120_000 };
  const read = (name: string) => readFileSync(path(name), 'utf8');

  return {
    path,
    node,
    options,
    read,
    setup: (flags: string, main = MAIN) =>
      execa(process.execPath, [main, 'setup', ...flags.split(' ')], { ...options, stdin: 'ignore', reject: false }),
    entry: (name: string, key = 'mcpServers') => parse(read(name))[key]['arc-control'],
    /** The clients' commands that were run, without their arguments. */
    calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
    /** Every file in the home, with its content. */
    contents() {
      const found = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      const paths = found.map(({ parentPath, name }) => join(parentPath, name).slice(folder.length + 1));
      return Object.fromEntries(paths.map((name) => [name, read(name)]));
    },
  };
}

/** Starts an entry's command as a client would: from another folder. */
export async function assertServes({ command, args }) {
  const server = await startServer({}, undefined, { command, args, cwd: tempFolder() });
  try {
    assert.equal((await server.call('arc_status')).ok, true);
  } finally {
    await server.stop();
  }
}
