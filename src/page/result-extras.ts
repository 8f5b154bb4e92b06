import type { Envelope } from './protocol.ts';

/** What the command in progress has to tell the host besides its value. */
export type ResultExtras = Pick<Envelope, 'unsearchedFrames' | 'durableSelectors' | 'passwordSelectors'>;

let extras: ResultExtras = {};

export function addExtras(more: ResultExtras): void {
  Object.assign(extras, more);
}

export function addDurableSelectors(selector: string, durable: string[]): void {
  extras.durableSelectors = { ...extras.durableSelectors, [selector]: durable };
}

export function addPasswordSelector(selector: string): void {
  extras.passwordSelectors = [...(extras.passwordSelectors ?? []), selector];
}

export function takeExtras(): ResultExtras {
  const taken = extras;
  extras = {};
  return taken;
}
