import { constants } from 'node:os';
import { Deadline } from '../core/deadline.ts';
import { ignore } from '../core/errors.ts';
import { readSettings, type Settings } from '../core/settings.ts';
import { maskStandardError } from '../privacy/output.ts';
import { Host } from '../session/host.ts';
import { Registry } from '../tools/registry.ts';

const MAX_EXIT_MS = 1_700;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Runtime {
  host: Host;
  registry: Registry;
}

/**
 * Runs a command that may use a browser, and closes what it started when it returns, throws or gets a signal.
 * After a signal, `work` then has `finishMs` to end by itself.
 */
export async function withRuntime<Value>(
  work: (runtime: Runtime) => Promise<Value>,
  settings: Settings = readSettings(),
  { finishMs = 0 } = {},
) {
  const host = await Host.start(settings);
  const registry = new Registry(settings, host.driver);
  if (!host.secrets.isEmpty) maskStandardError(host.secrets);
  host.recordsTraffic = registry.recordsTraffic;
  const close = () => new Deadline(MAX_EXIT_MS).race(host.close());
  let stopping: Promise<never> | undefined;
  const stop = async (signal: (typeof SIGNALS)[number]) => {
    await close().catch(ignore);
    await new Deadline(finishMs).race(working).catch(ignore);
    return process.exit(128 + constants.signals[signal]);
  };
  for (const signal of SIGNALS) {
    // Not `once`: execa ends the process on the spot if it finds no other listener left.
    process.on(signal, () => {
      stopping ??= stop(signal);
    });
  }
  const working = work({ host, registry });
  try {
    return await working;
  } finally {
    await (stopping ?? close());
  }
}
