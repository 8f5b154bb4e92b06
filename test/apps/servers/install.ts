import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { execa } from 'execa';
import which from 'which';

const CACHE = envPaths('arc-control-mcp-apps', { suffix: '' }).cache;

/** Gives the folder that holds this version. An installation that was cut short is begun again. */
async function installOnce(name: string, version: string, install: (folder: string) => Promise<unknown>) {
  const folder = join(CACHE, `${name}-${version}`);
  const receipt = join(folder, '.installed');
  if (existsSync(receipt)) return folder;
  await rm(folder, { recursive: true, force: true });
  await mkdir(CACHE, { recursive: true });
  await install(folder);
  await writeFile(receipt, '');
  return folder;
}

export function installFromCondaForge(name: string, version: string) {
  return installOnce(name, version, async (folder) => {
    if (!(await which('micromamba', { nothrow: true }))) {
      throw new Error(`${name} ${version} is installed with micromamba, which is not on the PATH. Install micromamba.`);
    }
    const channel = ['--override-channels', '-c', 'conda-forge'];
    await execa('micromamba', ['create', '--quiet', '--yes', '--prefix', folder, ...channel, `${name}=${version}`]);
  });
}

export function installFromNpm(name: string, version: string) {
  const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--save-exact'];
  return installOnce(name, version, (folder) =>
    execa('npm', ['install', '--prefix', folder, ...options, `${name}@${version}`]),
  );
}
