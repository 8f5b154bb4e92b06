import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(?:licen[cs]e|copying|notice|copyrightnotice)/i;

function bundledFolders(builds: Metafile[]): string[] {
  const inputs = builds.flatMap(({ outputs }) => Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)));
  return [...new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path) ?? []))];
}

async function noticeOf(folder: string): Promise<string> {
  const { name, version, license } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const files = (await readdir(folder)).filter((file) => LICENCE_FILE.test(file)).sort();
  if (files.length === 0) throw new Error(`${name} has no licence file to ship, so it cannot be bundled.`);
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
  return [`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join('\n\n');
}

/** The licence of every package whose code is in one of the builds. */
export async function noticesFor(builds: Metafile[]): Promise<string> {
  const notices = await Promise.all(bundledFolders(builds).map(noticeOf));
  const sections = ['The files in this folder include code from the packages below.', ...notices.sort()];
  return `${sections.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
