// Stands in for systemctl and launchctl: it logs each call, and runs what the installed file declares.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { DOMParser } from 'linkedom';
import { isRunning } from './processes.ts';

const { HOME } = process.env;
const args = process.argv.slice(2);
const pidFile = join(HOME, 'pid');
const pid = existsSync(pidFile) ? Number(readFileSync(pidFile, 'utf8')) : 0;

function readUnit() {
  const unit = readFileSync(join(HOME, '.config/systemd/user', args.at(-1)), 'utf8');
  const unquote = (word) => JSON.parse(word.replace(/%(.)/g, (_, letter) => (letter === '%' ? '%' : 'expanded')));
  const words = (key) =>
    [...unit.matchAll(new RegExp(`^${key}=(.*)$`, 'gm'))]
      .flatMap(([, line]) => line.match(/"(?:\\.|[^"\\])*"/g))
      .map(unquote);
  return { command: words('ExecStart'), env: words('Environment').map((entry) => entry.split(/=(.*)/)) };
}

function readPlist() {
  const plist = new DOMParser().parseFromString(readFileSync(args.at(-1), 'utf8'), 'text/xml');
  const keys = [...plist.querySelectorAll('dict dict key')];
  return {
    command: [...plist.querySelectorAll('array string')].map((word) => word.textContent),
    env: keys.map((key) => [key.textContent, key.nextElementSibling.textContent]),
  };
}

async function stop() {
  rmSync(pidFile, { force: true });
  if (!isRunning(pid)) return;
  process.kill(pid);
  while (isRunning(pid)) await pause(25);
}

async function start({ command: [program, ...rest], env }) {
  await stop();
  const options = { cwd: HOME, env: { HOME, ...Object.fromEntries(env) }, detached: true, stdio: 'ignore' };
  const child = spawn(program, rest, options);
  child.unref();
  writeFileSync(pidFile, String(child.pid));
}

appendFileSync(join(HOME, 'calls'), `${args.join(' ')}\n`);
const verb = args.find((arg) => arg !== '--user');
if (existsSync(join(HOME, 'broken'))) {
  console.error('Failed to connect to bus');
  process.exitCode = 1;
} else if (verb === 'restart') await start(readUnit());
else if (verb === 'bootstrap') {
  if (pid) process.exitCode = 5;
  else await start(readPlist());
} else if (verb === 'disable' || verb === 'bootout') await stop();
else if (verb === 'show') console.log(isRunning(pid) ? pid : 0);
else if (verb === 'print') {
  if (!pid) process.exitCode = 113;
  console.log(isRunning(pid) ? `\tstate = running\n\tpid = ${pid}` : '\tstate = not running');
}
