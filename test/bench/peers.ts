import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

export const PEER_PACKAGES = ['@playwright/mcp@0.0.86', 'chrome-devtools-mcp@1.13.0', 'agent-browser@0.41.2'];

const FOLDER = join(tmpdir(), 'arc-control-bench-peers');

export const peerProgram = (name: string) => join(FOLDER, 'node_modules/.bin', name);
export const peerFile = (path: string) => join(FOLDER, 'node_modules', path);

/** Installs the peers outside the project, unless an earlier run has installed these very versions. */
export async function installPeers() {
  const marker = join(FOLDER, encodeURIComponent(PEER_PACKAGES.join()));
  if (existsSync(marker)) return;
  console.error(`Installing the peers into ${FOLDER}`);
  await mkdir(FOLDER, { recursive: true });
  const options = ['--prefix', FOLDER, '--save-exact', '--ignore-scripts', '--no-audit', '--no-fund'];
  await execa('npm', ['install', ...options, ...PEER_PACKAGES], { cwd: FOLDER });
  await writeFile(marker, '');
}
