import { homedir, release } from 'node:os';
import escapeStringRegexp from 'escape-string-regexp';
import { PACKAGE } from '../../core/package.ts';
import { foldSpace } from '../../core/text.ts';
import type { Check } from './finding.ts';

/** The report is made to be pasted in public, and a home folder holds a name. */
function forPasting(text: string): string {
  const home = new RegExp(`(?<![\\w/])${escapeStringRegexp(homedir())}(?![\\w-])`, 'g');
  return foldSpace(text.replace(home, '~'));
}

export function makeReport(checks: Check[]) {
  return {
    ok: checks.every(({ status }) => status !== 'fail'),
    version: PACKAGE.version,
    system: `${process.platform} ${release()} ${process.arch}`,
    checks: checks.map(({ name, status, detail, fix }) => ({
      name,
      ok: status !== 'fail',
      status,
      detail: forPasting(detail),
      fix,
    })),
  };
}

export function formatReport({ version, system, checks }: ReturnType<typeof makeReport>): string {
  const width = Math.max(...checks.map(({ name }) => name.length)) + 2;
  const row = (status: string, name: string, text: string) => status.padEnd(9) + name.padEnd(width) + text;
  const rows = checks.flatMap(({ name, ok, status, detail, fix }) => [
    row(ok ? status : 'FAIL', name, detail),
    ...(fix ? [row('', '', `Fix: ${fix}`)] : []),
  ]);
  const failures = checks.filter(({ ok }) => !ok).length;
  const summary = failures === 0 ? 'Nothing failed.' : `${failures} of ${checks.length} checks failed.`;
  return [`${PACKAGE.name} ${version} on ${system}`, '', ...rows, '', summary].join('\n');
}
