import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { tempFolder } from '../support/server.ts';

/** Installs a tool outside the checkout, and gives a function that runs one of its programs. */
export async function installTool(spec: string, program: string) {
  const cwd = tempFolder();
  writeFileSync(join(cwd, 'package.json'), '{}');
  await execa('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline', spec], { cwd });
  const options = { cwd, env: { HOME: cwd }, stdin: 'ignore', reject: false, all: true, timeout: 120_000 };
  return (...args: string[]) => execa(join(cwd, 'node_modules/.bin', program), args, options);
}
