import { realpath, rm } from 'node:fs/promises';
import { sep } from 'node:path';
import { messageOf, ToolError } from '../core/errors.ts';
import { readSettings, type Settings } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import { bytesOf, DAY_MS, HOUR_MS, type Leftover } from './prune/entries.ts';
import { stateLeftovers } from './prune/state.ts';
import { temporaryLeftovers } from './prune/temporary.ts';
import { printReport, type Report, section } from './report.ts';

const UNIT_MS: Record<string, number> = { m: HOUR_MS / 60, h: HOUR_MS, d: DAY_MS };

type PruneFlags = { olderThan: string; dryRun?: boolean; json?: boolean };

function ageFrom(text: string): number {
  const [, count, unit = ''] = /^(\d+)\s*([mhd])$/.exec(text === '0' ? '0d' : text.trim()) ?? [];
  const unitMs = UNIT_MS[unit];
  if (unitMs) return Number(count) * unitMs;
  throw new ToolError('invalid_arguments', `--older-than: "${text}" is not an age such as 30m, 12h, 7d or 0.`);
}

const sizeOf = (bytes: number) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** Leaves out whatever a setting names, and any folder that holds such a thing. */
async function findLeftovers(settings: Settings, ageMs: number): Promise<Leftover[]> {
  const { stateDir, flowsDir, profile, userDataDir, secretsFile, auditLog } = settings;
  const named = [stateDir, flowsDir, profile, userDataDir, secretsFile, auditLog].filter((path) => path !== undefined);
  const kept = await Promise.all(named.map((path) => realpath(path).catch(() => path)));
  const found = [...(await stateLeftovers(settings, ageMs)), ...(await temporaryLeftovers(ageMs))];
  return found.filter(({ path }) => !kept.some((each) => (each + sep).startsWith(path + sep)));
}

async function removeLeftover({ path, remove }: Leftover): Promise<boolean> {
  if (remove) return remove();
  await rm(path, { recursive: true, force: true, maxRetries: 3 });
  return true;
}

async function perform({ olderThan, dryRun = false }: PruneFlags): Promise<Report> {
  const settings = readSettings();
  const ageMs = ageFrom(olderThan);
  if (settings.readOnly && !dryRun) {
    throw new ToolError(
      'blocked',
      'Nothing was removed, because ARC_MCP_READ_ONLY is set. Unset it, or give --dry-run to list the files.',
    );
  }
  const items: { kind: string; path: string; bytes: number }[] = [];
  const failed: { path: string; error: string }[] = [];
  for (const leftover of await findLeftovers(settings, ageMs)) {
    const { kind, path } = leftover;
    try {
      const bytes = await bytesOf(path);
      if (dryRun || (await removeLeftover(leftover))) items.push({ kind, path, bytes });
    } catch (error) {
      failed.push({ path, error: messageOf(error) });
    }
  }
  const bytes = items.reduce((sum, item) => sum + item.bytes, 0);
  const problems = failed.map(({ path, error }) => `${path}: ${error}`);
  const lines = [
    ...items.map((item) => `${item.kind.padEnd(12)} ${sizeOf(item.bytes).padStart(9)}  ${item.path}`),
    ...section('Could not be removed', problems),
    `${dryRun ? 'Would remove' : 'Removed'} ${plural(items.length, 'item')}, ${sizeOf(bytes)}.`,
  ];
  return { result: { dryRun, items, bytes, failed }, lines, isNegative: failed.length > 0 };
}

export const prune = (flags: PruneFlags) => printReport(() => perform(flags), flags.json);
