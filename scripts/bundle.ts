import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packExtension } from '@anthropic-ai/mcpb';
import { execa } from 'execa';
import PACKAGE from '../package.json' with { type: 'json' };
import { MANIFEST } from './bundle-manifest.ts';
import { BUNDLED } from './bundled-packages.ts';

const { name, version, type, license } = PACKAGE;
const outputPath = `${name}-${version}.mcpb`;
const dependencies = Object.fromEntries(Object.entries(PACKAGE.dependencies).filter(([key]) => !BUNDLED.includes(key)));

/** Sources, types and another runtime's addons, which Node never loads. */
const IGNORED = ['*.ts', '*.cts', '*.mts', '*.bare', 'node_modules/devtools-protocol/json'];

const folder = await mkdtemp(join(tmpdir(), 'arc-bundle-'));
try {
  for (const path of ['dist', 'LICENSE', 'package-lock.json']) await cp(path, join(folder, path), { recursive: true });
  await writeFile(join(folder, 'package.json'), JSON.stringify({ name, version, type, license, dependencies }));
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(MANIFEST, null, 2));
  await writeFile(join(folder, '.mcpbignore'), IGNORED.join('\n'));
  // The lock file gives the versions. Optional packages stay, since Markdown needs one of them.
  const flags = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  await execa('npm', ['install', '--prefix', folder, ...flags], { cwd: folder });
  if (!(await packExtension({ extensionPath: folder, outputPath, silent: true }))) {
    throw new Error(`${outputPath} could not be packed.`);
  }
  console.log(`Wrote ${outputPath}. Open it with Claude Desktop to install it.`);
} finally {
  await rm(folder, { recursive: true, force: true });
}
