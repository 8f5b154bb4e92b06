import { ToolError } from '../core/errors.ts';
import { type OriginPolicy, refusalOf } from '../core/origins.ts';
import { elementAt } from './dom/geometry.ts';
import { focusedElement, isFrame, readableDocumentOf } from './dom/roots.ts';
import type { Gesture } from './protocol.ts';

let policy: OriginPolicy | undefined;

/** Takes on the origin rules of a request, and throws if they refuse this document. */
export function enforce(origins: OriginPolicy | undefined): void {
  policy = origins;
  // A blank document belongs to whoever made it.
  const maker = origin === 'null' ? '' : origin;
  const refusal = refusalFor(location.protocol === 'about:' ? maker : location.href);
  if (refusal) throw new ToolError('blocked', refusal);
}

export function refusalFor(address: string): string | undefined {
  return policy && refusalOf(policy, address);
}

/** Real input passes into a frame of another origin, where this document cannot tell what it would touch. */
export function checkLanding(gesture: Gesture): void {
  if (!policy || gesture.kind === 'files') return;
  const points = 'at' in gesture ? [gesture.at, ...('path' in gesture ? gesture.path.slice(-1) : [])] : [];
  const receivers = points.length > 0 ? points.map(elementAt) : [focusedElement()];
  if (!receivers.some((receiver) => receiver && isFrame(receiver) && !readableDocumentOf(receiver))) return;
  throw new ToolError(
    'blocked',
    'That would land in a cross-origin frame, unchecked by the origin rules. Give a selector for an element inside it.',
  );
}
