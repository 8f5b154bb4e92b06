import { type Context, type FrameStep, parentOf, wrap } from './shim.ts';

const positionOf = (pane: Element) => `${pane.scrollLeft} ${pane.scrollTop}`;

function selfAndAncestorsOf(element: Element): Element[] {
  const parent = parentOf(element);
  return [element, ...(parent ? selfAndAncestorsOf(parent) : [])];
}

/** A smooth scroll takes frames of the browser's own, so in a hidden tab it would never start. */
function instantly(name: string, args: unknown[]): unknown {
  const [first, second] = args;
  if (typeof first === 'object') return { ...first, behavior: 'instant' };
  if (name !== 'scrollIntoView') return { left: first, top: second, behavior: 'instant' };
  return { block: first === false ? 'end' : 'start', behavior: 'instant' };
}

/** Fires the scroll events that follow from the page's own scrolling. The library fires those for its scrolling. */
export function shimScrolling({ view, isActive, wantFrame }: Context): FrameStep {
  const { Element, HTMLElement } = view;
  const { scrollTo } = Element.prototype;
  /** The panes that may have moved since the last frame, and where each was before. */
  const positions = new Map<Element, string>();
  const rootPane = () => view.document.scrollingElement ?? view.document.documentElement;
  const targetOf = (pane: Element) => (pane === rootPane() ? view.document : pane);
  let untilFrame = new AbortController();

  function track(pane: Element, position: string): void {
    positions.set(pane, position);
    // The library fires the event for its own scrolling, and the browser for what happens while the tab is shown.
    const update = () => positions.set(pane, positionOf(pane));
    targetOf(pane).addEventListener('scroll', update, { signal: untilFrame.signal });
  }

  function moving(panes: Element[], move: () => unknown): unknown {
    if (!document.hidden) return move();
    const before = panes.map((pane) => ({ pane, position: positionOf(pane) }));
    const result = move();
    for (const { pane, position } of before) {
      if (positionOf(pane) === position) continue;
      if (!positions.has(pane)) track(pane, position);
      wantFrame();
    }
    return result;
  }

  function wrapMethod<Self extends object>(owner: Self, name: string, panesOf: (self: Self) => Element[]): void {
    wrap(owner, name, (callOriginal, self, args) =>
      moving(panesOf(self), () => (isActive() ? callOriginal(instantly(name, args)) : callOriginal(...args))),
    );
  }

  for (const name of ['scroll', 'scrollTo', 'scrollBy']) {
    wrapMethod(view, name, () => [rootPane()]);
    wrapMethod(Element.prototype, name, (pane) => [pane]);
  }
  wrapMethod(Element.prototype, 'scrollIntoView', selfAndAncestorsOf);
  for (const [name, side] of Object.entries({ scrollTop: 'top', scrollLeft: 'left' })) {
    wrap(Element.prototype, name, (callOriginal, pane, [to]) =>
      moving([pane], () =>
        isActive()
          ? scrollTo.call<Element, [object], void>(pane, { [side]: to, behavior: 'instant' })
          : callOriginal(to),
      ),
    );
  }
  wrap(HTMLElement.prototype, 'focus', (callOriginal, element, args) =>
    moving(selfAndAncestorsOf(element), () => callOriginal(...args)),
  );

  return () => {
    const moved = [...positions].filter(([pane, position]) => positionOf(pane) !== position);
    positions.clear();
    untilFrame.abort();
    untilFrame = new AbortController();
    // A link to a fragment scrolls the page through none of these functions.
    const root = rootPane();
    if (root) track(root, positionOf(root));
    for (const [pane] of moved) {
      const bubbles = pane === rootPane();
      const types = 'onscrollend' in pane ? ['scroll', 'scrollend'] : ['scroll'];
      for (const type of types) targetOf(pane).dispatchEvent(new view.Event(type, { bubbles }));
    }
    return moved.length > 0;
  };
}
