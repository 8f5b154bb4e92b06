// What another program needs to start this one later: a service manager, or an MCP client.
import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import which from 'which';
import { SETTINGS, type Settings } from '../core/settings.ts';

/** Prefers the parsed value, whose paths are absolute, because the server will start in another folder. */
function textOf(value: unknown, typed: string): string {
  const parts = [value].flat();
  return parts.every((part) => typeof part === 'string') ? parts.join(',') : typed;
}

/** The settings in this shell. The token is left out, because others can often read where these are kept. */
export function givenSettings(settings: Settings): Record<string, string> {
  const env: Record<string, string> = {};
  for (const [name, { variable }] of Object.entries(SETTINGS)) {
    const typed = process.env[variable]?.trim();
    if (typed && name !== 'token') env[variable] = textOf(settings[name as keyof Settings], typed);
  }
  return env;
}

/** fnm gives each shell a link of its own, which does not outlive the login. */
const isShortLived = (path: string) => path.includes('/fnm_multishells/');

/** `execPath` has its links resolved, so under Homebrew it names a version, which the next upgrade removes. */
export function lastingNodePath(): string {
  const running = realpathSync(process.execPath);
  const onPath = (which.sync('node', { all: true, nothrow: true }) ?? []).map((path) => resolve(path));
  return onPath.find((path) => path !== running && !isShortLived(path) && realpathSync(path) === running) ?? running;
}

/** For the same reason, a link by which this program was started is kept as it is. */
export function lastingMainPath(): string {
  const main = process.argv[1] ?? '';
  return isShortLived(main) ? realpathSync(main) : main;
}
