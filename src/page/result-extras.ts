import type { Envelope, TargetHint } from './protocol.ts';

type ResultExtras = Pick<
  Envelope,
  'unsearchedFrames' | 'durableSelectors' | 'passwordSelectors' | 'hints' | 'framePaths'
>;

/** What the command in progress has to tell the host besides its value. */
export let extras: ResultExtras = {};

export function addDurableSelectors(selector: string, durable: string[]): void {
  extras.durableSelectors = { ...extras.durableSelectors, [selector]: durable };
}

export function addHint(selector: string, hint: TargetHint): void {
  extras.hints = { ...extras.hints, [selector]: { ...extras.hints?.[selector], ...hint } };
}

export function takeExtras(): ResultExtras {
  const taken = extras;
  extras = {};
  return taken;
}
