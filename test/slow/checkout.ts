import { cpSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { ROOT } from '../support/manual.ts';
import { tempFolder } from '../support/server.ts';

/** Copies the working files into a new repository. A build in the checkout would replace the dist that tests run. */
export async function copyCheckout() {
  const cwd = tempFolder();
  cpSync(ROOT, cwd, { recursive: true, filter: (path) => !['.git', 'node_modules', 'dist'].includes(basename(path)) });
  const git = (...args: string[]) => execa('git', ['-c', 'user.name=test', '-c', 'user.email=test', ...args], { cwd });
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '--message=Copy');
  return cwd;
}

/** A copy that borrows this checkout's packages. */
export async function installedCopy() {
  const cwd = await copyCheckout();
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  return cwd;
}

/** A user's environment: it keeps npm's settings, for the registry, and drops ours and the checkout's programs. */
export function userEnv() {
  const kept = Object.entries(process.env).filter(([name]) => !/^(?:ARC_MCP_|NODE_TEST|npm_(?!config_))/.test(name));
  const PATH = process.env.PATH.split(':').filter((folder) => !folder.includes('node_modules'));
  return {
    ...Object.fromEntries(kept),
    PATH: PATH.join(':'),
    npm_config_local_prefix: undefined,
    npm_config_audit: 'false',
    npm_config_prefer_offline: 'true',
    ARC_MCP_BROWSER: 'chromium',
    ARC_MCP_HEADLESS: '1',
    ARC_MCP_STATE_DIR: tempFolder(),
  };
}
