import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';

const SLOW_FOLDERS = /^(?:slow|faults|drivers|stand-in)\b/;

// Node 20's test runner takes no globs, so the files are listed here.
const wantsSlow = process.argv.includes('--slow');
const files = (await readdir('test', { recursive: true }))
  .filter((file) => file.endsWith('.test.ts') && SLOW_FOLDERS.test(file) === wantsSlow)
  .map((file) => join('test', file))
  .sort();

// More files at once would starve the tests that run against the driver's real deadlines.
const options = ['--import=tsx', '--test', '--test-concurrency=2', '--test-reporter=spec'];
const { exitCode } = await execa(process.execPath, [...options, ...files], { stdio: 'inherit', reject: false });
process.exitCode = exitCode ?? 1;
