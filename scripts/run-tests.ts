import { readdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { execa } from 'execa';

/** The folders of test/ that each tier runs. */
const TIERS: Record<string, string[]> = {
  quick: ['quick', 'surface'],
  browser: ['browser'],
  slow: ['slow'],
};

const isIn = (folders: string[], file: string) => folders.some((folder) => file.startsWith(folder + sep));

async function filesOf(tier: string): Promise<string[]> {
  const folders = TIERS[tier];
  if (!folders) throw new Error(`Name a tier: ${Object.keys(TIERS).join(', ')}.`);
  const files = (await readdir('test', { recursive: true })).filter((file) => /\.test\.\w+$/.test(file));
  const everyFolder = Object.values(TIERS).flat();
  const stray = files.find((file) => !isIn(everyFolder, file));
  if (stray) throw new Error(`No tier runs test/${stray}. Move it into one of: ${everyFolder.join(', ')}.`);
  return files.filter((file) => isIn(folders, file)).map((file) => join('test', file));
}

const files = await filesOf(process.argv[2] ?? '');
const options = ['--import=tsx', '--test', '--test-concurrency=2', '--test-reporter=spec'];
const { exitCode } = await execa(process.execPath, [...options, ...files], { stdio: 'inherit', reject: false });
process.exitCode = exitCode ?? 1;
