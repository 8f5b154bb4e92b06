import type { Envelope } from './protocol.ts';

/** What the command in progress has to tell the host besides its value. */
export type Asides = Pick<Envelope, 'unsearchedFrames' | 'durableSelectors' | 'passwordSelectors'>;

let asides: Asides = {};

export function addAsides(more: Asides): void {
  Object.assign(asides, more);
}

export function addDurableSelectors(selector: string, durable: string[]): void {
  asides.durableSelectors = { ...asides.durableSelectors, [selector]: durable };
}

export function addPasswordSelector(selector: string): void {
  asides.passwordSelectors = [...(asides.passwordSelectors ?? []), selector];
}

export function takeAsides(): Asides {
  const taken = asides;
  asides = {};
  return taken;
}
