import { homedir, tmpdir } from 'node:os';
import { join, parse, resolve } from 'node:path';
import { messageOf, ToolError } from './errors.ts';
import { parseOriginRule } from './origins.ts';
import { wholeNumberIn } from './text.ts';

const MAX_IDLE_MS = 3_600_000;
export const SECRET_PREFIX = 'ARC_MCP_SECRET_';

interface Setting<T> {
  variable: string;
  /** The default, in words. */
  fallback: string;
  meaning: string;
  read(text: string | undefined): T;
}

type Parser<T> = (text: string) => T;

function optional<T>(variable: string, parser: Parser<T>, meaning: string, fallback = 'unset'): Setting<T | undefined> {
  return { variable, fallback, meaning, read: (text) => (text === undefined ? undefined : parser(text)) };
}

function defaulted<T>(variable: string, parser: Parser<T>, fallback: string, meaning: string): Setting<T> {
  return { variable, fallback, meaning, read: (text) => parser(text ?? fallback) };
}

function oneOf<const T extends string>(...choices: T[]): Parser<T> {
  return (text) => {
    const choice = choices.find((candidate) => candidate === text.toLowerCase());
    if (!choice) throw new Error(`"${text}" is not one of ${choices.join(', ')}`);
    return choice;
  };
}

export function listOf<T>(parser: Parser<T>): Parser<T[]> {
  return (text) => {
    const entries = text.split(',').map((entry) => entry.trim());
    if (!entries.some(Boolean)) throw new Error('the list has no entries');
    return entries.filter(Boolean).map(parser);
  };
}

function flag(text: string): boolean {
  return ['1', 'true'].includes(oneOf('1', '0', 'true', 'false')(text));
}

/** Client configuration files are not read by a shell, so `~` arrives as it was typed. */
function path(text: string): string {
  return resolve(text.replace(/^~(?=$|\/)/, homedir()));
}

function program(text: string): string {
  return /[\\/]/.test(text) ? path(text) : text;
}

function address(text: string): string {
  const withScheme = text.includes('://') ? text : `http://${text}`;
  if (!/^(?:http|ws)s?:\/\//.test(withScheme) || !URL.canParse(withScheme) || /^\d+$/.test(text) || /\s/.test(text)) {
    throw new Error(`"${text}" is not an address such as http://127.0.0.1:9222`);
  }
  return withScheme;
}

function label(text: string): string {
  if (/[\\/\p{Cc}]|^\./u.test(text) || text.length > 60) {
    throw new Error('a label becomes a file name, so use up to 60 characters, with no slash and no dot at the start');
  }
  return text;
}

function appName(text: string): string {
  if (/[\\/\p{Cc}]/u.test(text) || text.length > 255) {
    throw new Error("give an app's name or bundle id, not a path, in up to 255 characters");
  }
  return text.replace(/^([^.]+)\.app$/, '$1');
}

function milliseconds(text: string): number {
  const number = wholeNumberIn(text, 0, MAX_IDLE_MS);
  if (number !== undefined) return number;
  throw new Error(`"${text}" is not a whole number of milliseconds from 0 to ${MAX_IDLE_MS}`);
}

const originRules = listOf(parseOriginRule);

/** Every setting, declared once: this table feeds `--help` and the docs. */
export const SETTINGS = {
  browser: defaulted(
    'ARC_MCP_BROWSER',
    oneOf('auto', 'arc', 'chrome', 'brave', 'edge', 'vivaldi', 'dia', 'safari', 'default', 'chromium'),
    'auto',
    'The browser to drive: your own arc, chrome, brave, edge, vivaldi, dia or safari, default for your default browser, ' +
      'or chromium for one that the server starts. auto is Arc on a Mac that has it, and otherwise Chromium',
  ),
  app: optional(
    'ARC_MCP_APP',
    appName,
    'Name or bundle id of another build of that browser, such as Google Chrome Canary',
  ),
  devtools: optional(
    'ARC_MCP_DEVTOOLS',
    flag,
    "1 connects through your browser's remote-debugging switch, and 0 does not",
    '0 on a Mac, 1 elsewhere',
  ),
  userDataDir: optional(
    'ARC_MCP_USER_DATA_DIR',
    path,
    "Your browser's data folder, where it writes DevToolsActivePort",
    "the browser's usual one",
  ),
  idleMs: defaulted(
    'ARC_MCP_IDLE_MS',
    milliseconds,
    '1500',
    'Milliseconds without a key or click of yours before the server may change what a window shows; 0 never waits',
  ),
  safariByPosition: defaulted(
    'ARC_MCP_SAFARI_BY_POSITION',
    flag,
    '1',
    '1 closes or navigates a Safari tab by its position when no script can do it; 0 leaves such a tab as it is',
  ),
  label: defaulted(
    'ARC_MCP_LABEL',
    label,
    'default',
    'Name of this agent, under which the server records the tabs that it opened',
  ),
  space: defaulted('ARC_MCP_SPACE', String, 'Agent', 'Space for new tabs in Arc or Dia, if it exists'),
  stateDir: optional(
    'ARC_MCP_STATE_DIR',
    path,
    'Folder for state, runs and downloads, which only you can read',
    "the platform's state folder",
  ),
  window: defaulted(
    'ARC_MCP_WINDOW',
    oneOf('shared', 'dedicated'),
    'shared',
    "shared opens the agents' tabs among yours; dedicated keeps them in one window of their own",
  ),
  osascript: defaulted('ARC_MCP_OSASCRIPT', program, '/usr/bin/osascript', 'The program that sends Apple Events'),
  chromium: optional(
    'ARC_MCP_CHROMIUM',
    program,
    'The Chrome, Chromium, Edge or Brave executable that the server starts',
    'the first one found',
  ),
  headless: optional(
    'ARC_MCP_HEADLESS',
    flag,
    '1 starts Chromium without a window, and 0 with one',
    '1 if there is no display',
  ),
  profile: optional('ARC_MCP_PROFILE', path, 'Chromium profile folder to keep sign-ins in', 'a temporary profile'),
  cdpUrl: optional(
    'ARC_MCP_CDP_URL',
    address,
    'Address of a debugging port. The server attaches to the Chromium there, or uses it beside Apple Events',
  ),
  toolsets: defaulted(
    'ARC_MCP_TOOLSETS',
    listOf(oneOf('browser', 'testing', 'devtools')),
    'browser',
    'The toolsets to offer, separated by commas: browser, testing, devtools',
  ),
  replies: defaulted(
    'ARC_MCP_REPLIES',
    oneOf('full', 'brief'),
    'full',
    'brief leaves out of each reply what the agent knows already',
  ),
  fileRoots: optional(
    'ARC_MCP_FILE_ROOTS',
    listOf(path),
    'The folders that uploads, saved files and file: URLs must stay in, separated by commas',
    'working, flows, temp and Downloads folders, and /tmp',
  ),
  readOnly: defaulted('ARC_MCP_READ_ONLY', flag, '0', '1 lists and runs only read-only tools'),
  allowedOrigins: optional(
    'ARC_MCP_ALLOWED_ORIGINS',
    originRules,
    'The only sites that may be used, separated by commas. Each is a host, *.host, host:port or origin',
  ),
  blockedOrigins: optional(
    'ARC_MCP_BLOCKED_ORIGINS',
    originRules,
    'Sites to refuse even if they are allowed, separated by commas. Each is a host, *.host, host:port or origin',
  ),
  secretsFile: optional(
    'ARC_MCP_SECRETS',
    path,
    `A dotenv file of values that an agent can enter as {{secret:NAME}} without seeing them. ${SECRET_PREFIX}<NAME> sets one too`,
  ),
  allowScripts: defaulted(
    'ARC_MCP_ALLOW_SCRIPTS',
    flag,
    '0',
    '1 keeps execute_javascript when origin rules or secrets are set',
  ),
  auditLog: optional(
    'ARC_MCP_AUDIT_LOG',
    path,
    'File that gets one line of JSON for each call that changes something or is refused',
  ),
  token: optional('ARC_MCP_TOKEN', String, 'Bearer token of the HTTP daemon', 'made and kept in the state folder'),
  oauthIssuer: optional('ARC_MCP_OAUTH_ISSUER', address, 'OAuth issuer whose tokens the HTTP daemon accepts'),
  publicUrl: optional(
    'ARC_MCP_PUBLIC_URL',
    address,
    'Address that clients reach the HTTP daemon at, and the audience of its tokens',
  ),
  flowsDir: optional(
    'ARC_MCP_FLOWS_DIR',
    path,
    'Folder of saved flows; point it into a repository to version them',
    'flows in the state folder',
  ),
};

type Declared = { [Name in keyof typeof SETTINGS]: ReturnType<(typeof SETTINGS)[Name]['read']> };
export type Settings = Declared & {
  stateDir: string;
  headless: boolean;
  /** This is a Mac, or `ARC_MCP_OSASCRIPT` names a program that stands in for one. */
  hasAppleEvents: boolean;
  devtools: boolean;
  fileRoots: string[];
  flowsDir: string;
  /** The values of the variables that begin with `SECRET_PREFIX`, by the rest of their names. */
  secretVariables: Record<string, string>;
  /** Set by a command that opens tabs only for flows. */
  runsOnlyFlows?: boolean;
};

function platformStateDir(env: NodeJS.ProcessEnv): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support/arc-control-mcp');
  return join(env.XDG_STATE_HOME || env.LOCALAPPDATA || join(homedir(), '.local/state'), 'arc-control-mcp');
}

/** `flowFolders` hold the files that flows upload. */
function defaultFileRoots(flowFolders: string[]): string[] {
  const isTooWide = (folder: string) => folder === parse(folder).root || folder === homedir();
  const chosen = [process.cwd(), ...flowFolders].filter((folder) => !isTooWide(folder));
  // On macOS the temp folder is under /var/folders, while people and agents write to /tmp.
  const temporary = process.platform === 'win32' ? [tmpdir()] : [tmpdir(), '/tmp'];
  return [...new Set([...chosen, ...temporary, join(homedir(), 'Downloads')])];
}

/** A value is taken as it is, spaces included. */
function secretVariablesIn(env: NodeJS.ProcessEnv): Record<string, string> {
  const given = Object.entries(env).flatMap(([name, value]) =>
    name.startsWith(SECRET_PREFIX) && value ? [[name.slice(SECRET_PREFIX.length), value] as const] : [],
  );
  return Object.fromEntries(given);
}

function readOne({ variable, read }: Setting<unknown>, env: NodeJS.ProcessEnv): unknown {
  try {
    return read(env[variable]?.trim() || undefined);
  } catch (error) {
    throw new ToolError('invalid_arguments', `${variable}: ${messageOf(error)}.`);
  }
}

/** `flowFolders` are those of the flow files that a command was given. */
export function readSettings(env: NodeJS.ProcessEnv = process.env, flowFolders: string[] = []): Settings {
  const entries = Object.entries(SETTINGS).map(([name, setting]) => [name, readOne(setting, env)]);
  const declared = Object.fromEntries(entries) as Declared;
  const stateDir = declared.stateDir ?? platformStateDir(env);
  const hasDisplay = process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
  const hasAppleEvents = process.platform === 'darwin' || Boolean(env[SETTINGS.osascript.variable]?.trim());
  return {
    ...declared,
    stateDir,
    hasAppleEvents,
    devtools: declared.devtools ?? !hasAppleEvents,
    headless: declared.headless ?? !hasDisplay,
    fileRoots: declared.fileRoots ?? defaultFileRoots([...flowFolders, declared.flowsDir ?? []].flat()),
    secretVariables: secretVariablesIn(env),
    flowsDir: declared.flowsDir ?? join(stateDir, 'flows'),
  };
}
