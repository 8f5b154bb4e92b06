import { dirname, resolve } from 'node:path';
import { readSettings } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import { type Impact, impactOf } from '../flows/openapi/impact.ts';
import { FileRoots } from '../session/file-roots.ts';
import { type Lines, printReport, type Report, section } from './report.ts';

function linesOf({ changes, flows, uncovered, note }: Impact): Lines {
  if (changes.length === 0) return ['No operation has changed.'];
  const changed = changes.map(
    ({ operation, change, places }) => `${operation}: ${change}${places ? ` at ${places.join(', ')}` : ''}`,
  );
  const affected = flows.map(({ name, operations }) => `${name}: ${operations.join(', ')}`);
  return [
    ...section(`${plural(changes.length, 'operation')} changed`, changed),
    ...section('Flows to run', affected),
    ...section('No flow covers', uncovered),
    note,
  ];
}

async function compare(oldPath: string, newPath: string): Promise<Report> {
  const settings = readSettings();
  // The person has named these two files, so what is beside them may be read too.
  const folders = [oldPath, newPath].map((path) => dirname(resolve(path)));
  const roots = new FileRoots({ ...settings, fileRoots: [...settings.fileRoots, ...folders] });
  const admit = async (path: string) => (path === oldPath || path === newPath ? resolve(path) : roots.admit(path));
  const result = await impactOf(oldPath, newPath, settings, admit);
  return { result, lines: linesOf(result) };
}

/** Exits 0 whatever has changed, or 2 for a file that cannot be used. */
export function impact(oldPath: string, newPath: string, flags: { json?: boolean }): Promise<number> {
  return printReport(() => compare(oldPath, newPath), flags.json);
}
