import { execa } from 'execa';
import { ToolError } from '../../core/errors.ts';

const COMMAND_TIMEOUT_MS = 30_000;

/** What a service manager is asked to run. */
export interface Job {
  command: string[];
  env: Record<string, string>;
  folder: string;
}

export interface ServiceManager {
  /** The file that declares the service. */
  path: string;
  /** Tells a person where to find the daemon's log. */
  log: string;
  render(job: Job): string;
  /** Reads the job's command back from what `render` gave. */
  commandIn(file: string): string[];
  /** Starts the service from the current file, replacing any running instance. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** Called after the file has been removed. */
  afterUninstall?(): Promise<void>;
  pid(): Promise<number | undefined>;
}

/** Returns the result whatever the exit code is. Throws only if the program is not installed. */
export async function runCommand(program: string, args: string[]) {
  const result = await execa(program, args, { reject: false, stdin: 'ignore', timeout: COMMAND_TIMEOUT_MS });
  if (result.code !== 'ENOENT') return result;
  const remedy = 'Run `arc-control-mcp serve --http` under a supervisor of your own.';
  throw new ToolError('unsupported', `${program} was not found. ${remedy}`);
}

export async function runOrThrow(program: string, args: string[]): Promise<void> {
  const { failed, command, stderr, shortMessage } = await runCommand(program, args);
  if (failed) throw new ToolError('blocked', `\`${command}\` failed: ${stderr || shortMessage}`);
}
