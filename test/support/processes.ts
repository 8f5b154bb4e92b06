import { execFileSync } from 'node:child_process';

function processes() {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=,stat='], { encoding: 'utf8' });
  return table
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => !state.startsWith('Z'))
    .map(([pid, parent, kilobytes]) => ({ pid: Number(pid), parent: Number(parent), megabytes: kilobytes / 1024 }));
}

export const childrenOf = (pid: number) => processes().flatMap((entry) => (entry.parent === pid ? entry.pid : []));
export const isRunning = (pid: number) => processes().some((entry) => entry.pid === pid);
export const megabytesOf = (pid: number) => processes().find((entry) => entry.pid === pid).megabytes;
export const commandLineOf = (pid: number) => execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)]).toString();
