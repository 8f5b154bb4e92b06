import { inspect } from 'node:util';
import { toFailure } from '../core/errors.ts';
import type { Masker } from './masker.ts';

let masker: Masker | undefined;

/** For a failure that leaves the process by another way than a tool's result. */
export function maskFailure(text: string): string {
  return masker?.mask(text) ?? text;
}

export function failureAsJson(error: unknown): string {
  const mask = (key: string, value: unknown) =>
    typeof value === 'string' && key !== 'code' ? maskFailure(value) : value;
  return JSON.stringify({ ok: false, ...toFailure(error) }, mask);
}

/** From now on, whatever we, a dependency or a crash writes to stderr is masked. */
export function maskStandardError(secrets: Masker): void {
  const isInstalled = masker !== undefined;
  masker = secrets;
  if (isInstalled) return;
  const write = process.stderr.write.bind(process.stderr) as (...args: unknown[]) => boolean;
  process.stderr.write = (chunk: string | Uint8Array, ...rest: unknown[]) =>
    write(maskFailure(Buffer.from(chunk).toString()), ...rest);
  // Node would print the error and its line of source straight to the file descriptor.
  process.on('uncaughtException', (error) => {
    process.stderr.write(`${inspect(error, { maxStringLength: null })}\n`);
    process.exit(1);
  });
}
