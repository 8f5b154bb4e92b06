import {
  attribute,
  childElementsOf,
  isElement,
  isText,
  matches,
  tagOf,
  textContentOf,
  withFirstDescendants,
} from '../dom/nodes.ts';
import { CellReader } from './cell-text.ts';
import { layOutParts, type Part, shareInCommon } from './columns.ts';
import { library } from './library.ts';
import { inShownOrder, numberIn, type Source } from './source.ts';
import { TABLE } from './tables.ts';

const NOT_A_BLOCK = /^(?:script|style|template|link|meta|br|hr|option|optgroup|source|svg)$/;
const FORMATTING = ':is(a, b, i, u, s, em, strong, mark, code, sub, sup, br):not([class])';
const READ_WHOLE = `ul, ol, ${TABLE}`;
const NAMING_ATTRIBUTES = ['itemprop', 'data-field', 'data-testid', 'slot'];
const MAX_DEPTH = 30;
const SAMPLED_BLOCKS = 8;
const SAMPLED_ELEMENTS = 40;

/** Numbers are left out, since they tell records apart and not parts. */
function marksOf(element: Element): string[] {
  const names = [...NAMING_ATTRIBUTES, 'class'].flatMap((name) => attribute(element, name)?.split(/\s+/) ?? []);
  return [...new Set(names.map((name) => name.replace(/[-_]\d+$/, '')).filter(Boolean))];
}

function partsOf(element: Element, reader: CellReader, outerMarks: string[] = [], depth = 0): Part[] {
  // A block's own classes are those of every block, or say what state it is in.
  const marks = depth === 0 ? [] : marksOf(element);
  const partWith = (text: string) => ({ text, tag: tagOf(element), marks, outerMarks });
  const children = reader.childrenOf(element);
  const elements = children.filter(isElement);
  const ownWords = children.filter(isText).map((text) => library.shownTextOf(text, element));
  const ownText = ownWords.join(' ').replace(/\s+/g, ' ').trim();
  // Signs between the parts only separate them.
  const hasOwnWords = /[^\s·•|,/–—-]/.test(ownText);
  const isFormatting = (child: Element) => matches(child, FORMATTING);
  const isInline = (child: Element) => library.styleOf(child).display === 'inline';
  const isSentence = hasOwnWords && elements.every(depth === 0 ? isFormatting : isInline);
  const isWhole = depth > 0 && (depth > MAX_DEPTH || matches(element, READ_WHOLE) || elements.every(isFormatting));
  if (isSentence || isWhole || elements.length === 0) return [partWith(reader.textOf(element))];

  const around = [...new Set([...outerMarks, ...marks])];
  const inner = elements.flatMap((child) => partsOf(child, reader, around, depth + 1));
  const parts = hasOwnWords ? [partWith(ownText), ...inner] : inner;
  // An empty part keeps the later ones in their columns.
  return parts.some(({ text }) => text) ? parts : [partWith('')];
}

export function blockSource(top: Element, blocks: () => Element[]): Source<Part> {
  const rows = () => {
    const reader = new CellReader(top);
    const shown = blocks().filter((block) => !library.isInHiddenSubtree(block));
    return inShownOrder(
      shown.map((element) => ({
        element,
        index: numberIn(element, 'aria-posinset') ?? numberIn(element, 'data-index'),
        read: () => partsOf(element, reader),
      })),
    );
  };
  return { kind: 'list', top, rows, layOut: layOutParts };
}

/** The kinds of the first few elements in a block. */
function structureOf(block: Element): string[] {
  const elements = withFirstDescendants(childElementsOf(block), SAMPLED_ELEMENTS);
  return [...new Set(elements.map((element) => `${tagOf(element)}.${marksOf(element)[0] ?? ''}`))];
}

/** How alike in structure the first few blocks are, from 0 to 1. */
export function regularityOf(blocks: Element[]): number {
  const structures = blocks.slice(0, SAMPLED_BLOCKS).map(structureOf);
  const closest = structures.map((own) =>
    Math.max(0, ...structures.filter((other) => other !== own).map((other) => shareInCommon(own, other))),
  );
  return closest.reduce((sum, share) => sum + share, 0) / closest.length;
}

/** The tag, and the class if there is one, that the most children have. */
function commonestKindIn(children: Element[]): (element: Element) => boolean {
  const kindsOf = (child: Element) => {
    const marks = matches(child, 'li, [role=listitem]') ? [] : marksOf(child);
    return (marks.length > 0 ? marks : ['']).map((mark) => `${tagOf(child)}.${mark}`);
  };
  const counts = new Map<string, number>();
  for (const kind of children.flatMap(kindsOf)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const [kind = ''] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const model = children.find((child) => kindsOf(child).includes(kind));
  const structure = model ? structureOf(model) : [];
  // Striped rows may have no class in common, and a list may mark only some of its rows.
  const isBuiltAlike = (element: Element) =>
    tagOf(element) === kind.split('.')[0] && shareInCommon(structure, structureOf(element)) > 0.5;
  return (element) => kindsOf(element).includes(kind) || (structure.length > 0 && isBuiltAlike(element));
}

function repeatedChildrenOf(parent: Element): Element[] {
  const children = childElementsOf(parent).filter((child) => !NOT_A_BLOCK.test(tagOf(child)));
  return children.filter(commonestKindIn(children));
}

/** Whether the element only holds several cards, as a line of a grid of cards does. */
function isLineOfCards(element: Element): boolean {
  const cards = childElementsOf(element);
  if (cards.length < 2 || repeatedChildrenOf(element).length < cards.length) return false;
  return cards.every((card) => structureOf(card).length > 1 && textContentOf(card).trim()) && regularityOf(cards) > 0.5;
}

/** The blocks that repeat in an element. */
export function blocksIn(parent: Element): Element[] {
  const blocks = repeatedChildrenOf(parent);
  // The last line may hold a single card.
  const fullLines = blocks.slice(0, -1).slice(0, SAMPLED_BLOCKS);
  return fullLines.length > 0 && fullLines.every(isLineOfCards) ? blocks.flatMap(childElementsOf) : blocks;
}
