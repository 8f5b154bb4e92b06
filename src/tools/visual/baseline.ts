import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { tolerate } from '../../core/errors.ts';
import { writeAtomically } from '../../core/files.ts';
import { readLimitedFile } from '../../flows/documents.ts';
import { decodePng, withMark } from './png.ts';

const MAX_BYTES = 50_000_000;

/** The picture that a page should match. */
export type Baseline = ReturnType<typeof decodePng> & { file: Buffer };

export async function readBaseline(path: string): Promise<Baseline | undefined> {
  const file = await readLimitedFile(path, MAX_BYTES).catch(tolerate('not_found'));
  return file && { ...decodePng(file, path), file };
}

/** It goes into a repository, so it is not private as the state folder's files are. */
export async function writeBaseline(path: string, file: Buffer, method: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeAtomically(path, withMark(file, method), 0o644);
}
