import { ToolError } from '../core/errors.ts';
import { type OriginPolicy, refusalOf, refusalOfSecret } from '../core/origins.ts';
import { elementAt } from './dom/geometry.ts';
import { tagOf } from './dom/nodes.ts';
import { crossOriginFrames, focusedElement, isUnreadableFrame } from './dom/roots.ts';
import type { Gesture, TextEntry } from './protocol.ts';

let policy: OriginPolicy | undefined;
let wasTabLast = false;

/** Adopts a request's origin rules, and throws if they block this document. */
export function enforceOriginRules(origins: OriginPolicy | undefined): void {
  policy = origins;
  // An `about:` document has the origin of the page that created it.
  const creator = origin === 'null' ? '' : origin;
  const blockedReason = blockedReasonFor(location.protocol === 'about:' ? creator : location.href);
  if (blockedReason) throw new ToolError('blocked', blockedReason);
}

export function blockedReasonFor(address: string): string | undefined {
  return policy && refusalOf(policy, address);
}

export function requireSecretsAllowed(receivingOrigin: string, secrets: TextEntry['secrets'] = []): void {
  const refusal = secrets.map((secret) => refusalOfSecret(secret, receivingOrigin)).find(Boolean);
  if (refusal) throw new ToolError('blocked', refusal);
}

/** While Tab moves the focus to a frame in another process, no element of this document has it. */
function mayFocusBeLeaving(): boolean {
  return wasTabLast && tagOf(focusedElement()) === 'body' && crossOriginFrames().length > 0;
}

/** Blocks input that would go to a cross-origin frame, because this document cannot check that frame's origin. */
export function checkInputTarget(gesture: Gesture): void {
  if (!policy || gesture.kind === 'files') return;
  const points = 'at' in gesture ? [gesture.at, ...('path' in gesture ? gesture.path.slice(-1) : [])] : [];
  const receivers = points.length > 0 ? points.map(elementAt) : [focusedElement()];
  if (receivers.some((each) => each && isUnreadableFrame(each)) || (points.length === 0 && mayFocusBeLeaving())) {
    throw new ToolError(
      'blocked',
      'That would land in a cross-origin frame, unchecked by the origin rules. Give a selector for an element inside it.',
    );
  }
  wasTabLast = gesture.kind === 'keys' && gesture.keys.at(-1)?.key === 'Tab';
}
