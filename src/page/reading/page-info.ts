import { excerpt } from '../../core/excerpt.ts';
import { pageOf } from '../../core/paging.ts';
import { foldSpace, includesIgnoringCase } from '../../core/text.ts';
import { resolveAddress } from '../dom/addresses.ts';
import { describe } from '../dom/describe.ts';
import { fieldKindOf } from '../dom/fields.ts';
import { hasWording, shownNameOf } from '../dom/icons.ts';
import { ARIA_LABELLED, nameOf } from '../dom/names.ts';
import {
  attribute,
  bodyOf,
  firstElementIn,
  matches,
  pageTitle,
  selectAll,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { startOfText, visibleTextOf } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { refFor } from '../outline/refs.ts';
import { findAll } from '../selectors/locate.ts';

const MAX_HEADINGS = 30;
const MAX_MAPPED_LINKS = 1_000;

interface Paging {
  limit: number;
  offset: number;
}

export function query(request: Paging & { selector: string; exact: boolean; visibleOnly: boolean; verbose: boolean }) {
  const all = findAll(request.selector, request.exact).map((element, index) => ({ element, index }));
  const wanted = request.visibleOnly ? all.filter(({ element }) => isVisible(element)) : all;
  const { items, nextOffset } = pageOf(wanted, request);
  const elements = items.map(({ element, index }) => ({
    ...describe(element, request.verbose),
    index,
    ref: refFor(element),
  }));
  return { total: all.length, elements, nextOffset };
}

interface Link {
  element: Element;
  href: string;
  text(): string;
}

function allLinks(): Link[] {
  return selectEverywhere('a[href]').map((element) => {
    const written = attribute(element, 'href') ?? '';
    const href = resolveAddress(written, element.baseURI) ?? written;
    const text = () => excerpt(foldSpace(visibleTextOf(element, 200)) || shownNameOf(element), 200, '');
    return { element, href, text };
  });
}

/** Measuring what is visible is slow, and a link of plain text can show nothing but that text. */
function mayMention({ element, href }: Link, wanted: string): boolean {
  const text = foldSpace(textContentOf(element));
  const isPlain = hasWording(text) && !firstElementIn(element) && !matches(element, ARIA_LABELLED);
  return !isPlain || includesIgnoringCase(`${href} ${text}`, wanted);
}

function mentions(link: Link, wanted: string): boolean {
  if (includesIgnoringCase(link.href, wanted)) return true;
  return mayMention(link, wanted) && includesIgnoringCase(`${link.href} ${link.text()}`, wanted);
}

export function links(request: Paging & { query?: string; unique: boolean }) {
  const { query: wanted, unique } = request;
  const all = allLinks();
  const matching = wanted ? all.filter((link) => mentions(link, wanted)) : all;
  const firstOfEachHref = () =>
    [...Map.groupBy(matching, ({ href }) => href).values()].flatMap((same) => same.slice(0, 1));
  const kept = unique ? firstOfEachHref() : matching;
  const { items, nextOffset } = pageOf(kept, request);
  return {
    total: all.length,
    matched: matching.length,
    /** How many links were left out because `unique` was set and an earlier one has their address. */
    collapsed: matching.length - kept.length,
    returned: items.length,
    links: items.map(({ element, href, text }) => ({ text: text(), href, visible: isVisible(element) })),
    nextOffset,
  };
}

export function info() {
  const count = (selector: string) => selectEverywhere(selector).length;
  const headings = selectEverywhere('h1, h2, h3')
    .map((heading) => ({ level: tagOf(heading), text: excerpt(foldSpace(visibleTextOf(heading, 150)), 150, '') }))
    .filter(({ text }) => text);
  const [description] = selectAll<HTMLMetaElement>(document, 'meta[name=description]');
  return {
    title: pageTitle(),
    url: location.href,
    ready: document.readyState,
    description: description ? excerpt(description.content, 1_000, '') : null,
    headings: headings.slice(0, MAX_HEADINGS),
    truncated: headings.length > MAX_HEADINGS || undefined,
    counts: {
      links: count('a[href]'),
      forms: count('form'),
      inputs: count('input, textarea, select'),
      buttons: count('button, [role=button], input[type=submit], input[type=button]'),
      iframes: count('iframe'),
    },
    textLength: startOfText(bodyOf(document)).length,
  };
}

/** The links that a crawl can follow, and the forms that it lists without submitting them. */
export function siteMap() {
  const forms = selectEverywhere('form').map((form) => ({
    action: excerpt(Reflect.get(HTMLFormElement.prototype, 'action', form), 300, ''),
    method: Reflect.get(HTMLFormElement.prototype, 'method', form).toUpperCase(),
    fields: selectAll(form, 'input, select, textarea')
      .filter(fieldKindOf)
      .slice(0, 30)
      .map((field) => excerpt(attribute(field, 'name') || nameOf(field), 60, '')),
  }));
  const mapped = allLinks()
    .slice(0, MAX_MAPPED_LINKS)
    .map(({ element, href, text }) => ({
      href,
      text: text(),
      isDownload: attribute(element, 'download') !== null,
      method: attribute(element, 'data-method') ?? attribute(element, 'data-turbo-method') ?? undefined,
    }));
  return { links: mapped, forms: forms.slice(0, 10) };
}
