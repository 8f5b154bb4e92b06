import { centerOf, distanceBetween, elementAt, elementsAt, topRectOf } from '../dom/geometry.ts';
import {
  attribute,
  contains,
  is,
  isAttached,
  isElement,
  nextElementOf,
  pageTitle,
  parentOf,
  previousElementOf,
  selectAll,
  selfAndAncestorsOf,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { hasScrolledFrom, scrollPositionOf } from '../dom/scroll-position.ts';
import { isVisible } from '../dom/visibility.ts';
import type { Point } from '../protocol.ts';
import type { Activity } from './activity.ts';
import type { Baseline } from './changes.ts';

/** A style for `:hover` may lift an element by this much. */
const MAX_HOVER_SHIFT_PX = 5;
const MAX_TRACKED = 2_000;
const PLACING_ATTRIBUTE = /^(?:d|points|transform|viewBox|[cr]?[xy][12]?|r|width|height|src|aria-valuenow)$/;
const PLACING_PROPERTY =
  /^(?:left|top|right|bottom|(?:m..-)?(?:width|height)|transform|translate|scale|rotate|zoom|order|clip-path|(?:inset|margin|flex|grid|background-position|background-size|-).*)$/;
/** What a library leaves behind when it has put an element back. */
const NO_TRANSFORM = /translate\w*\((?:0(?:px)?(?:, )?)+\)|scale\w*\(1\)|none|\s/g;

function placingStyleOf(cssText: string): string {
  const { style } = document.createElement('div');
  style.cssText = cssText;
  const declarations = [...style]
    .filter((name) => PLACING_PROPERTY.test(name))
    .map((name) => [name, style.getPropertyValue(name).replace(NO_TRANSFORM, '')]);
  return String(declarations.filter(([, value]) => value).sort());
}

/** Whether what is drawn at the point is on a canvas, whose pixels the DOM does not tell of. */
export function isOnCanvas(point: Point): boolean {
  const top = elementAt(point);
  if (!top) return false;
  // Events are often taken by a wordless layer over the canvas.
  const stack = textContentOf(top).trim() && !is(top, 'canvas') ? [] : elementsAt(point, top);
  return stack.some((element) => is(element, 'canvas'));
}

/** Where an element is among the others, and how far it is scrolled. */
function placeOf(element: Element) {
  const [previous, next] = [previousElementOf(element), nextElementOf(element)];
  return { element, parent: parentOf(element), previous, next, scrolled: scrollPositionOf(element) };
}

/** Tells whether a drag or a turn of the wheel has left anything different. What was put back does not count. */
export class Movement {
  readonly #observer = new MutationObserver((records) => this.#record(records));
  readonly #oldAttributes = new Map<Element, Map<string, string>>();
  /** For each element that was added or removed, whether it was in the page at the start. */
  readonly #wasInPage = new Map<Element, boolean>();
  readonly #places: ReturnType<typeof placeOf>[];
  readonly #center: Point;
  readonly #pageName = pageTitle() + location.href;
  #hasEditedField = false;

  /** `subject` is the element under the pointer. */
  constructor(
    private readonly activity: Activity,
    private readonly baseline: Baseline | undefined,
    private readonly subject: Element,
  ) {
    this.#places = [...selfAndAncestorsOf(subject)].map(placeOf);
    this.#center = centerOf(topRectOf(subject));
    const options = { subtree: true, childList: true, attributeOldValue: true };
    activity.lease.hold(() => {
      for (const root of activity.roots) this.#observer.observe(root, options);
    });
    activity.lease.onEnd(() => this.#observer.disconnect());
    activity.on('input', () => {
      this.#hasEditedField = true;
    });
  }

  #record(records: MutationRecord[]): void {
    for (const { target, attributeName, oldValue, addedNodes, removedNodes } of records) {
      if (this.#oldAttributes.size + this.#wasInPage.size > MAX_TRACKED) return;
      if (attributeName && isElement(target)) {
        const old = this.#oldAttributes.get(target) ?? new Map<string, string>();
        if (!old.has(attributeName)) this.#oldAttributes.set(target, old.set(attributeName, oldValue ?? ''));
      }
      const removed = new Set(removedNodes);
      for (const element of [...removed, ...addedNodes].filter(isElement)) {
        if (!this.#wasInPage.has(element)) this.#wasInPage.set(element, removed.has(element));
      }
    }
  }

  /** The subject, or the item around it, if that now has another parent or other neighbours. */
  get movedItem(): Element | undefined {
    return this.#places.find(({ element, parent, previous, next }) => {
      const now = placeOf(element);
      return isAttached(element) && (now.parent !== parent || (now.previous !== previous && now.next !== next));
    })?.element;
  }

  /** The item has only changed places in its own list, although the destination is outside that list. */
  hasStoppedShortOf(destination: Element): boolean {
    const item = this.movedItem;
    const list = this.#places.find(({ element }) => element === item)?.parent;
    return Boolean(item && list && parentOf(item) === list && isAttached(destination) && !contains(list, destination));
  }

  #changedAttributes(): { element: Element; name: string; old: string; now: string }[] {
    return [...this.#oldAttributes]
      .filter(([element]) => this.#wasInPage.get(element) !== false && isAttached(element))
      .filter(([element]) => !this.activity.isBackground(element))
      .flatMap(([element, olds]) =>
        [...olds].map(([name, old]) => ({ element, name, old, now: attribute(element, name) ?? '' })),
      )
      .filter(({ old, now }) => old.trim() !== now.trim());
  }

  /** A page that draws the same elements anew has not changed. */
  #hasOtherElements(): boolean {
    const signatureOf = (element: Element) => `${tagOf(element)} ${textContentOf(element)}`;
    const tracked = [...this.#wasInPage].filter(([element]) => !/^(?:style|script|link)$/.test(tagOf(element)));
    const added = tracked.filter(([element, wasInPage]) => !wasInPage && isAttached(element));
    const removed = tracked.filter(([element, wasInPage]) => wasInPage && !isAttached(element));
    const [before, after] = [removed, added].map((list) => String(list.map(([each]) => signatureOf(each)).sort()));
    // A straight wire has no height, so it counts by its length.
    const isDrawn = (element: Element) => isVisible(element) || 'getBBox' in element || selectAll(element, 'svg')[0];
    return before !== after && (removed.length > added.length || added.some(([element]) => isDrawn(element)));
  }

  #hasSubjectMoved(): boolean {
    if (this.#places.some(({ scrolled }) => hasScrolledFrom(scrolled))) return true;
    if (!isAttached(this.subject)) return false;
    return distanceBetween(centerOf(topRectOf(this.subject)), this.#center) > MAX_HOVER_SHIFT_PX;
  }

  /** Something has moved, come or gone, or the page says something else. */
  get hasHappened(): boolean {
    this.#record(this.#observer.takeRecords());
    if (this.#hasEditedField || this.#pageName !== pageTitle() + location.href) return true;
    if (this.#hasSubjectMoved() || this.movedItem || this.#hasOtherElements()) return true;
    const hasPlaced = this.#changedAttributes().some(({ name, old, now }) =>
      name === 'style' ? placingStyleOf(old) !== placingStyleOf(now) : PLACING_ATTRIBUTE.test(name),
    );
    return hasPlaced || (this.baseline?.differsAt(this.activity.changedElements) ?? false);
  }

  /** The page has marked another element in some way, such as with a class, whose meaning is not known. */
  get hasMarkedOthers(): boolean {
    return this.#changedAttributes().some(
      ({ element }) => !contains(element, this.subject) && !contains(this.movedItem ?? this.subject, element),
    );
  }
}
