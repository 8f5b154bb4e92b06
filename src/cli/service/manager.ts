import { execa } from 'execa';
import { ToolError } from '../../core/errors.ts';

const COMMAND_MS = 30_000;

/** What a service manager is asked to run. */
export interface Job {
  command: string[];
  env: Record<string, string>;
  folder: string;
}

export interface Manager {
  /** The file that declares the service. */
  path: string;
  /** Where the daemon's messages go, in words. */
  log: string;
  render(job: Job): string;
  /** Starts it from the file as it is now, in place of any that runs. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** Called once the file has gone. */
  forget?(): Promise<void>;
  pid(): Promise<number | undefined>;
}

/** Gives the outcome, whatever it is, of a program that could be started. */
export async function ask(program: string, args: string[]) {
  const result = await execa(program, args, { reject: false, stdin: 'ignore', timeout: COMMAND_MS });
  if (result.code !== 'ENOENT') return result;
  const remedy = 'Run `arc-control-mcp serve --http` under a supervisor of your own.';
  throw new ToolError('unsupported', `${program} was not found. ${remedy}`);
}

export async function order(program: string, args: string[]): Promise<void> {
  const { failed, command, stderr, shortMessage } = await ask(program, args);
  if (failed) throw new ToolError('blocked', `\`${command}\` failed: ${stderr || shortMessage}`);
}
