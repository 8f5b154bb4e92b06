import { unlessGone } from '../errors.ts';
import type { WindowState } from '../verbs.ts';
import { type Arc, type ArcWindow, each } from './dictionary.ts';

export function activeTabOf(window: ArcWindow): string | undefined {
  return unlessGone(() => window.activeTab.id()) ?? undefined;
}

export function activeSpaceOf(window: ArcWindow): string | undefined {
  return unlessGone(() => window.activeSpace.id()) ?? undefined;
}

/** Closed windows linger, and read as invisible like minimized ones. One that shows nothing is taken for closed. */
export function windowsInUse(arc: Arc): WindowState[] {
  const found: WindowState[] = [];
  for (const byIndex of each(arc.windows)) {
    unlessGone(() => {
      const id = byIndex.id();
      const window = arc.windows.byId(id);
      const state = { id, index: found.length + 1, visible: window.visible(), activeTabId: activeTabOf(window) };
      const isInUse = state.visible || state.activeTabId || activeSpaceOf(window);
      if (isInUse && !found.some((other) => other.id === id)) found.push(state);
    });
  }
  return found;
}

/** Does not count the windows first, which would cost an event. */
export function frontWindow(arc: Arc, except?: string) {
  for (let index = 0; ; index++) {
    const id = unlessGone(() => arc.windows[index]?.id());
    if (!id) return undefined;
    const window = arc.windows.byId(id);
    if (id !== except && unlessGone(() => window.visible())) return { id, activeTabId: activeTabOf(window) };
  }
}
