import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { isOnPath, openClaudeCode, openCodex, openVsCode } from './commands.ts';
import type { Config, Entry } from './entry.ts';
import { openJsonConfig } from './json-config.ts';

export interface Client {
  /** As `--client` spells it. */
  name: string;
  title: string;
  file: string;
  /** What a new entry needs besides its command. */
  base?: Entry;
  isInstalled(file: string): boolean;
  open(file: string): Promise<Config>;
}

/** On Windows, browsers keep their data in another folder than this. */
function configFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support');
  if (process.platform === 'win32') return process.env.APPDATA || join(homedir(), 'AppData/Roaming');
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

const hasFolder = (file: string) => existsSync(dirname(file));
const openPlain = (file: string) => openJsonConfig(file, 'mcpServers');

const CLIENTS: Client[] = [
  {
    name: 'claude-code',
    title: 'Claude Code',
    file: resolve(homedir(), process.env.CLAUDE_CONFIG_DIR ?? '', '.claude.json'),
    base: { type: 'stdio' },
    isInstalled: (file) => isOnPath('claude') || existsSync(file),
    open: openClaudeCode,
  },
  {
    name: 'claude-desktop',
    title: 'Claude Desktop',
    file: join(configFolder(), 'Claude/claude_desktop_config.json'),
    isInstalled: hasFolder,
    open: openPlain,
  },
  {
    name: 'cursor',
    title: 'Cursor',
    file: join(homedir(), '.cursor/mcp.json'),
    isInstalled: hasFolder,
    open: openPlain,
  },
  {
    name: 'vscode',
    title: 'VS Code',
    file: join(configFolder(), 'Code/User/mcp.json'),
    base: { type: 'stdio' },
    isInstalled: (file) => isOnPath('code') || hasFolder(file),
    open: openVsCode,
  },
  {
    name: 'codex',
    title: 'Codex',
    file: resolve(homedir(), process.env.CODEX_HOME || '.codex', 'config.toml'),
    isInstalled: () => isOnPath('codex'),
    open: openCodex,
  },
];

const NAMES = CLIENTS.map(({ name }) => name).join(', ');

/** Each text is a name, or a comma list of names. */
export function clientsNamed(texts: string[]): Client[] {
  const names = texts.flatMap((text) => text.split(',')).map((name) => name.trim().toLowerCase());
  const unknown = names.find((name) => !CLIENTS.some((client) => client.name === name));
  if (unknown !== undefined) throw new ToolError('invalid_arguments', `--client: "${unknown}" is not one of ${NAMES}.`);
  return CLIENTS.filter(({ name }) => names.includes(name));
}

export function findInstalledClients(): Client[] {
  const found = CLIENTS.filter(({ file, isInstalled }) => isInstalled(file));
  if (found.length === 0) throw new ToolError('not_found', `No MCP client was found. Give --client one of ${NAMES}.`);
  return found;
}
