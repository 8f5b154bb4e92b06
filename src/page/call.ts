import type { Envelope } from './protocol.ts';

/** What the command in progress has to tell the host besides its value. */
export type ResultExtras = Pick<Envelope, 'unsearchedFrames' | 'durableSelectors' | 'passwordSelectors'>;

let asides: ResultExtras = {};

export function addAsides(more: ResultExtras): void {
  Object.assign(asides, more);
}

export function addDurableSelectors(selector: string, durable: string[]): void {
  asides.durableSelectors = { ...asides.durableSelectors, [selector]: durable };
}

export function addPasswordSelector(selector: string): void {
  asides.passwordSelectors = [...(asides.passwordSelectors ?? []), selector];
}

export function takeAsides(): ResultExtras {
  const taken = asides;
  asides = {};
  return taken;
}
