import { ToolError } from '../../core/errors.ts';
import { framePositionsIn, type SelectorPart, TEST_ID_ATTRIBUTES } from '../../core/selectors.ts';
import { foldSpace } from '../../core/text.ts';
import { fieldKindOf, isSensitive } from '../dom/fields.ts';
import { shownNameOf } from '../dom/icons.ts';
import { ARIA_LABELLED, labelsOf, nameOf } from '../dom/names.ts';
import {
  attribute,
  firstElementIn,
  isElement,
  matches,
  nextElementOf,
  ownTextOf,
  type Root,
  renderedTextOf,
  rootElementOf,
  shadowOf,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { isControl, roleOf } from '../dom/roles.ts';
import { scopesIn, selectEverywhere, viewsInPage } from '../dom/roots.ts';
import { elementOfRef } from '../outline/refs.ts';
import { rowAround } from '../outline/rows.ts';
import { patternOfText, rowTextMatcher } from './row-text.ts';

export interface Hit {
  element: Element;
  isExact: boolean;
}

type Scope = Root | Element;

const HOLDS_NO_TEXT = /^(?:script|style|template|noscript|head|textarea)$/;
const MAY_HAVE_ROLE: Record<string, string> = {
  button: 'button, input, summary',
  link: 'a, area',
  row: 'tr',
  listitem: 'li',
  heading: 'h1, h2, h3, h4, h5, h6',
  checkbox: 'input',
  radio: 'input',
  textbox: 'input, textarea, [contenteditable]',
};

const comparable = (text: string) => foldSpace(text).toLowerCase();

function hitsByText(elements: Element[], wanted: string, textsOf: (element: Element) => string[]): Hit[] {
  const needle = comparable(wanted);
  return elements.flatMap((element) => {
    const texts = textsOf(element).map(comparable);
    if (!texts.some((text) => text.includes(needle))) return [];
    return [{ element, isExact: texts.includes(needle) }];
  });
}

/** The innermost elements that contain the text. The search descends only into branches that contain it. */
function innermostWithText(scope: Scope, wanted: string): Element[] {
  // This pattern ignores spaces, which `hitsByText` checks afterwards.
  const pattern = new RegExp(patternOfText(wanted), 'i');
  const holders: Element[] = [];
  const pending: Scope[] = [scope];
  for (let current = pending.pop(); current; current = pending.pop()) {
    const inner: Element[] = [];
    const first = isElement(current) ? firstElementIn(current) : current.firstElementChild;
    for (let child = first; child; child = nextElementOf(child)) {
      if (pattern.test(textContentOf(child))) inner.push(child);
    }
    const readable = inner.filter((child) => !HOLDS_NO_TEXT.test(tagOf(child)));
    const holder = isElement(current) ? current : (current as ShadowRoot).host;
    if (holder && readable.length === 0) {
      const text = inner.length > 0 ? ownTextOf(holder) : textContentOf(current);
      if (pattern.test(text)) holders.push(holder);
    }
    for (const child of readable.reverse()) pending.push(child);
  }
  return holders;
}

function byText(wanted: string, top: Scope): Hit[] {
  const holders = scopesIn(top).flatMap((scope) => innermostWithText(scope, wanted));
  const inputs = selectEverywhere<HTMLInputElement>(
    'input:not([type=hidden], [type=checkbox], [type=radio]), textarea',
    top,
  );
  const textsOf = (element: Element) => {
    const isPlain = !firstElementIn(element) && !shadowOf(element);
    return isPlain ? [textContentOf(element)] : [textContentOf(element), renderedTextOf(element), ownTextOf(element)];
  };
  return [
    ...hitsByText(holders, wanted, textsOf),
    ...hitsByText(inputs, wanted, (input) => (isSensitive(input) ? [] : [(input as HTMLInputElement).value])),
  ];
}

function byRole({ value: role, name }: Extract<SelectorPart, { engine: 'role' }>, top: Scope): Hit[] {
  const candidates = selectEverywhere(`[role], ${Object.hasOwn(MAY_HAVE_ROLE, role) ? MAY_HAVE_ROLE[role] : '*'}`, top);
  const elements = candidates.filter((element) => roleOf(element) === role);
  if (name === undefined) return elements.map((element) => ({ element, isExact: true }));
  // Rows and the like are matched by their text, because computing thousands of accessible names is slow.
  const isNamedByText = (element: Element) => !isControl(element) && !matches(element, `img, ${ARIA_LABELLED}`);
  return hitsByText(elements, name, (element) => [
    isNamedByText(element) ? renderedTextOf(element) : shownNameOf(element),
  ]);
}

/** The rows that contain the text, semantic or not. Those that have it as whole words come first. */
function byRow(wanted: string, top: Scope): Hit[] {
  const matcher = rowTextMatcher(wanted);
  const holders = byText(wanted, top).filter(({ element }) => matcher.isIn(element));
  const { whole = [], cut = [] } = Object.groupBy(holders, ({ element }) =>
    matcher.isWholeWordsIn(element) ? 'whole' : 'cut',
  );
  return [...whole, ...cut].flatMap(({ element, isExact }) => {
    const row = rowAround(element);
    return row ? [{ element: row, isExact }] : [];
  });
}

function byLabel(wanted: string, top: Scope): Hit[] {
  const labelled = selectEverywhere(
    `input, select, textarea, button, meter, output, progress, ${ARIA_LABELLED}`,
    top,
  ).filter((element) => labelsOf(element).length > 0 || matches(element, ARIA_LABELLED));
  const fieldsFirst = [...labelled.filter(fieldKindOf), ...labelled.filter((element) => !fieldKindOf(element))];
  // "Email *" and "Email:" are exactly the label Email.
  const textsOf = (element: Element) => [nameOf(element), nameOf(element).replace(/[\s*:]+$/, '')];
  return hitsByText(fieldsFirst, wanted, textsOf);
}

function byCss(selector: string, top: Scope): Element[] {
  try {
    return selectEverywhere(selector, top);
  } catch {
    throw new ToolError(
      'invalid_selector',
      `"${selector}" is not valid CSS. The other forms are text=, ref=, role=, label=, placeholder=, testid=, row= and frame=.`,
    );
  }
}

/** Positions count from the tab's own document, which any frame can reach, so a cross-origin one finds itself too. */
function byFrame(value: string, top: Scope): Element[] {
  const positions = framePositionsIn(value);
  const start = top.ownerDocument?.defaultView ?? window.top;
  const placed = positions?.reduce<Window | null | undefined>(
    (view, position) => (view && position < view.length ? view[position] : undefined),
    start,
  );
  const isMeant = (view: Window) => (positions ? view === placed : view.location.href.startsWith(value));
  return viewsInPage()
    .filter(isMeant)
    .map((view) => rootElementOf(view.document));
}

/** Every element under `top` that one part of a selector chain matches, in document order. */
export function hitsOf(part: SelectorPart, top: Scope): Hit[] {
  const exactly = (elements: Element[]) => elements.map((element) => ({ element, isExact: true }));
  switch (part.engine) {
    case 'css':
      return exactly(byCss(part.value, top));
    case 'ref':
      return exactly([elementOfRef(part.value)]);
    case 'testid':
      return exactly(byCss(TEST_ID_ATTRIBUTES.map((name) => `[${name}="${CSS.escape(part.value)}"]`).join(), top));
    case 'frame':
      return exactly(byFrame(part.value, top));
    case 'text':
      return byText(part.value, top);
    case 'row':
      return byRow(part.value, top);
    case 'label':
      return byLabel(part.value, top);
    case 'placeholder':
      return hitsByText(selectEverywhere('[placeholder], [aria-placeholder]', top), part.value, (element) => [
        attribute(element, 'placeholder') ?? attribute(element, 'aria-placeholder') ?? '',
      ]);
    case 'role':
      return byRole(part, top);
  }
}
