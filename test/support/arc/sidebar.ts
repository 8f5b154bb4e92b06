import { randomUUID } from 'node:crypto';
import type { Tab as AnyTab, Window } from '../stand-in/app.ts';

interface Space {
  id: string;
  title: string;
}

export interface Tab extends AnyTab {
  location: 'topApp' | 'pinned' | 'unpinned';
  /** Favourites (`topApp`) are in no space. */
  space?: Space;
  /** The one window through which the page answers scripts. */
  ownerWindow?: ArcWindow;
  /** How the URL of a tab that a script made reads until its page starts: an error at first, then arc://newtab. */
  startingUrl?: 'unreadable' | 'newtab';
}

export interface ArcWindow extends Window {
  activeSpace?: Space;
  activeTab?: Tab;
  /** Tabs that were selected here, latest first. */
  recent: Tab[];
}

const newId = () => randomUUID().toUpperCase();

/** Arc's spaces, tabs and windows, and the rules of selection. It knows nothing of Chromium. */
export class Sidebar {
  spaces: Space[];
  /** In sidebar order. */
  tabs: Tab[] = [];
  /** Front to back. Closed windows linger. */
  windows: ArcWindow[] = [];
  littleArc: string[] = [];
  #lastWindowNumber = 4100;

  constructor(spaceTitles: string[]) {
    this.spaces = spaceTitles.map((title) => ({ id: newId(), title }));
  }

  /** The order of `win.tabs`: steady, but unrelated to the sidebar, so a new tab can land anywhere. */
  get shuffledTabs() {
    return this.tabs.toSorted((one, other) => (one.id < other.id ? -1 : 1));
  }

  addWindow(activeSpace?: Space) {
    const window: ArcWindow = { id: newId(), number: ++this.#lastWindowNumber, state: 'open', activeSpace, recent: [] };
    this.windows.unshift(window);
    return window;
  }

  raise(window: ArcWindow) {
    this.windows = [window, ...this.windows.filter((other) => other !== window)];
  }

  addTab(url: string, space: Space, location: Tab['location'] = 'unpinned') {
    const tab: Tab = { id: newId(), url, title: url, location, space: location === 'topApp' ? undefined : space };
    this.tabs.push(tab);
    return tab;
  }

  select(window: ArcWindow, tab: Tab) {
    window.activeTab = tab;
    window.activeSpace = tab.space ?? window.activeSpace;
    window.recent = [tab, ...window.recent.filter((other) => other !== tab)];
    tab.ownerWindow = window;
  }

  /** Switches space, and with it to the tab last selected there, if any. */
  focus(window: ArcWindow, space?: Space) {
    if (window.activeSpace === space && window.activeTab) return;
    window.activeSpace = space;
    window.activeTab = undefined;
    const last = window.recent.find((tab) => tab.space === space);
    if (last) this.select(window, last);
  }

  removeTab(tab: Tab) {
    this.tabs = this.tabs.filter((other) => other !== tab);
    for (const window of this.windows) {
      window.recent = window.recent.filter((other) => other !== tab);
      if (window.activeTab !== tab) continue;
      window.activeTab = undefined;
      this.focus(window, window.activeSpace);
    }
  }
}
