// The clients that have a command of their own for adding a server.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { execa } from 'execa';
import { stripComments } from 'jsonc-parser';
import which from 'which';
import { ignore, ToolError } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { abbreviate, foldSpace, tryParseJson } from '../../core/text.ts';
import { type Config, ENTRY_NAME, type Entry } from './entry.ts';
import { openJsonConfig } from './json-config.ts';

const COMMAND_TIMEOUT_MS = 60_000;

export const isOnPath = (program: string) => which.sync(program, { nothrow: true }) !== null;

/** From the home folder, so that a project's own configuration plays no part. */
function attempt(program: string, args: string[]) {
  return execa(program, args, { cwd: homedir(), timeout: COMMAND_TIMEOUT_MS, stdin: 'ignore', reject: false });
}

/** Not execa's message, which repeats the arguments, and so any secret in the entry. */
function reasonOf({ stderr, timedOut, exitCode, code }: Awaited<ReturnType<typeof attempt>>): string {
  if (timedOut) return `it did not end within ${COMMAND_TIMEOUT_MS / 1000} s.`;
  // Codex warns of unrelated things first, and quotes the line of a mistake after it.
  const said = (stderr ?? '').replace(/^WARNING:.*/gm, '').replace(/^\s*\d*\s\|.*/gm, '');
  return abbreviate(foldSpace(said), 400) || `it ended with ${exitCode ?? code ?? 'a signal'}.`;
}

async function run(file: string, program: string, args: string[]): Promise<void> {
  const result = await attempt(program, args);
  if (result.failed) throw new ToolError('invalid_file', `${program} could not change ${file}: ${reasonOf(result)}`);
}

export async function openClaudeCode(file: string): Promise<Config> {
  const config = await openJsonConfig(file, 'mcpServers');
  if (!isOnPath('claude')) return config;
  // The command refuses a file that is empty or has comments.
  if (existsSync(file)) await parseJson(config.text, file);

  const claude = (verb: string, ...args: string[]) =>
    run(file, 'claude', ['mcp', verb, '--scope', 'user', ENTRY_NAME, ...args]);
  const add = (entry: Entry) => claude('add-json', JSON.stringify(entry));
  const remove = () => claude('remove');
  async function write(entry: Entry): Promise<void> {
    // It refuses a name that is taken.
    if (config.entry) await remove();
    await add(entry).catch(async (error: unknown) => {
      // The old entry is gone by now, so it is put back.
      if (config.entry) await config.write(config.entry).catch(ignore);
      throw error;
    });
  }
  return { ...config, write, remove };
}

/** Its command can only add, and is not known to keep comments. */
export async function openVsCode(file: string): Promise<Config> {
  const config = await openJsonConfig(file, 'servers');
  if (!isOnPath('code') || config.entry || stripComments(config.text) !== config.text) return config;
  const write = (entry: Entry) => run(file, 'code', ['--add-mcp', JSON.stringify({ name: ENTRY_NAME, ...entry })]);
  return { ...config, write };
}

/** Gives the entry with each option that is not at its default. */
async function readCodexEntry(file: string): Promise<Entry | undefined> {
  if (!existsSync(file)) return undefined;
  const result = await attempt('codex', ['mcp', 'get', ENTRY_NAME, '--json']);
  if (result.failed && result.stderr?.includes('No MCP server named')) return undefined;
  const server = tryParseJson(result.stdout) as (Entry & { transport?: Entry }) | undefined;
  if (!server?.transport) throw new ToolError('invalid_file', `codex could not read ${file}: ${reasonOf(result)}`);

  const { name, enabled, disabled_reason, transport, ...options } = server;
  const { type, env_vars, ...launch } = transport;
  const given = Object.entries({ ...options, ...launch }).filter(([, value]) => value !== null);
  if (enabled === false) given.push(['enabled', enabled]);
  if (Array.isArray(env_vars) && env_vars.length > 0) given.push(['env_vars', env_vars]);
  return Object.fromEntries(given);
}

export async function openCodex(file: string): Promise<Config> {
  if (!isOnPath('codex')) {
    throw new ToolError('not_found', `Only the codex command can change ${file}, and it is not on the PATH.`);
  }
  const entry = await readCodexEntry(file);
  return {
    file,
    entry,
    checkReplaceable() {
      const lost = Object.keys(entry ?? {}).filter((key) => !['command', 'args', 'env'].includes(key));
      if (lost.length === 0) return;
      const problem = `The entry in ${file} has ${lost.join(', ')}, which \`codex mcp add\` would drop.`;
      throw new ToolError('invalid_file', `${problem} Take those lines out, run setup again, and put them back.`);
    },
    write({ command, args, env }) {
      const variables = Object.entries(env ?? {}).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
      return run(file, 'codex', ['mcp', 'add', ENTRY_NAME, ...variables, '--', ...[command, args].flat().map(String)]);
    },
    remove: () => run(file, 'codex', ['mcp', 'remove', ENTRY_NAME]),
  };
}
