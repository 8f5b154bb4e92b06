import { ToolError } from '../../core/errors.ts';
import { abbreviate, cut, foldSpace } from '../../core/text.ts';
import { nameOf } from '../dom/names.ts';
import { contains, isConnected, isLive, lineageOf, selectAll, textContentOf } from '../dom/nodes.ts';
import { isControl, roleOf } from '../dom/roles.ts';
import { distinguishingWord, neighboursOf, type RowWord, rowOf, wordsOf } from './rows.ts';

/** What an element and its row said when the agent last saw them. */
interface Meaning {
  role: string | undefined;
  label: string;
  words: Omit<RowWord, 'from'>[];
}

interface Ref {
  id: string;
  element: WeakRef<Element>;
  meaning: Meaning;
  isRetired: boolean;
}

interface LastAction {
  element: Element;
  isRunning: boolean;
  /** Whether a neighbour's content has since shifted into the element's place. */
  contentShifted(): boolean;
}

const byId = new Map<string, Ref>();
const byElement = new WeakMap<Element, Ref>();
const collected = new FinalizationRegistry<string>((id) => byId.delete(id));
let nextNumber = 1;
let lastAction: LastAction | undefined;

export function nextRefNumber(): number {
  return nextNumber;
}

export function raiseRefNumber(floor: number): void {
  nextNumber = Math.max(nextNumber, floor);
}

function wordsAround(element: Element): RowWord[] {
  const row = rowOf(element);
  return row ? wordsOf(row).filter(({ from }) => !contains(element, from)) : [];
}

function meaningOf(element: Element): Meaning {
  return {
    role: roleOf(element),
    label: isControl(element) ? nameOf(element) : foldSpace(cut(textContentOf(element), 400)),
    words: wordsAround(element).map(({ text, isValue }) => ({ text, isValue })),
  };
}

function withoutNumbers(text: string): string {
  return text.replace(/[\d.,]+/g, '');
}

/** Tells a control that has changed from a node that has been reused for something else. */
function meansTheSame(element: Element, before: Meaning, now: Meaning): boolean {
  if (before.role !== now.role) return false;
  const lost = before.words.filter(({ text }) => !now.words.some((word) => word.text === text));
  if (lost.length === 0 && before.label === now.label) return true;

  const row = rowOf(element);
  const action = lastAction && !lastAction.contentShifted() ? lastAction : undefined;
  const rowName = row && distinguishingWord(row, wordsAround(element));
  const keepsRowName = before.words.some(({ text }) => text === rowName);

  if (lost.length > 0) {
    if (!row || !action || !contains(row, action.element)) return false;
    const onlyCounted = ({ text }: Meaning['words'][number]) =>
      keepsRowName && now.words.some((word) => withoutNumbers(word.text) === withoutNumbers(text));
    if (!lost.every((word) => word.isValue || onlyCounted(word))) return false;
  }
  if (before.label === now.label || keepsRowName) return true;

  const isListed = row !== undefined || neighboursOf(element).length > 1;
  if (action && contains(element, action.element)) return action.isRunning || !isListed;
  const hasTwin = neighboursOf(element).some((other) => withoutNumbers(nameOf(other)) === withoutNumbers(now.label));
  return !row && !hasTwin && withoutNumbers(before.label) === withoutNumbers(now.label);
}

/** Brings a ref up to date with its element, or retires it for good. */
function revalidate(ref: Ref, element: Element): boolean {
  if (ref.isRetired) return false;
  const now = meaningOf(element);
  if (meansTheSame(element, ref.meaning, now)) ref.meaning = now;
  else ref.isRetired = true;
  return !ref.isRetired;
}

export function refFor(element: Element): string {
  const known = byElement.get(element);
  if (known && revalidate(known, element)) return known.id;
  const ref = { id: `e${nextNumber++}`, element: new WeakRef(element), meaning: meaningOf(element), isRetired: false };
  byId.set(ref.id, ref);
  byElement.set(element, ref);
  collected.register(element, ref.id);
  return ref.id;
}

export function knownRefOf(element: Element): string | undefined {
  return byElement.get(element)?.id;
}

export function isKnownRef(id: string): boolean {
  return byId.has(id);
}

export function elementOfRef(id: string): Element {
  const stale = (reason: string) => new ToolError('stale_ref', `${id} ${reason}. Take a new snapshot.`);
  const ref = byId.get(id);
  if (!ref) throw stale('is not a ref of the page now in this tab');
  const element = ref.element.deref();
  const was = `${ref.meaning.role ?? 'element'} "${abbreviate(ref.meaning.label, 60)}"`;
  if (!element || !isLive(element)) throw stale(`(${was}) is no longer on the page`);
  if (!revalidate(ref, element)) throw stale(`(${was}) or its row now says something else`);
  return element;
}

/** Takes in the changes that the last action can answer for, while it is still the last. */
function absorbLastAction(): void {
  if (!lastAction || !isLive(lastAction.element)) return;
  const { element } = lastAction;
  const row = rowOf(element);
  for (const affected of [...lineageOf(element), ...(row ? selectAll(row, '*') : [])]) {
    const ref = byElement.get(affected);
    if (ref) revalidate(ref, affected);
  }
}

/** Changes that follow an action on an element may be that element's own doing. */
export function noteActionOn(element: Element): void {
  absorbLastAction();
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
  absorbLastAction();
  if (lastAction) lastAction.isRunning = false;
}
