import { homedir } from 'node:os';
import { ToolError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { DaemonOptions } from '../../mcp/http/daemon.ts';
import type { Address } from '../../mcp/http/hosts.ts';
import { givenSettings, lastingMainPath, lastingNodePath } from '../launch.ts';
import type { Job } from './manager.ts';

/** A service does not inherit the shell's environment, and needs these variables to find a browser and a display. */
const INHERITED = ['PATH', 'DISPLAY', 'WAYLAND_DISPLAY', 'XDG_CACHE_HOME'];

function environment(settings: Settings): Record<string, string> {
  const env: Record<string, string> = { ARC_MCP_STATE_DIR: settings.stateDir, ...givenSettings(settings) };
  for (const variable of INHERITED) {
    const value = process.env[variable];
    if (value) env[variable] = value;
  }
  return env;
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
