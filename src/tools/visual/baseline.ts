import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { tolerate } from '../../core/errors.ts';
import { writeAtomically } from '../../core/files.ts';
import { readLimitedFile } from '../../flows/documents.ts';
import { FileRoots } from '../../session/file-roots.ts';
import type { Host } from '../../session/host.ts';
import { decodePng, withMark } from './png.ts';

const MAX_BYTES = 50_000_000;

/** The picture that a page should match. */
export type Baseline = ReturnType<typeof decodePng> & { file: Buffer };

/** The flows folder is open to pictures even where it is no file root, as the default one is not. */
export function admitBaseline({ settings, fileRoots }: Host, name: string): Promise<string> {
  const path = resolve(settings.flowsDir, name);
  const flowsFolder = new FileRoots({ ...settings, fileRoots: [settings.flowsDir] });
  return flowsFolder.admit(path).catch(() => fileRoots.admit(path));
}

export async function readBaseline(path: string): Promise<Baseline | undefined> {
  const file = await readLimitedFile(path, MAX_BYTES).catch(tolerate('not_found'));
  return file && { ...decodePng(file, path), file };
}

/** It goes into a repository, so it is not private as the state folder's files are. */
export async function writeBaseline(path: string, file: Buffer, method: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeAtomically(path, withMark(file, method), 0o644);
}
