import type { operationsOf } from './operations.ts';

type Grouped = ReturnType<typeof operationsOf>;
export type ReadName = keyof Grouped['reads'];
export type ChangeName = keyof Grouped['changes'];
export type Name = ReadName | ChangeName;

type Operation<N extends Name> = NonNullable<(Grouped['reads'] & Grouped['changes'])[N]>;
export type Args<N extends Name> = Parameters<Operation<N>> extends [infer Given] ? Given : object;
export type Result<N extends Name> = ReturnType<Operation<N>>;

export interface Request {
  appName: string;
  name: Name;
  args: unknown;
  /** Epoch milliseconds after which nothing may be changed. */
  expires: number;
}

export interface WorkerError {
  /** Apple's error number, or why the worker itself went no further. */
  reason: number | 'not-running' | 'not-installed' | 'missing-verb' | 'expired' | 'bug';
  message: string;
}

export interface Reply {
  value?: unknown;
  error?: WorkerError;
  wasSent: boolean;
}

/** A worker's output: `ready` once, then for each request perhaps `sending`, and a reply. */
export type Line = 'ready' | 'sending' | Reply;
