import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { execa } from 'execa';
import which from 'which';
import { compileTests } from './compile-tests.ts';

/** The folders that each tier runs. */
const TIERS: Record<string, string[]> = {
  quick: ['test/quick/', 'test/surface/'],
  browser: ['test/browser/'],
  slow: ['test/slow/'],
  apps: ['test/apps/'],
};

/** These take longest, so they start first, and no core is left idle while one of them ends the run. */
const LONG_FILES = /manual|scale|stuck|package|bugs-replay|export|running|drivers\/|surface/;

/** Most files spend part of their time waiting, and one more than there are cores fills those gaps. */
const FILES_AT_ONCE = availableParallelism() + 1;

/** A file that hangs, as one can whose set-up has failed, then fails instead of holding up the run for ever. */
const MAX_FILE_MS = 900_000;

/** Compiled tests find their packages from here. */
const CACHE = 'node_modules/.cache';

const isIn = (folders: string[], file: string) => folders.some((folder) => file.startsWith(folder));

async function filesOf(tier: string): Promise<string[]> {
  const folders = TIERS[tier];
  if (!folders) throw new Error(`Name a tier: ${Object.keys(TIERS).join(', ')}.`);
  const paths = (await readdir('test', { recursive: true })).map((path) => `test/${path}`);
  const files = paths.filter((path) => /\.test\.\w+$/.test(path)).sort();

  const everyFolder = Object.values(TIERS).flat();
  const stray = files.find((file) => !isIn(everyFolder, file));
  if (stray) throw new Error(`No tier runs ${stray}. Move it into one of ${everyFolder.join(', ')}.`);
  return files.filter((file) => isIn(folders, file));
}

const tier = process.argv[2] ?? '';
const files = await filesOf(tier);
const longFirst = [...files.filter((file) => LONG_FILES.test(file)), ...files.filter((file) => !LONG_FILES.test(file))];

// The quick tier does the main job in the browser that users have. See test/support/headless-shell.ts for the others.
const headlessShell = tier === 'quick' ? null : await which('chromium-headless-shell', { nothrow: true });
// Extra certificates add a fifth of a second to every start of Node, and only two tiers need a registry.
const certificates = ['slow', 'apps'].includes(tier) ? process.env.NODE_EXTRA_CA_CERTS : undefined;
const env = { TEST_HEADLESS_SHELL: headlessShell ?? undefined, NODE_EXTRA_CA_CERTS: certificates };

await mkdir(CACHE, { recursive: true });
const folder = await mkdtemp(`${CACHE}/tests-`);
try {
  const compiled = await compileTests(longFirst, folder);
  const options = [
    '--enable-source-maps',
    '--test',
    // One real application and its browser are enough to fill two cores.
    `--test-concurrency=${tier === 'apps' ? 1 : FILES_AT_ONCE}`,
    `--test-timeout=${MAX_FILE_MS}`,
    '--test-reporter=spec',
  ];
  const { exitCode } = await execa(process.execPath, [...options, ...compiled], {
    env,
    stdio: 'inherit',
    reject: false,
  });
  process.exitCode = exitCode ?? 1;
} finally {
  await rm(folder, { recursive: true });
}
