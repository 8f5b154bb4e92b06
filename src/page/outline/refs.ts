import { ToolError } from '../../core/errors.ts';
import { excerpt, withoutMargins } from '../../core/excerpt.ts';
import { foldSpace } from '../../core/text.ts';
import { nameOf } from '../dom/names.ts';
import {
  contains,
  firstElementIn,
  isAttached,
  isConnected,
  selectAll,
  selfAndAncestorsOf,
  shadowOf,
  textContentOf,
} from '../dom/nodes.ts';
import { isControl, roleOf } from '../dom/roles.ts';
import { surfaceOf } from '../dom/surfaces.ts';
import { scrollsAlong } from '../dom/visibility.ts';
import { distinguishingWord, neighboursOf, type RowWord, rowOf, wordsOf } from './rows.ts';

type Fingerprint = ReturnType<typeof fingerprintOf>;

interface Ref {
  id: string;
  element: WeakRef<Element>;
  fingerprint: Fingerprint;
  isStale: boolean;
}

interface LastAction {
  element: Element;
  isRunning: boolean;
  /** Whether the element now shows what a neighbour showed, as when a list re-renders after a deletion. */
  contentShifted(): boolean;
}

const byId = new Map<string, Ref>();
const byElement = new WeakMap<Element, Ref>();
const finalizer = new FinalizationRegistry<string>((id) => byId.delete(id));
export let nextRefNumber = 1;
let lastAction: LastAction | undefined;

export function raiseRefNumber(floor: number): void {
  nextRefNumber = Math.max(nextRefNumber, floor);
}

function wordsAround(element: Element): RowWord[] {
  const row = rowOf(element);
  if (!row) return [];
  const own = surfaceOf(element) ?? element;
  const hasParts = firstElementIn(own) !== null || shadowOf(own) !== null;
  return wordsOf(row).filter(({ from }) => (hasParts ? !contains(own, from) : from !== own));
}

/** A pane stays the same pane whatever is put into it. */
function holdsContent(element: Element): boolean {
  return scrollsAlong(element, 'y') && !rowOf(element) && neighboursOf(element).length === 0;
}

/** The text of an element and its row when the agent last saw them. Virtual lists reuse nodes for other records. */
function fingerprintOf(element: Element) {
  const text =
    isControl(element) || holdsContent(element) ? nameOf(element) : foldSpace(excerpt(textContentOf(element), 400, ''));
  return {
    role: roleOf(element),
    label: withoutMargins(text).trimEnd(),
    shownLabel: excerpt(text, 60),
    words: wordsAround(element).map(({ text, isValue }) => ({ text, isValue })),
  };
}

function withoutNumbers(text: string): string {
  return text.replace(/[\d.,]+/g, '');
}

/** Tells a control whose text has changed from a node that has been reused for something else. */
function isSameControl(element: Element, before: Fingerprint, now: Fingerprint): boolean {
  if (before.role !== now.role) return false;
  const lost = before.words.filter(({ text }) => !now.words.some((word) => word.text === text));
  if (lost.length === 0 && before.label === now.label) return true;

  const row = rowOf(element);
  const action = lastAction && !lastAction.contentShifted() ? lastAction : undefined;
  const rowName = row && distinguishingWord(row, wordsAround(element));
  const keepsRowName = before.words.some(({ text }) => text === rowName);

  if (lost.length > 0) {
    if (!row || !action || !contains(row, action.element)) return false;
    const changedOnlyInNumbers = ({ text }: Fingerprint['words'][number]) =>
      keepsRowName && now.words.some((word) => withoutNumbers(word.text) === withoutNumbers(text));
    if (!lost.every((word) => word.isValue || changedOnlyInNumbers(word))) return false;
  }
  if (before.label === now.label || keepsRowName) return true;

  const isListed = row !== undefined || neighboursOf(element).length > 1;
  if (action && contains(element, action.element)) return action.isRunning || !isListed;
  const hasLookalike = neighboursOf(element).some(
    (other) => withoutNumbers(nameOf(other)) === withoutNumbers(now.label),
  );
  return !row && !hasLookalike && withoutNumbers(before.label) === withoutNumbers(now.label);
}

/** Updates a ref's fingerprint, or marks the ref stale for good. Returns whether it is still valid. */
function revalidate(ref: Ref, element: Element): boolean {
  if (ref.isStale) return false;
  const now = fingerprintOf(element);
  if (isSameControl(element, ref.fingerprint, now)) ref.fingerprint = now;
  else ref.isStale = true;
  return !ref.isStale;
}

export function refFor(element: Element): string {
  const known = byElement.get(element);
  if (known && revalidate(known, element)) return known.id;
  const ref = {
    id: `e${nextRefNumber++}`,
    element: new WeakRef(element),
    fingerprint: fingerprintOf(element),
    isStale: false,
  };
  byId.set(ref.id, ref);
  byElement.set(element, ref);
  finalizer.register(element, ref.id);
  return ref.id;
}

export function knownRefOf(element: Element): string | undefined {
  return byElement.get(element)?.id;
}

export function knownElementOf(id: string): Element | undefined {
  return byId.get(id)?.element.deref();
}

export function isKnownRef(id: string): boolean {
  return byId.has(id);
}

export function elementOfRef(id: string): Element {
  const stale = (reason: string) => new ToolError('stale_ref', `${id} ${reason}. Take a new snapshot.`);
  const ref = byId.get(id);
  if (!ref) throw stale('is not a ref of the page now in this tab');
  const element = ref.element.deref();
  const was = `${ref.fingerprint.role ?? 'element'} "${ref.fingerprint.shownLabel}"`;
  if (!element || !isAttached(element)) throw stale(`(${was}) is no longer on the page`);
  if (!revalidate(ref, element)) throw stale(`(${was}) or its row now says something else`);
  return element;
}

/** Accepts the changes around the target of the last action, before another action takes its place. */
function revalidateAroundLastAction(): void {
  if (!lastAction || !isAttached(lastAction.element)) return;
  const { element } = lastAction;
  const row = rowOf(element);
  for (const affected of [...selfAndAncestorsOf(element), ...(row ? selectAll(row, '*') : [])]) {
    const ref = byElement.get(affected);
    if (ref) revalidate(ref, affected);
  }
}

/** An action may change the text of its own target, which must not make that ref stale. */
export function noteActionStarted(element: Element): void {
  revalidateAroundLastAction();
  const before = [element, rowOf(element) ?? element].flatMap((place) =>
    neighboursOf(place).map((neighbour) => ({
      place,
      neighbour,
      text: textContentOf(neighbour),
      own: textContentOf(place),
    })),
  );
  const hasShifted = ({ place, neighbour, text, own }: (typeof before)[number]) =>
    text !== own && textContentOf(place) === text && (!isConnected(neighbour) || textContentOf(neighbour) !== text);
  lastAction = { element, isRunning: true, contentShifted: () => before.some(hasShifted) };
}

export function noteActionEnded(): void {
  revalidateAroundLastAction();
  if (lastAction) lastAction.isRunning = false;
}
