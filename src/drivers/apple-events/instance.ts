import { createHash, randomUUID } from 'node:crypto';
import { ToolError } from '../../core/errors.ts';
import type { Dialect } from './dialect.ts';
import type { Instance } from './jxa/protocol.ts';

const PS_MS = 3_000;
const PS_LINE = /^\s*(\d+)\s+(\w{3} \w{3} [ \d]\d [\d:]{8} \d{4})\s+(.*)$/gm;

interface AppProcess {
  pid: number;
  started: string;
  command: string;
}

/** Every server works out the same key for one process, so an id that one gave out is good in another. */
export function instanceKey(browser: string, pid: number, started: string): string {
  return `${browser}-${createHash('sha256').update(`${pid} ${started}`).digest('hex').slice(0, 6)}`;
}

/** Oldest first. It gives none where `ps` may not run, as in a sandbox. */
async function processesOf(appName: string): Promise<AppProcess[]> {
  const { execa } = await import('execa');
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, reject: false, timeout: PS_MS };
  const { stdout = '' } = await execa('ps', ['-axww', '-o', 'pid=,lstart=,command='], options);
  const isTheApp = (command: string) => {
    // Neither a helper, which is an app inside the app, nor a command that only mentions the app.
    const [, bundle = '', program = ''] =
      /^((?:(?! [-/]).)*?)\.app\/Contents\/MacOS\/(.*?)(?: -|$)/.exec(command) ?? [];
    return [bundle.split('/').at(-1), program].some((name) => name?.toLowerCase() === appName.toLowerCase());
  };
  return [...stdout.matchAll(PS_LINE)]
    .map(([, pid, started = '', command = '']) => ({ pid: Number(pid), started, command }))
    .filter(({ command }) => isTheApp(command))
    .sort((one, other) => Date.parse(one.started) - Date.parse(other.started) || one.pid - other.pid);
}

export function otherCopy({ appName }: Dialect, pid?: number): ToolError {
  const copy = `A copy of ${appName} that is not the person's${pid ? ` (process ${pid})` : ''}`;
  return new ToolError(
    'browser_unavailable',
    `${copy} is running, such as a headless one that a tool started, and Apple Events might reach it. Nothing was ` +
      'done. Ask the person to end it, then try again. If they start their own with --user-data-dir, set ' +
      'ARC_MCP_USER_DATA_DIR to that folder.',
  );
}

/** Finds the process that Apple Events reach, for a browser whose ids last only as long as that process. */
export class InstanceFinder {
  /** The worker checks it before each request, and refuses one that lacks it. */
  current?: Instance;
  #search?: Promise<void>;
  /** Stands in for the start time where no process can be found. */
  #unknownStart = randomUUID();

  constructor(
    private readonly dialect: Dialect,
    private readonly userDataDir?: string,
  ) {}

  /** Calls that arrive together share one search. */
  find(): Promise<void> {
    this.#search ??= this.#find().finally(() => {
      this.#search = undefined;
    });
    return this.#search;
  }

  noteQuit(): void {
    this.current = undefined;
    this.#unknownStart = randomUUID();
  }

  async #find(): Promise<void> {
    const { name, appName, bundleId } = this.dialect;
    const [oldest] = await processesOf(appName);
    // Events reach the person's copy by one account and the oldest by another, so both must be the same.
    if (oldest && !this.#isPersons(oldest)) throw otherCopy(this.dialect, oldest.pid);
    const key = instanceKey(name, oldest?.pid ?? 0, oldest?.started ?? this.#unknownStart);
    this.current = { key, pid: oldest?.pid, bundleId };
  }

  #isPersons({ command }: AppProcess): boolean {
    if (/ --headless\b/.test(command)) return false;
    const [, folder] = / --user-data-dir[= ](.*?)\/?(?: -|$)/.exec(command) ?? [];
    return folder === undefined || folder === this.userDataDir;
  }
}
