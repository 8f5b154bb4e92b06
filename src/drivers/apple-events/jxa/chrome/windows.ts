import { CANNOT_CONVERT, NO_SUCH_OBJECT, NOT_UNDERSTOOD } from '../../error-numbers.ts';
import { hasErrorNumber, unlessGone } from '../errors.ts';
import { readById, untilSteady } from '../steady.ts';
import type { WindowState } from '../verbs.ts';
import type { Chrome, ChromeWindow } from './dictionary.ts';
import type { Ids } from './ids.ts';

// What cannot change about a window is asked once in the worker's life.
const isIncognitoById = new Map<string, boolean>();
const knownNotToFloat = new Set<string>();

export function readMode(window: ChromeWindow): string | undefined {
  try {
    return window.mode();
  } catch (error) {
    // A relative of Chrome may lack the property. Any other failure must not pass for an ordinary window.
    if (!hasErrorNumber(error, [CANNOT_CONVERT, NOT_UNDERSTOOD, NO_SUCH_OBJECT])) throw error;
    window.id();
    return undefined;
  }
}

/** Tells Chrome's windows apart: the ordinary ones, the incognito ones, and picture-in-picture. */
export class Windows {
  constructor(
    private readonly chrome: Chrome,
    private readonly ids: Ids,
  ) {}

  at(windowId: string): ChromeWindow {
    return this.chrome.windows.byId(this.ids.toChrome(windowId));
  }

  /** A window that has closed counts as one, since it is not to be used either. */
  isIncognito(windowId: string): boolean {
    const isIncognito =
      isIncognitoById.get(windowId) ?? unlessGone(() => readMode(this.at(windowId)) === 'incognito') ?? true;
    isIncognitoById.set(windowId, isIncognito);
    return isIncognito;
  }

  /** Picture-in-picture shows as a window with one blank tab, and needs another window that it came from. */
  mayFloat(windowId: string, windowCount: number, readUrls = () => this.at(windowId).tabs.url()): boolean {
    if (knownNotToFloat.has(windowId)) return false;
    if (windowCount > 1 && (unlessGone(readUrls)?.join() ?? 'about:blank') === 'about:blank') return true;
    knownNotToFloat.add(windowId);
    return false;
  }

  /** Every window, front to back. */
  private readAll() {
    const { windows } = this.chrome;
    const minimized = readById(windows, () => windows.minimized());
    return [...minimized].map(([id, isMinimized]) => ({ id: this.ids.qualify(id), visible: !isMinimized }));
  }

  activeTab(windowId: string): string {
    return this.ids.qualify(this.at(windowId).activeTab.id());
  }

  /** Those in which a tab may be made or shown. */
  inUse(): WindowState[] {
    const all = this.readAll();
    const usable = all.filter(({ id }) => !this.isIncognito(id) && !this.mayFloat(id, all.length));
    const states = usable.flatMap(
      (each) => unlessGone(() => ({ ...each, activeTabId: this.activeTab(each.id) })) ?? [],
    );
    return states.map((state, index) => ({ ...state, index: index + 1 }));
  }

  /** The window that the person has in front, which may be an incognito one. */
  top(): string | undefined {
    const all = this.readAll();
    return all.find(({ id, visible }) => visible && !this.mayFloat(id, all.length))?.id;
  }

  /** One event lists every tab, so a tab that is being moved between windows cannot be missed. */
  holding(tabId: string): WindowState[] {
    const { windows } = this.chrome;
    return untilSteady(() => {
      const index = windows.tabs.id().findIndex((ofWindow) => ofWindow.map(this.ids.qualify).includes(tabId));
      if (index < 0) return [];
      return unlessGone(() => {
        const id = this.ids.qualify((windows[index] as ChromeWindow).id());
        const isIncognito = this.isIncognito(id);
        // This fails if the windows have changed places.
        this.at(id).tabs.byId(this.ids.toChrome(tabId)).id();
        return isIncognito ? [] : [{ id, index: index + 1, visible: true, activeTabId: this.activeTab(id) }];
      });
    });
  }
}
