import type { Envelope } from './protocol.ts';

type ResultExtras = Pick<Envelope, 'unsearchedFrames' | 'durableSelectors' | 'passwordSelectors' | 'fieldHints'>;

/** What the command in progress has to tell the host besides its value. */
export let extras: ResultExtras = {};

export function addDurableSelectors(selector: string, durable: string[]): void {
  extras.durableSelectors = { ...extras.durableSelectors, [selector]: durable };
}

export function takeExtras(): ResultExtras {
  const taken = extras;
  extras = {};
  return taken;
}
