/** Whether any process has this id. One of another user's counts. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** `ps` gives whole seconds, and computes them from a boot time that drifts. */
const START_TOLERANCE_MS = 5_000;

export const PROCESS_STARTED_AT = Math.round(performance.timeOrigin);

/** Whether the process that started at that time still runs, and not a later one that was given its id. */
export async function isSameProcess(pid: number, startedAt: number): Promise<boolean> {
  if (pid === process.pid) return Math.abs(startedAt - PROCESS_STARTED_AT) < START_TOLERANCE_MS;
  if (!isRunning(pid)) return false;
  const { execa } = await import('execa');
  const { stdout = '' } = await execa('ps', ['-o', 'stat=,lstart=', '-p', String(pid)], {
    env: { LC_ALL: 'C' },
    reject: false,
  });
  const [, state, start = ''] = /^\s*(\S+)\s+(.*)$/.exec(stdout) ?? [];
  if (state?.startsWith('Z')) return false;
  // If the start time cannot be read, the process counts as alive, which at worst leaves a stale tab open.
  return !(Date.parse(start) - startedAt > START_TOLERANCE_MS);
}
