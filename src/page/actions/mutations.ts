import { ALL_MUTATIONS, isElement, parentOf } from '../dom/nodes.ts';
import { isOwnMutation } from '../scripts/main-world.ts';
import { Lease } from './lease.ts';

/** A large render reports thousands of changes at once, and the first of them tell enough. */
export const MAX_RECORDS = 200;
const BACKGROUND_WINDOW_MS = 1_500;
const BACKGROUND_LEASE_MS = 600_000;

/** Gives nothing for a change that we made ourselves. */
export function changedElementOf(record: MutationRecord): Element | undefined {
  if (isOwnMutation(record)) return undefined;
  return isElement(record.target) ? record.target : parentOf(record.target);
}

/** Elements that keep changing between actions, such as a clock. An action does not wait for them to settle. */
const backgroundChanges = new WeakMap<Element, { count: number; at: number }>();

const observer = new MutationObserver((records) => {
  const at = Date.now();
  for (const element of new Set(records.slice(0, MAX_RECORDS).map(changedElementOf))) {
    if (!element) continue;
    const known = backgroundChanges.get(element);
    const isRepeat = known && at - known.at < BACKGROUND_WINDOW_MS;
    backgroundChanges.set(element, { count: isRepeat ? known.count + 1 : 1, at });
  }
});

const lease = new Lease();
lease.hold(() => observer.observe(document, ALL_MUTATIONS));
lease.onEnd(() => observer.disconnect());

export function watchBackgroundChanges(): void {
  lease.renew(BACKGROUND_LEASE_MS);
}

export function stopWatchingBackgroundChanges(): void {
  lease.end();
}

export function isBackgroundChange(element: Element, since: number): boolean {
  const known = backgroundChanges.get(element);
  return known !== undefined && known.count > 1 && since - known.at < BACKGROUND_WINDOW_MS;
}
