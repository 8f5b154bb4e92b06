import { ToolError } from '../core/errors.ts';
import { type OriginPolicy, refusalOf } from '../core/origins.ts';
import { elementAt } from './dom/geometry.ts';
import { tagOf } from './dom/nodes.ts';
import { focusedElement, foreignFrames, isFrame, readableDocumentOf } from './dom/roots.ts';
import type { Gesture } from './protocol.ts';

let policy: OriginPolicy | undefined;
let wasTabLast = false;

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

/** While Tab hands the focus to a frame in another process, no element of this document has it. */
function mayFocusBeLeaving(): boolean {
  return wasTabLast && tagOf(focusedElement()) === 'body' && foreignFrames().length > 0;
}

/** Real input passes into a frame of another origin, where this document cannot tell what it would touch. */
export function checkLanding(gesture: Gesture): void {
  if (!policy || gesture.kind === 'files') return;
  const points = 'at' in gesture ? [gesture.at, ...('path' in gesture ? gesture.path.slice(-1) : [])] : [];
  const receivers = points.length > 0 ? points.map(elementAt) : [focusedElement()];
  const isForeign = (receiver?: Element) => receiver && isFrame(receiver) && !readableDocumentOf(receiver);
  if (receivers.some(isForeign) || (points.length === 0 && mayFocusBeLeaving())) {
    throw new ToolError(
      'blocked',
      'That would land in a cross-origin frame, unchecked by the origin rules. Give a selector for an element inside it.',
    );
  }
  wasTabLast = gesture.kind === 'keys' && gesture.keys.at(-1)?.key === 'Tab';
}
