import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { ToolError } from '../../core/errors.ts';
import { lastingNodePath } from '../launch.ts';
import { type BrowserUse, browserUseOf } from './browser.ts';
import type { Client } from './clients.ts';
import { type Config, ENTRY_NAME, type Entry, type Env } from './entry.ts';

export interface Target {
  client: Client;
  config: Config;
}

/** Without `wanted`, the entry is removed. */
export interface Change extends Target {
  wanted?: Entry & { env: Env };
  browser?: BrowserUse;
}

export interface EntryOptions {
  main: string;
  /** The settings in the shell, without its browser. */
  given: Env;
  /** A browser that was only suggested goes into new entries alone. */
  browser: { env: Env; isChosen: boolean };
}

/** The entry's variables, with the one that a `--browser` among its arguments stands for. */
export function envOf({ args, env }: Entry): Env {
  const [, browser] = /(?:^| )--browser[= ](\w+)/.exec([args].flat().join(' ')) ?? [];
  return browser ? { ...env, ARC_MCP_BROWSER: browser } : { ...env };
}

function mergeEnv(old: Entry | undefined, { given, browser }: EntryOptions): Env {
  const env: Env = { ARC_MCP_REPLIES: 'brief', ...given, ...(old && envOf(old)) };
  if (old && !browser.isChosen) return env;
  if (env.ARC_MCP_BROWSER !== browser.env.ARC_MCP_BROWSER) delete env.ARC_MCP_APP;
  return Object.fromEntries(Object.entries({ ...env, ...browser.env }).filter(([, value]) => value !== undefined));
}

export const isNeeded = ({ config, wanted }: Change) => !isDeepStrictEqual(config.entry, wanted);

export async function planEntry({ client, config }: Target, options: EntryOptions): Promise<Change> {
  const { entry: old, file } = config;
  if (old?.url) {
    const remedy = `To replace it, first run setup --remove --client ${client.name}.`;
    throw new ToolError('invalid_file', `The entry in ${file} connects to a daemon. ${remedy}`);
  }
  const env = mergeEnv(old, options);
  const browser = await browserUseOf(env);
  if (browser.window === 'wanted') env.ARC_MCP_WINDOW ??= 'dedicated';
  if (browser.window === 'impossible' && env.ARC_MCP_WINDOW === 'dedicated') delete env.ARC_MCP_WINDOW;

  const wanted = { ...(old ?? client.base), command: lastingNodePath(), args: [options.main], env };
  const change = { client, config, wanted, browser };
  if (isNeeded(change)) config.checkReplaceable?.();
  return change;
}

/** Shows only what changes. The person's own values may be secrets. */
export function describeChange(change: Change): string {
  const { client, config, wanted } = change;
  const { entry: old, file } = config;
  if (!isNeeded(change)) return `${client.title}: ${file} ${old ? 'is up to date' : `has no ${ENTRY_NAME} entry`}.`;
  if (!wanted) return `${client.title}: remove ${ENTRY_NAME} from ${file}`;

  const before = old?.env ?? {};
  const set = Object.entries(wanted.env).filter(([name, value]) => !isDeepStrictEqual(before[name], value));
  const details = [
    [wanted.command, wanted.args].flat().join(' '),
    ...set.map(([name, value]) => `${name}=${value}`).sort(),
    ...Object.keys(before).flatMap((name) => (name in wanted.env ? [] : `without ${name}`)),
  ];
  const heading = old ? `update ${ENTRY_NAME} in` : `add ${ENTRY_NAME} to`;
  return [`${client.title}: ${heading} ${file}`, ...details].join('\n  ');
}

/** Owner-only, as such files hold tokens, and under a new name each time, so that the first is never lost. */
async function backUp(file: string): Promise<void> {
  const backup = `${file}.${new Date().toISOString().replace(/[-:.]/g, '')}.bak`;
  await writeFile(backup, await readFile(file), { mode: 0o600, flag: 'wx' });
  console.log(`Saved a backup as ${backup}`);
}

export async function applyChange({ client, config, wanted }: Change): Promise<void> {
  if (existsSync(config.file)) await backUp(config.file);
  await (wanted ? config.write(wanted) : config.remove());
  console.log(`${client.title} ${wanted ? 'is set up' : `no longer has ${ENTRY_NAME}`}. Restart it if it is running.`);
}
