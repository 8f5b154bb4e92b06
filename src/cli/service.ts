import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { Deadline } from '../core/deadline.ts';
import { messageOf, ToolError } from '../core/errors.ts';
import { readTextIfPresent, writeAtomically } from '../core/files.ts';
import { readSettings, type Settings } from '../core/settings.ts';
import { checkAuthentication, describeAuthentication } from '../mcp/http/authenticator.ts';
import type { DaemonOptions } from '../mcp/http/daemon.ts';
import { type Address, localOrigin } from '../mcp/http/hosts.ts';
import { saveToken, tokenPath } from '../mcp/http/token.ts';
import { Host } from '../session/host.ts';
import { addressIn, describeJob } from './service/job.ts';
import { launchd } from './service/launchd.ts';
import type { ServiceManager } from './service/manager.ts';
import { systemd } from './service/systemd.ts';

const START_TIMEOUT_MS = 15_000;
const HEALTH_TIMEOUT_MS = 2_000;

function findManager(): ServiceManager {
  if (process.platform === 'darwin') return launchd();
  if (process.platform === 'linux') return systemd();
  throw new ToolError('unsupported', 'A service needs launchd or systemd. Run `arc-control-mcp serve --http` instead.');
}

/** The process id of the daemon that answers at the address, which may be one that was started by hand. */
async function answeringPid(address: Address): Promise<number | undefined> {
  try {
    const response = await fetch(`${localOrigin(address)}/health`, { signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS) });
    return (await response.json()).pid;
  } catch {
    return undefined;
  }
}

async function findProblem(manager: ServiceManager, address: Address) {
  const answering = await answeringPid(address);
  const pid = await manager.pid();
  if (answering === undefined) return { text: pid ? `does not answer at ${localOrigin(address)}` : 'is not running' };
  if (answering === pid) return undefined;
  return { text: `cannot listen on port ${address.port}, which process ${answering} holds`, isFinal: true };
}

async function writeFiles(manager: ServiceManager, file: string, settings: Settings): Promise<void> {
  try {
    if (settings.token !== undefined) await saveToken(tokenPath(settings), settings.token);
    await writeAtomically(manager.path, file);
  } catch (error) {
    throw new ToolError('invalid_file', `The service could not be installed: ${messageOf(error)}.`);
  }
}

export async function install(options: DaemonOptions & { print?: boolean }): Promise<void> {
  const manager = findManager();
  const settings = readSettings();
  checkAuthentication(settings);
  const job = describeJob(options, settings);
  const file = manager.render(job);
  if (options.print) {
    process.stdout.write(file);
    return;
  }

  // A trial start reports bad settings here, where the user sees them, and not in the daemon's log.
  await (await Host.start(settings)).close();
  const wasInstalled = (await readTextIfPresent(manager.path)) !== undefined;
  await writeFiles(manager, file, settings);
  await manager.start().catch(async (error: unknown) => {
    if (!wasInstalled) await rm(manager.path);
    throw error;
  });
  console.log(`Installed ${manager.path}.`);
  if (job.command.some((word) => word.includes('/_npx/'))) {
    console.log(
      "It runs from npx's cache, which npm may clear. Install the package with npm install -g, then run this again.",
    );
  }
  await new Deadline(START_TIMEOUT_MS).until(async () => {
    const problem = await findProblem(manager, options);
    return !problem || problem.isFinal;
  });
  await status();
  if (!process.exitCode) console.log(`Clients send ${describeAuthentication({ ...settings, token: undefined })}.`);
}

export async function uninstall(): Promise<void> {
  const manager = findManager();
  if ((await readTextIfPresent(manager.path)) === undefined) {
    console.log('The service is not installed.');
    return;
  }
  await manager.stop();
  await rm(manager.path);
  await manager.afterUninstall?.();
  console.log(`Stopped the service and removed ${manager.path}. The state folder, with its token, is kept.`);
}

export async function status(): Promise<void> {
  const manager = findManager();
  const file = await readTextIfPresent(manager.path);
  if (file === undefined) {
    console.log('The service is not installed. Run `arc-control-mcp service install`.');
    process.exitCode = 1;
    return;
  }
  const address = addressIn(file);
  if (!address)
    throw new ToolError(
      'invalid_file',
      `${manager.path} does not name the daemon's --host= and --port=. Run \`arc-control-mcp service install\` again.`,
    );
  const problem = await findProblem(manager, address);
  if (problem) console.log(`The service is installed, but ${problem.text}. See ${manager.log}.`);
  else console.log(`The service is running, at ${localOrigin(address)}/mcp.`);
  for (const missing of manager.commandIn(file).filter((word) => isAbsolute(word) && !existsSync(word))) {
    console.log(`It cannot start again, because ${missing} is missing. Run \`arc-control-mcp service install\`.`);
  }
  process.exitCode = problem ? 1 : 0;
}
