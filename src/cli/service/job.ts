import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import which from 'which';
import { ToolError } from '../../core/errors.ts';
import { SETTINGS, type Settings } from '../../core/settings.ts';
import type { DaemonOptions } from '../../mcp/http/daemon.ts';
import type { Address } from '../../mcp/http/hosts.ts';
import type { Job } from './manager.ts';

/** A service does not inherit the shell's environment, and needs these variables to find a browser and a display. */
const INHERITED = ['PATH', 'DISPLAY', 'WAYLAND_DISPLAY', 'XDG_CACHE_HOME'];

/** Prefers the parsed value, whose paths are absolute, because the service starts in another folder. */
function textOf(value: unknown, typed: string): string {
  const parts = [value].flat();
  return parts.every((part) => typeof part === 'string') ? parts.join(',') : typed;
}

/** Leaves the token out, because the service manager shows a service's environment to anyone who asks. */
function environment(settings: Settings): Record<string, string> {
  const env: Record<string, string> = { ARC_MCP_STATE_DIR: settings.stateDir };
  for (const [name, { variable }] of Object.entries(SETTINGS)) {
    const typed = process.env[variable]?.trim();
    if (typed && name !== 'token') env[variable] = textOf(settings[name as keyof Settings], typed);
  }
  for (const variable of INHERITED) {
    const value = process.env[variable];
    if (value) env[variable] = value;
  }
  return env;
}

/** fnm gives each shell a link of its own, which does not outlive the login. */
const isShortLived = (path: string) => path.includes('/fnm_multishells/');

/** `execPath` has its links resolved, so under Homebrew it names a version, which the next upgrade removes. */
function lastingNodePath(): string {
  const running = realpathSync(process.execPath);
  const onPath = (which.sync('node', { all: true, nothrow: true }) ?? []).map((path) => resolve(path));
  return onPath.find((path) => path !== running && !isShortLived(path) && realpathSync(path) === running) ?? running;
}

/** For the same reason, a link by which this program was started is kept as it is. */
function lastingMainPath(): string {
  const main = process.argv[1] ?? '';
  return isShortLived(main) ? realpathSync(main) : main;
}

export function describeJob({ host, port, idleTimeout }: DaemonOptions, settings: Settings): Job {
  const env = environment(settings);
  for (const [variable, value] of Object.entries(env)) {
    if (/\p{Cc}/u.test(value)) {
      throw new ToolError('invalid_arguments', `${variable} holds a line break or another control character.`);
    }
  }
  const options = [`--host=${host}`, `--port=${port}`, `--idle-timeout=${idleTimeout}`];
  return { command: [lastingNodePath(), lastingMainPath(), 'serve', '--http', ...options], env, folder: homedir() };
}

/** Reads the address back from either manager's file. */
export function addressIn(file: string): Address | undefined {
  const [, host] = /--host=([\w.:-]+)/.exec(file) ?? [];
  const [, port] = /--port=(\d+)/.exec(file) ?? [];
  return host && port ? { host, port: Number(port) } : undefined;
}
