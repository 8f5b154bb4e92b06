import { IS_WEBKIT } from '../dom/engine.ts';
import { isAttached, type View } from '../dom/nodes.ts';
import { injectScript, newChannelName } from '../scripts/main-world.ts';

/**
 * Runs in the page's own world, from its source, so it may use nothing from outside itself. It answers for the mouse
 * until it hears `${channel}-end`, and tells of each capture with an event on the element.
 */
function replaceCaptureMethods(channel: string): void {
  let captor: Element | undefined;
  const replacements = {
    setPointerCapture(this: Element) {
      captor = this;
      this.dispatchEvent(new Event(`${channel}-set`, { composed: true }));
    },
    releasePointerCapture(this: Element) {
      if (captor !== this) return;
      captor = undefined;
      this.dispatchEvent(new Event(`${channel}-release`, { composed: true }));
    },
    hasPointerCapture(this: Element) {
      return captor === this;
    },
  };
  const replaceIn = (view: View) => {
    const { prototype } = view.Element;
    const { setPointerCapture, releasePointerCapture, hasPointerCapture } = prototype;
    const restore = () => Object.assign(prototype, { setPointerCapture, releasePointerCapture, hasPointerCapture });
    addEventListener(`${channel}-end`, restore, { once: true });
    Object.assign(prototype, replacements);
    // The prototype of a window of another origin reads as null.
    for (let index = 0; index in view; index++) if (Object.getPrototypeOf(view[index])) replaceIn(view[index] as View);
  };
  replaceIn(window);
}

/** A browser lets a page capture only a pointer that is really pressed, so this stands in for it during one drag. */
export class PointerCapture {
  readonly #channel = newChannelName();
  readonly #listening = new AbortController();
  #captor: Element | undefined;

  constructor(view: View) {
    const options = { capture: true, signal: this.#listening.signal };
    const note = (event: Event) => {
      this.#captor = event.type.endsWith('-set') ? (event.composedPath()[0] as Element) : undefined;
    };
    for (const type of ['set', 'release']) view.addEventListener(`${this.#channel}-${type}`, note, options);
    // In Safari the library runs in the page's world already.
    if (IS_WEBKIT) replaceCaptureMethods(this.#channel);
    else injectScript(`(${replaceCaptureMethods})("${this.#channel}")`);
  }

  /** The element that has asked for all of the pointer's events. */
  get captor(): Element | undefined {
    return this.#captor && isAttached(this.#captor) ? this.#captor : undefined;
  }

  end(): void {
    this.#listening.abort();
    dispatchEvent(new Event(`${this.#channel}-end`));
  }
}
