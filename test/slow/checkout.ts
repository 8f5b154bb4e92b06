import { cpSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { ROOT } from '../support/manual.ts';
import { tempFolder } from '../support/server.ts';

/** A repository of the files as they are now. A build here would replace the dist that other tests run from. */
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

/** npm's own settings stay, so that the registry is found. The checkout's programs and our settings do not. */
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
