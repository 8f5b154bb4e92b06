import type { View } from '../../dom/nodes.ts';

/** What a shim is given: the window to patch, and its link to the library. */
export interface Context {
  view: View;
  /** The tab is hidden and a session is at work in it. At other times a shim only remembers what it is asked. */
  isActive(): boolean;
  wantFrame(): void;
}

/** A shim's part of a frame. It gives true if it called into the page. */
export type FrameStep = (time: number) => boolean;

/** As in a real frame, a callback that throws is reported to the page and does not stop the others. */
export function callPage(view: View, callback: () => void): void {
  try {
    callback();
  } catch (error) {
    view.reportError(error);
  }
}

/** The parent in the flat tree of one document. */
export function parentOf(element: Element): Element | undefined {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
}

type Around<Self> = (callOriginal: (...args: unknown[]) => unknown, self: Self, args: unknown[]) => unknown;

/** Wraps a method, or a property's setter, if the browser has it. A proxy keeps the function's name and length. */
export function wrap<Self extends object>(owner: Self, name: string, around: Around<Self>): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  const part = descriptor?.set ? 'set' : 'value';
  if (!descriptor?.configurable || typeof descriptor[part] !== 'function') return;
  const wrapped = new Proxy(descriptor[part], {
    apply: (original, self, args) => around((...given) => Reflect.apply(original, self, given), self, args),
  });
  Object.defineProperty(owner, name, { ...descriptor, [part]: wrapped });
}

/** An object that passes for one that only the browser can construct. */
export function instanceOf<Made extends object>(type: { prototype: Made }, fields: Partial<Made>): Made {
  return Object.create(type.prototype, Object.getOwnPropertyDescriptors(fields));
}
