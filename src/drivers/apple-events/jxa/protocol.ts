import type { operationsOf } from './operations.ts';
import type { SYSTEM_OPERATIONS } from './system.ts';

type Grouped = ReturnType<typeof operationsOf>;
export type ReadName = keyof Grouped['reads'];
export type ChangeName = keyof Grouped['changes'];
export type SystemName = keyof typeof SYSTEM_OPERATIONS;
export type Name = ReadName | ChangeName | SystemName;

type Operation<N extends Name> = NonNullable<(Grouped['reads'] & Grouped['changes'] & typeof SYSTEM_OPERATIONS)[N]>;
export type Args<N extends Name> = Parameters<Operation<N>> extends [infer Given] ? Given : object;
export type Result<N extends Name> = ReturnType<Operation<N>>;

/** One run of a browser. */
export interface Instance {
  /** It differs for every run. */
  key: string;
  pid?: number;
  bundleId?: string;
}

export interface Request {
  appName: string;
  /** Only for a browser whose ids last for one run, and null until the host has found it. */
  instance?: Instance | null;
  name: Name;
  args: unknown;
  /** Epoch milliseconds after which nothing may be changed. */
  expires: number;
}

export interface WorkerError {
  /** Apple's error number, or why the worker itself went no further. */
  reason:
    | number
    | 'not-running'
    | 'not-installed'
    | 'other-instance'
    | 'kept-changing'
    | 'missing-verb'
    | 'expired'
    | 'bug';
  message: string;
}

export interface Reply {
  value?: unknown;
  error?: WorkerError;
  wasSent: boolean;
}

/** A worker's output: `ready` once, then for each request perhaps `sending`, and a reply. */
export type Line = 'ready' | 'sending' | Reply;
