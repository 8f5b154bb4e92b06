import type { ContainerAddress, TabAddress } from './protocol.ts';

/** Can't get object, invalid index, handler failed, not understood: how Arc says that a thing is gone. */
const GONE = [-1728, -1719, -10000, -1708];

export function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (GONE.includes((error as { errorNumber: number }).errorNumber)) return undefined;
    throw error;
  }
}

/** Specifiers are paths, so every index gives one; `length` is read once because it is an event. */
export function each<T>(collection: ArrayLike<T>): T[] {
  return Array.from({ length: collection.length }, (_, index) => collection[index] as T);
}

export function tabAt(arc: Arc, { windowId, tabId }: TabAddress): ArcTab {
  return arc.windows.byId(windowId).tabs.byId(tabId);
}

export function containerAt(arc: Arc, { windowId, spaceIndex }: ContainerAddress): TabContainer {
  const window = arc.windows.byId(windowId);
  return spaceIndex === undefined ? window.tabs : (window.spaces[spaceIndex] as ArcSpace).tabs;
}
