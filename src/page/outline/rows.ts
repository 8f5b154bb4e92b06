import { foldSpace } from '../../core/text.ts';
import { isTextField } from '../dom/fields.ts';
import { memoized } from '../dom/memo.ts';
import {
  attribute,
  drawnChildrenOf,
  firstElementIn,
  isElement,
  isText,
  lineageOf,
  matches,
  nextElementOf,
  previousElementOf,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';

const ROWS = 'tr, li, article, [role=row], [role=listitem], [role=article], [role=treeitem]';
const SPEAKS_FOR_ITSELF = 'button, select, textarea, script, style, [role=button], [role=switch], [contenteditable]';
export const MAX_ROW_DEPTH = 8;
const MAX_WORDS = 12;

export function isMarkedRow(element: Element): boolean {
  return matches(element, ROWS);
}

/** The siblings next to an element that are of its kind. */
export function neighboursOf(element: Element): Element[] {
  const firstClass = (of: Element) => attribute(of, 'class')?.split(' ')[0];
  return [previousElementOf(element), nextElementOf(element)].filter(
    (sibling): sibling is Element =>
      sibling !== null &&
      tagOf(sibling) === tagOf(element) &&
      (isMarkedRow(element) || firstClass(sibling) === firstClass(element)),
  );
}

function lookOf(element: Element): string {
  const words = attribute(element, 'aria-label') ?? attribute(element, 'placeholder') ?? textContentOf(element);
  const field = attribute(element, 'name') ?? attribute(element, 'id') ?? '';
  return `${tagOf(element)} ${words} ${tagOf(element) === 'input' ? field : ''}`.replace(/[\d\s]+/g, '');
}

const looksIn = memoized((container: Element) => {
  const looks = new Set([lookOf(container)]);
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_ELEMENT);
  for (let seen = 0; seen < 60 && walker.nextNode(); seen++) {
    const element = walker.currentNode as Element;
    if (!firstElementIn(element) || matches(element, 'a, button, select, [role]')) looks.add(lookOf(element));
  }
  return looks;
});

/** The row that an element belongs to: one marked as such, or a block whose neighbour holds the element's twin. */
export const rowOf = memoized((element: Element): Element | undefined => {
  let depth = 0;
  let look: string | undefined;
  for (const candidate of lineageOf(element)) {
    if (isMarkedRow(candidate)) return candidate;
    if (++depth > MAX_ROW_DEPTH) break;
    if (candidate === element || matches(candidate, 'td, th, [role=cell], [role=gridcell]')) continue;
    for (const neighbour of neighboursOf(candidate)) {
      look ??= lookOf(element);
      if (looksIn(neighbour).has(look)) return candidate;
    }
  }
  return undefined;
});

export interface RowWord {
  text: string;
  from: Element;
  /** Typed into a field, as opposed to written on the page. */
  isValue: boolean;
}

/** What a row says, piece by piece, leaving out its buttons and the rows nested in it. */
export const wordsOf = memoized((row: Element): RowWord[] => {
  const words: RowWord[] = [];
  const pending: [Node, Element][] = [[row, row]];
  for (let next = pending.pop(); next && words.length < MAX_WORDS; next = pending.pop()) {
    const [node, parent] = next;
    if (isText(node)) {
      const text = foldSpace(node.data);
      if (text) words.push({ text, from: parent, isValue: false });
    } else if (isElement(node) && isTextField(node)) {
      if (node.value) words.push({ text: node.value, from: node, isValue: true });
    } else if (isElement(node) && (node === row || !(isMarkedRow(node) || matches(node, SPEAKS_FOR_ITSELF)))) {
      for (const child of drawnChildrenOf(node).reverse()) pending.push([child, node]);
    }
  }
  return words;
});

/** The first of `words` that the neighbouring rows do not say too: the row's name, in effect. */
export function distinguishingWord(row: Element, words: RowWord[]): string | undefined {
  const others = neighboursOf(row).flatMap(wordsOf);
  return words.find(({ text, isValue }) => !isValue && !others.some((other) => other.text === text))?.text;
}
