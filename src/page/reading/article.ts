import { joinNotes } from '../../core/text.ts';
import { resolveAddress } from '../dom/addresses.ts';
import { memoized } from '../dom/cache.ts';
import { copiedTexts } from '../dom/editors.ts';
import { shownNameOf } from '../dom/icons.ts';
import {
  attribute,
  bodyOf,
  closest,
  documentOf,
  hasAttributes,
  is,
  isText,
  matches,
  outermostOf,
  renderedTextOf,
  selectAll,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { roleOf } from '../dom/roles.ts';
import { isFrame, selectEverywhere } from '../dom/roots.ts';
import { drawnChildrenOf, shownTextOf, visibleTextOf } from '../dom/text.ts';
import { isInHiddenSubtree, isVisible, styleOf } from '../dom/visibility.ts';
import { type Selection, selected, whyUnreadable } from './content.ts';
import { PARTLY_READ_NOTE, withWholeEditors } from './editors.ts';

const MAX_COPY_DEPTH = 100;
/** Converting to Markdown takes about a second for every 5,000 elements. */
const MAX_ELEMENTS = 15_000;
const KEPT_ATTRIBUTES = ['id', 'class', 'role', 'alt', 'colspan', 'rowspan', 'start', 'lang'];
const LEFT_OUT = /^(?:input|select|script|style|svg|noscript|embed|object)$/;
const SURROUNDING_ROLES = /^(?:navigation|banner|contentinfo|complementary|search|menubar)$/;
const SURROUNDING_NAMES =
  /(?:^|[\s_-])(?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|cookies?|advert|ads)(?:$|\s)/i;
const MAX_SURROUNDING_SHARE = 0.7;

interface Copying {
  owner: Document;
  elementsLeft: number;
  skips(element: Element): boolean;
}

function codeBlockOf(text: string, owner: Document): Node {
  const block = owner.createElement('pre');
  block.appendChild(owner.createElement('code')).append(text);
  return block;
}

function copyAttributes(element: Element, copy: Element): void {
  for (const name of KEPT_ATTRIBUTES) {
    const value = attribute(element, name);
    if (value !== null) copy.setAttribute(name, value);
  }
  for (const name of isFrame(element) ? [] : ['href', 'src']) {
    const value = attribute(element, name);
    if (value === null) continue;
    // Defuddle knows footnotes and their back links by an address that is only a fragment.
    const isInPage = value.startsWith('#') && documentOf(element).getElementById(value.slice(1));
    const address = isInPage ? value : resolveAddress(value, element.baseURI);
    if (address) copy.setAttribute(name, address);
  }
}

/** Copies what a person can see, with shadow roots and frames inlined and with inputs left out. */
function renderedCopyOf(element: Element, copying: Copying, depth = 0): Node {
  const { owner } = copying;
  if (depth > MAX_COPY_DEPTH) return owner.createTextNode(visibleTextOf(element));
  if (copiedTexts.has(element)) return codeBlockOf(visibleTextOf(element), owner);
  const tag = tagOf(element);
  const copy = owner.createElement(/^(?:i?frame|body|form|slot)$|[^a-z\d]/.test(tag) ? 'div' : tag);
  if (hasAttributes(element)) copyAttributes(element, copy);
  for (const child of drawnChildrenOf(element)) {
    if (isText(child)) {
      copy.append(shownTextOf(child, element));
      continue;
    }
    const inner = child as Element;
    const isUnseenImage = is(inner, 'img') && styleOf(inner).visibility !== 'visible';
    if (LEFT_OUT.test(tagOf(inner)) || isUnseenImage || copying.skips(inner)) continue;
    if (--copying.elementsLeft < 0) break;
    copy.append(renderedCopyOf(inner, copying, depth + 1));
  }
  const isIconLink = tag === 'a' && !textContentOf(copy).trim() && !copy.querySelector('img') && isVisible(element);
  if (isIconLink && attribute(element, 'href')?.[0] !== '#') copy.append(shownNameOf(element));
  return copy;
}

const lengthOf = memoized((element: Element) => renderedTextOf(element).length);

/** For a page that does not mark its main content. */
function surroundsContent(element: Element): boolean {
  const hasRole = SURROUNDING_ROLES.test(roleOf(element) ?? '');
  const names = `${attribute(element, 'id') ?? ''} ${attribute(element, 'class') ?? ''}`;
  if (!hasRole && !SURROUNDING_NAMES.test(names)) return false;
  if (matches(element, 'article *, :has(h1, article)')) return false;
  // An index has navigation as its content, and a restaurant's menu is no navigation.
  if (lengthOf(element) > lengthOf(bodyOf(document)) * MAX_SURROUNDING_SHARE) return false;
  const linked = selectAll(element, 'a, button').reduce((sum, link) => sum + lengthOf(link), 0);
  return hasRole || linked > lengthOf(element) / 2;
}

/**
 * The page without what surrounds its content, going by what the page calls its parts. Judging by the density of
 * links, as readers do, would drop the very thing that a list of issues or of search results is there for.
 */
function mainContent(): { elements: Element[]; skips: Copying['skips'] } {
  const mains = selectEverywhere('main, [role=main]').filter(
    (main) => main.ownerDocument === document && isVisible(main),
  );
  const tops = mains.length > 0 ? outermostOf(mains) : [bodyOf(document)];
  const skips = mains.length > 0 ? () => false : surroundsContent;
  const headline = selectAll(document, 'h1').find(isVisible);
  const isApart = headline && !closest(headline, 'main, [role=main]') && !tops.some((top) => top.querySelector('h1'));
  return { elements: isApart ? [headline, ...tops] : tops, skips };
}

export function articleHtml(request: Selection & { maxElements?: number }) {
  const picked = selected(request);
  const { elements, skips } = request.selector === undefined ? mainContent() : { ...picked, skips: () => false };
  const owner = document.implementation.createHTMLDocument();
  const copying = { owner, elementsLeft: request.maxElements ?? MAX_ELEMENTS, skips };
  let returned = 0;
  const editorNote = withWholeEditors(elements, (isWhole) => {
    for (const element of elements) {
      if (--copying.elementsLeft < 0) break;
      if (!isInHiddenSubtree(element)) owner.body.append(renderedCopyOf(element, copying));
      returned++;
    }
    return !isWhole && PARTLY_READ_NOTE;
  });
  return {
    html: owner.documentElement.outerHTML,
    isWhole: copying.elementsLeft >= 0,
    matched: picked.matched,
    returned: Math.min(returned, picked.elements.length),
    note: joinNotes(whyUnreadable(picked.elements), editorNote),
  };
}
