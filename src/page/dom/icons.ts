import { excerpt } from '../../core/excerpt.ts';
import { foldSpace } from '../../core/text.ts';
import { memoized } from './cache.ts';
import { nameOf } from './names.ts';
import {
  attribute,
  attributesOf,
  is,
  parentOf,
  rootOf,
  tagOf,
  textContentOf,
  viewOf,
  withFirstDescendants,
} from './nodes.ts';
import { withoutPasswords } from './passwords.ts';
import { FIELD_ROLES, roleOf } from './roles.ts';
import { layoutOf, styleOf } from './visibility.ts';

const MAX_PARTS = 8;
const MAX_NAME_CHARS = 60;
const TOOLTIP_ATTRIBUTE =
  /^(?:aria-label|alt|(?:data-(?:\w+-)?)?(?:original-)?title|(?:data-)?(?:\w+-?)?(?:tooltip|tippy)(?:-(?:content|text|title))?|data-(?:tip|hint|label))$/;
/** Icon sets put a prefix before the icon's name. Most have "icon" in it, and these do not. */
const ICON_CLASS =
  /^(?:.*icons?|fa|bi|mdi|ti|ri|pi|ph|bxs?|la|lucide|feather|ion|i)[-_]+(.+)|^(.+?)[-_]*Icon$|^(.+)[-_]icon$/;
/** Words that say how a control looks or what state it is in, and not what it does. */
const FILLER =
  /^(?:icons?|ico?|svg|img|btn|button|link|js|ui|is|has|wrapper|container|root|inner|only|solid|regular|light|outlined?|filled|fill|line|round(?:ed)?|fw|spin|x{0,2}[sl]|sm|md|lg|tiny|mini|small|medium|large|size|primary|secondary|default|ghost|active|hover|focus(?:ed)?|disabled|selected|clickable|pointer|material|symbols|.*\d.*|.)$/;
/** The classes of an icon's strokes say how they are coloured. */
const SHAPES = /^(?:path|rect|circle|ellipse|line|polyline|polygon|g)$/;
/** Icon fonts draw characters from the private use area, which mean nothing as text. */
const PRIVATE_USE = /\p{Co}/gu;

function wordsIn(identifier: string | null | undefined): string {
  if (identifier === 'x' || identifier === 'link') return identifier;
  const words = (identifier ?? '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\d]+/u);
  return [...new Set(words)].filter((word) => word && !FILLER.test(word)).join(' ');
}

function fileNameIn(address: string | null | undefined): string | undefined {
  if (!address || /^(?:data|blob|javascript):/.test(address)) return undefined;
  const path = address.replace(/[?#].*|\/$/gs, '');
  return path.slice(path.lastIndexOf('/') + 1).replace(/\.\w+$/, '');
}

const classesOf = (element: Element) => attribute(element, 'class')?.split(/\s+/) ?? [];

function firstOf<Item>(items: Item[], read: (item: Item) => string | undefined): string {
  for (const item of items) {
    const found = read(item);
    if (found) return found;
  }
  return '';
}

const partsOf = (element: Element) => withFirstDescendants([element], MAX_PARTS);

function ownTooltipOf(element: Element): string {
  if (tagOf(element) === 'title') return foldSpace(textContentOf(element));
  return firstOf([...attributesOf(element)], ({ name, value }) => {
    const isWording = TOOLTIP_ATTRIBUTE.test(name) && !/^(?:true|false)$/.test(value);
    return isWording ? foldSpace(value) : undefined;
  });
}

function ownIconOf(element: Element): string {
  const tag = tagOf(element);
  if (tag === 'use') return wordsIn((attribute(element, 'href') ?? attribute(element, 'xlink:href'))?.split('#')[1]);
  const named = ['data-icon', 'icon', 'data-lucide', ...(tag.endsWith('icon') ? ['name'] : [])];
  const fromClass = (name: string) => wordsIn(ICON_CLASS.exec(name)?.slice(1).find(Boolean));
  return (
    firstOf(named, (name) => wordsIn(attribute(element, name)?.split(':').at(-1))) ||
    firstOf([attribute(element, 'data-testid') ?? '', ...classesOf(element).reverse()], fromClass)
  );
}

function pictureFileOf(element: Element): string {
  const { backgroundImage, maskImage } = styleOf(element);
  return wordsIn(fileNameIn(attribute(element, 'src') ?? /url\("(.*?)"/.exec(backgroundImage + maskImage)?.[1]));
}

/** The character that a style sheet draws in the element, such as a cross or an arrow. */
function glyphOf(element: Element): string {
  return firstOf(['::before', '::after'], (pseudo) => {
    const content = /^"([^"\\]*)"$/.exec(viewOf(element).getComputedStyle(element, pseudo).content)?.[1] ?? '';
    return hasWording(content) ? content : undefined;
  });
}

function descriptionOf(element: Element): string {
  const description = rootOf(element).getElementById(attribute(element, 'aria-describedby') ?? '');
  return description ? textContentOf(description) : '';
}

/** The words that the page's code has for the element. */
function identifierOf(element: Element): string {
  const attributes = ['data-action', 'data-command', 'data-testid', 'name', 'id'];
  const handler = /^\s*(?:return )?([\w.]+)\(/.exec(attribute(element, 'onclick') ?? '')?.[1];
  const address = attribute(element, 'href');
  const identifiers = [...attributes.map((name) => attribute(element, name)), handler];
  const classes = classesOf(element).filter(Boolean);
  // A long list of classes is one of utilities, which are about looks.
  const fromClasses = () => (classes.length <= 3 ? wordsIn(classes.join(' ')) : '');
  return firstOf(identifiers, wordsIn) || fileNameIn(address) || fromClasses();
}

/** A shape that is alone in its group is placed, and so told apart from its like, by that group. */
function groupAround(element: Element): Element[] {
  const group = parentOf(element);
  return group && tagOf(group) === 'g' && group.childElementCount === 1 ? [group] : [];
}

export function tooltipOf(element: Element): string {
  return firstOf(partsOf(element), ownTooltipOf);
}

export function iconOf(element: Element): string {
  const isDrawnIcon = (part: Element) => layoutOf(part).display !== 'none' && !SHAPES.test(tagOf(part));
  return firstOf(partsOf(element).filter(isDrawnIcon).reverse(), ownIconOf);
}

export function hasWording(text: string): boolean {
  return /[^\s\p{Co}]/u.test(text);
}

/** A name for an element that shows no words, from whatever tells it apart: best what was written for people. */
export function guessNameOf(element: Element): string {
  const parts = partsOf(element);
  const unseenText = () => (parts.some((part) => is(part, 'style')) ? '' : textContentOf(element));
  const sources = [
    () => tooltipOf(element),
    unseenText,
    () => descriptionOf(element),
    () => iconOf(element),
    () => firstOf(parts, pictureFileOf),
    () => firstOf([...groupAround(element), ...parts], identifierOf),
    () => firstOf(parts, glyphOf),
  ];
  const name = firstOf(sources, (source) => foldSpace(source().replace(PRIVATE_USE, '')));
  return excerpt(withoutPasswords(name), MAX_NAME_CHARS);
}

/** The name on a control's line: its accessible name, or a guess if it has none. */
export const shownNameOf = memoized((element: Element): string => {
  const name = nameOf(element);
  if (hasWording(name)) return name;
  const isField = FIELD_ROLES.has(roleOf(element) ?? '') || /^(?:input|select)$/.test(tagOf(element));
  if (isField) return excerpt(foldSpace(attribute(element, 'name') ?? name), MAX_NAME_CHARS);
  return roleOf(element) === 'listbox' ? name : guessNameOf(element);
});
