import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { type Deadline, TIMED_OUT } from './deadline.ts';

/** Runs a module in a thread, for work that can take seconds, which no other call should wait for. Gives its message. */
export async function runInThread<Result>(moduleUrl: string, workerData: unknown, deadline: Deadline) {
  const worker = new Worker(new URL(moduleUrl), { workerData, stdout: true, stderr: true });
  try {
    const outcome = await deadline.race(once(worker, 'message'));
    return outcome === TIMED_OUT ? outcome : (outcome[0] as Result);
  } finally {
    void worker.terminate();
  }
}
