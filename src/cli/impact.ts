import { dirname, resolve } from 'node:path';
import { toFailure } from '../core/errors.ts';
import { readSettings } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import { type Impact, impactOf } from '../flows/openapi/impact.ts';
import { printable } from '../flows/reports/markup.ts';
import { failureAsJson } from '../privacy/output.ts';
import { FileRoots } from '../session/file-roots.ts';

function linesOf({ changes, flows, uncovered, note }: Impact): string[] {
  if (changes.length === 0) return ['No operation has changed.'];
  const section = (heading: string, items: string[]) =>
    items.length > 0 ? [heading, ...items.map((item) => `  ${item}`)] : [];
  const changed = changes.map(
    ({ operation, change, places }) => `${operation}: ${change}${places ? ` at ${places.join(', ')}` : ''}`,
  );
  return [
    ...section(`${plural(changes.length, 'operation')} changed:`, changed),
    ...section(
      'Flows to run:',
      flows.map(({ name, operations }) => `${name}: ${operations.join(', ')}`),
    ),
    ...section('No flow covers:', uncovered),
    ...(note ? [note] : []),
  ];
}

/** Exits 0 whatever has changed, or 2 for a file that cannot be used. */
export async function impact(oldPath: string, newPath: string, flags: { json?: boolean }): Promise<number> {
  try {
    const settings = readSettings();
    // The person has named these two files, so what is beside them may be read too.
    const folders = [oldPath, newPath].map((path) => dirname(resolve(path)));
    const roots = new FileRoots({ ...settings, fileRoots: [...settings.fileRoots, ...folders] });
    const admit = async (path: string) => (path === oldPath || path === newPath ? resolve(path) : roots.admit(path));
    const result = await impactOf(oldPath, newPath, settings, admit);
    console.log(flags.json ? JSON.stringify({ ok: true, ...result }) : linesOf(result).map(printable).join('\n'));
    return 0;
  } catch (error) {
    if (flags.json) console.log(failureAsJson(error));
    console.error(printable(toFailure(error).error));
    return 2;
  }
}
