import { foldSpace } from '../../core/text.ts';
import { memoized } from '../dom/cache.ts';
import { isTextField } from '../dom/fields.ts';
import {
  attribute,
  contains,
  firstElementIn,
  flatChildrenOf,
  isElement,
  isText,
  matches,
  nextElementOf,
  parentOf,
  previousElementOf,
  selectAll,
  selfAndAncestorsOf,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { styleOf } from '../dom/visibility.ts';

const ROWS = 'tr, li, article, [role=row], [role=listitem], [role=article], [role=treeitem]';
const NOT_ROW_TEXT = `${ROWS}, button, select, textarea, script, style, [role=button], [role=switch], [contenteditable]`;
const MAX_ROW_DEPTH = 8;
const MAX_WORDS = 12;
/** An element with more lines is a section, whose lines make sense apart. */
export const MAX_ROW_LINES = 12;

export const isSemanticRow = memoized((element: Element) => matches(element, ROWS));

/** The adjacent siblings that are of the same kind as the element. */
export const neighboursOf = memoized((element: Element): Element[] => {
  const firstClass = (of: Element) => attribute(of, 'class')?.split(' ')[0];
  return [previousElementOf(element), nextElementOf(element)].filter(
    (sibling): sibling is Element =>
      sibling !== null &&
      tagOf(sibling) === tagOf(element) &&
      (isSemanticRow(element) || firstClass(sibling) === firstClass(element)),
  );
});

function signatureOf(element: Element): string {
  // What is typed into an editor must not make it another kind of thing.
  const content = attribute(element, 'contenteditable') === null ? textContentOf(element) : 'editor';
  const words = attribute(element, 'aria-label') ?? attribute(element, 'placeholder') ?? content;
  const field = attribute(element, 'name') ?? attribute(element, 'id') ?? '';
  return `${tagOf(element)} ${words} ${tagOf(element) === 'input' ? field : ''}`.replace(/[\d\s]+/g, '');
}

const signaturesIn = memoized((container: Element) => {
  const signatures = new Set([signatureOf(container)]);
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_ELEMENT);
  for (let seen = 0; seen < 60 && walker.nextNode(); seen++) {
    const element = walker.currentNode as Element;
    if (!firstElementIn(element) || matches(element, 'a, button, select, [role]')) signatures.add(signatureOf(element));
  }
  return signatures;
});

/** Two blocks such as `#palette` and `#sidebar`, which share no class and are not numbered. */
function areNamedApart(one: Element, other: Element): boolean {
  const id = attribute(one, 'id');
  const otherId = attribute(other, 'id');
  if (!id || !otherId || attribute(one, 'class')) return false;
  return !/\d/.test(id + otherId);
}

/** The row that an element is in: a semantic row, or a block whose neighbour contains a similar element. */
export const rowOf = memoized((element: Element): Element | undefined => {
  let signature: string | undefined;
  for (let candidate: Element | undefined = element, depth = 0; candidate; candidate = parentOf(candidate)) {
    if (isSemanticRow(candidate)) return candidate;
    if (++depth > MAX_ROW_DEPTH) break;
    if (candidate === element || matches(candidate, 'td, th, [role=cell], [role=gridcell]')) continue;
    for (const neighbour of neighboursOf(candidate)) {
      signature ??= signatureOf(element);
      // One icon is like any other here, which is too little to make rows of two parts of the layout.
      if (signature === tagOf(element) && areNamedApart(candidate, neighbour)) continue;
      if (signaturesIn(neighbour).has(signature)) return candidate;
    }
  }
  return undefined;
});

/** Whether a block has several parts, and a neighbour is built of much the same ones. */
function isRepeated(block: Element): boolean {
  const kindsIn = (parent: Element) =>
    flatChildrenOf(parent).flatMap((child) => {
      if (isElement(child)) return `${tagOf(child)} ${attribute(child, 'class')?.split(' ')[0]}`;
      return isText(child) && child.data.trim() ? '#text' : [];
    });
  const own = kindsIn(block);
  const isAlike = (theirs: string[]) =>
    own.filter((kind) => theirs.includes(kind)).length >= Math.max(2, own.length / 2);
  return own.length > 1 && neighboursOf(block).map(kindsIn).some(isAlike);
}

/** The record that a text belongs to: the nearest row with a control, or else the nearest repeated block. */
export function rowAround(holder: Element): Element | undefined {
  const blocks = [...selfAndAncestorsOf(holder)].slice(0, MAX_ROW_DEPTH);
  const hasControl = (block: Element) =>
    selectAll(block, 'a, button, input, select, [role]').some((inner) => rowOf(inner) === block);
  const hasClickable = (block: Element) =>
    selectAll(block, '*').some((inner) => {
      const hasOwnPointer = styleOf(inner).cursor === 'pointer' && styleOf(block).cursor !== 'pointer';
      return (hasOwnPointer || matches(inner, '[onclick], [tabindex]')) && !contains(inner, holder);
    });
  const isRow = (block: Element) =>
    isSemanticRow(block) || hasControl(block) || (isRepeated(block) && hasClickable(block));
  return blocks.find(isRow) ?? blocks.find(isRepeated);
}

export interface RowWord {
  text: string;
  from: Element;
  /** Typed into a field, as opposed to written on the page. */
  isValue: boolean;
}

/** The pieces of text in a row, without those of its buttons and nested rows. */
export const wordsOf = memoized((row: Element): RowWord[] => {
  const words: RowWord[] = [];
  const pending: { node: Node; parent: Element }[] = [{ node: row, parent: row }];
  for (let next = pending.pop(); next && words.length < MAX_WORDS; next = pending.pop()) {
    const { node, parent } = next;
    if (isText(node)) {
      const text = foldSpace(node.data);
      if (text) words.push({ text, from: parent, isValue: false });
    } else if (isElement(node) && isTextField(node)) {
      if (node.value) words.push({ text: node.value, from: node, isValue: true });
    } else if (isElement(node) && (node === row || !matches(node, NOT_ROW_TEXT))) {
      for (const child of flatChildrenOf(node).reverse()) pending.push({ node: child, parent: node });
    }
  }
  return words;
});

/** The first of `words` that no neighbouring row has. It serves as the name of the row. */
export function distinguishingWord(row: Element, words: RowWord[]): string | undefined {
  const others = neighboursOf(row).flatMap(wordsOf);
  return words.find(({ text, isValue }) => !isValue && !others.some((other) => other.text === text))?.text;
}
