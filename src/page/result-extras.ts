import type { Envelope, TargetHint } from './protocol.ts';

/** What the command in progress has to tell the host besides its value. */
export type ResultExtras = Pick<Envelope, 'unsearchedFrames' | 'durableSelectors' | 'passwordSelectors' | 'fieldHints'>;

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

export function addFieldHint(selector: string, hint: TargetHint): void {
  extras.fieldHints = { ...extras.fieldHints, [selector]: hint };
}

export function takeExtras(): ResultExtras {
  const taken = extras;
  extras = {};
  return taken;
}
