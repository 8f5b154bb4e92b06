/**
 * A form's controls shadow the form's own properties (`<input name="children">`), so code that may meet any
 * element reads it through the prototypes. That also works on the nodes of other frames, where `instanceof` fails.
 */

function method<Owner, Args extends unknown[], Result>(native: (this: Owner, ...args: Args) => Result) {
  // A walk makes these calls some 100,000 times before the engine has optimised it, so a wrapper of ours would show.
  return Function.prototype.call.bind(native) as (owner: Owner, ...args: Args) => Result;
}

function getter<Owner extends object, Name extends keyof Owner>(prototype: Owner, name: Name) {
  return method(Object.getOwnPropertyDescriptor(prototype, name)?.get as (this: Owner) => Owner[Name]);
}

const { ELEMENT_NODE, TEXT_NODE } = Node;

const typeOf = getter(Node.prototype, 'nodeType');
const firstChildOf = getter(Node.prototype, 'firstChild');
const nextSiblingOf = getter(Node.prototype, 'nextSibling');
export const isConnected = getter(Node.prototype, 'isConnected');
export const tagOf = getter(Element.prototype, 'localName');
export const shadowOf = getter(Element.prototype, 'shadowRoot');
export const attributesOf = getter(Element.prototype, 'attributes');
export const firstElementIn = getter(Element.prototype, 'firstElementChild');
export const nextElementOf = getter(Element.prototype, 'nextElementSibling');
export const previousElementOf = getter(Element.prototype, 'previousElementSibling');
const parentNodeOf = getter(Node.prototype, 'parentNode');
export const documentOf = getter(Node.prototype, 'ownerDocument') as (element: Element) => Document;
const slotOf = getter(Element.prototype, 'assignedSlot');
const rawTextOf = getter(Node.prototype, 'textContent');
const innerTextOf = getter(HTMLElement.prototype, 'innerText');

// Outside an isolated world, an image, form or frame shadows the document's properties too (`<form name="title">`).
const rawBodyOf = getter(Document.prototype, 'body');
const titleOf = getter(Document.prototype, 'title');
const isHidden = getter(Document.prototype, 'hidden');
export const pageTitle = () => titleOf(document);
export const isPageHidden = () => isHidden(document);

export const ALL_MUTATIONS = { subtree: true, childList: true, attributes: true, characterData: true };

export type Root = Document | ShadowRoot;
export type View = Window & typeof globalThis;

export function isElement(node: Node): node is Element {
  return typeOf(node) === ELEMENT_NODE;
}

export function isText(node: Node): node is Text {
  return typeOf(node) === TEXT_NODE;
}

export function isHtml(element: Element): element is HTMLElement {
  return 'innerText' in element;
}

export function is<Tag extends keyof HTMLElementTagNameMap>(
  element: Element,
  tag: Tag,
): element is HTMLElementTagNameMap[Tag] {
  return tagOf(element) === tag;
}

export const attribute: (element: Element, name: string) => string | null = method(Element.prototype.getAttribute);
export const hasAttributes: (element: Element) => boolean = method(Element.prototype.hasAttributes);
export const matches: (element: Element, selector: string) => boolean = method(Element.prototype.matches);
export const rectOf: (element: Element) => DOMRect = method(Element.prototype.getBoundingClientRect);

/** False if the page cancelled the event. */
export function fire(target: EventTarget, event: Event): boolean {
  return EventTarget.prototype.dispatchEvent.call(target, event);
}

/** Keeps an event from the page's listeners, and from having its default effect. */
export function suppress(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function isLaidOut(element: Element): boolean {
  return Element.prototype.checkVisibility.call(element);
}

export function selectAll<Found extends Element = Element>(scope: Root | Element, selector: string): Found[] {
  const owner = isElement(scope) ? Element : typeOf(scope) === Node.DOCUMENT_NODE ? Document : DocumentFragment;
  const query = owner.prototype.querySelectorAll;
  return [...(query.call(scope, selector) as NodeListOf<Found>)];
}

/** A document has no element at all after `document.open()`, and then reads as an empty page. */
export function rootElementOf(owner: Document): HTMLElement {
  return owner.documentElement ?? owner.createElement('html');
}

export function bodyOf(owner: Document): Element {
  return rawBodyOf(owner) ?? rootElementOf(owner);
}

export function isWholePage(element: Element): boolean {
  return element === bodyOf(document) || element === document.documentElement;
}

export function viewOf(element: Element): View {
  return documentOf(element).defaultView ?? window;
}

/** What is in no tree counts as its document's. */
export function rootOf(node: Node): Root {
  const root = Node.prototype.getRootNode.call(node);
  return isElement(root) ? documentOf(root) : (root as Root);
}

/** The first target to hear an event that does not leave the root's tree. */
export function eventTopOf(root: Root): EventTarget {
  return (root as Document).defaultView ?? root;
}

export function textContentOf(node: Node): string {
  return rawTextOf(node) ?? '';
}

/** Text as it is laid out: line breaks kept, hidden parts left out. */
export function renderedTextOf(element: Element): string {
  return isHtml(element) ? innerTextOf(element) : textContentOf(element);
}

/** The parent in the flat tree: through slots, shadow roots and same-origin frames. */
export function parentOf(node: Node): Element | undefined {
  const parent = (isElement(node) && slotOf(node)) || parentNodeOf(node);
  if (!parent) return undefined;
  if (isElement(parent)) return parent;
  if (typeOf(parent) === Node.DOCUMENT_FRAGMENT_NODE) return (parent as ShadowRoot).host;
  const view = (parent as Document).defaultView;
  return view === window ? undefined : (view?.frameElement ?? undefined);
}

export function parentInDocument(element: Element): Element | undefined {
  return tagOf(element) === 'html' ? undefined : parentOf(element);
}

/** The element and its ancestors, innermost first. */
export function* selfAndAncestorsOf(element: Element): Generator<Element> {
  for (let current: Element | undefined = element; current; current = parentOf(current)) yield current;
}

/** The ancestor that is so many levels up, or the outermost if there are fewer. */
export function ancestorOf(element: Element, levels: number): Element {
  return [...selfAndAncestorsOf(element)].slice(0, levels + 1).at(-1) ?? element;
}

export function findUp(element: Element, test: (candidate: Element) => unknown): Element | undefined {
  for (let candidate: Element | undefined = element; candidate; candidate = parentOf(candidate)) {
    if (test(candidate)) return candidate;
  }
  return undefined;
}

export function closest(element: Element, selector: string): Element | undefined {
  return findUp(element, (candidate) => matches(candidate, selector));
}

export function contains(outer: Element, inner: Element): boolean {
  return findUp(inner, (candidate) => candidate === outer) !== undefined;
}

/** Leaves out each element that is inside another of them. */
export function outermostOf(elements: Element[]): Element[] {
  return elements.filter((element) => !elements.some((other) => other !== element && contains(other, element)));
}

/** The children in the flat tree: a shadow root's in place of its host's, and a slot's assigned nodes. */
export function flatChildrenOf(element: Element): Node[] {
  const assigned = is(element, 'slot') ? element.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  const children: Node[] = [];
  for (let child = firstChildOf(shadowOf(element) ?? element); child; child = nextSiblingOf(child)) {
    children.push(child);
  }
  return children;
}

export function childElementsOf(element: Element): Element[] {
  return flatChildrenOf(element).filter(isElement);
}

/** These elements and the first few inside them, level by level, up to `limit` in all. */
export function withFirstDescendants(tops: Element[], limit: number): Element[] {
  const elements = tops.slice(0, limit);
  for (const element of elements) elements.push(...childElementsOf(element).slice(0, limit - elements.length));
  return elements;
}

/** Whether the element is in a document, and that document is still in a tab or a frame. */
export function isAttached(element: Element): boolean {
  return isConnected(element) && documentOf(element).defaultView !== null;
}

export function ownTextOf(element: Element): string {
  return flatChildrenOf(element).filter(isText).map(textContentOf).join('');
}
