import { INVALID_INDEX, NO_SUCH_OBJECT } from '../../error-numbers.ts';
import { Aborted, hasErrorNumber, unlessGone } from '../errors.ts';
import { untilSteady } from '../steady.ts';
import type { TabAddress, WindowState } from '../verbs.ts';
import type { Dia, DiaTab, Profile, TabContainer } from './dictionary.ts';

// These two only say where to look first.
const profileIndexByTab = new Map<string, number>();
const focusedTabByWindow = new Map<string, string>();

/** Dia's windows and the profiles in them, for the length of one request. */
export class Windows {
  private readonly profilesByWindow = new Map<string, Profile[]>();

  constructor(private readonly dia: Dia) {}

  at(windowId: string) {
    return this.dia.windows.byId(windowId);
  }

  /** Front to back. A window that changes places while they are read shows as one id twice, or as one missing. */
  all(): WindowState[] {
    return untilSteady(() => {
      const windows = this.dia.windows();
      const ids = new Set(windows.flatMap((window) => unlessGone(() => window.id()) ?? []));
      if (ids.size !== windows.length) return undefined;
      return [...ids].map((id, index) => ({ id, index: index + 1, visible: true }));
    });
  }

  profiles(windowId: string): Profile[] {
    const profiles = this.profilesByWindow.get(windowId) ?? unlessGone(() => this.at(windowId).profiles()) ?? [];
    this.profilesByWindow.set(windowId, profiles);
    return profiles;
  }

  /** Whatever holds the window's tabs. */
  containers(windowId: string): (Profile | TabContainer)[] {
    const profiles = this.profiles(windowId);
    return profiles.length > 0 ? profiles : [this.at(windowId)];
  }

  tabIds(windowId: string): string[] {
    return this.containers(windowId).flatMap(({ tabs }) => unlessGone(() => tabs.id()) ?? []);
  }

  /** A tab is found only through its profile, so each is tried. An event that finds no tab has done nothing. */
  withTab<T>({ windowId, tabId }: TabAddress, use: (tab: DiaTab) => T): T {
    const containers = this.containers(windowId);
    const first = profileIndexByTab.get(tabId) ?? 0;
    for (let step = 0; step < containers.length; step++) {
      const index = (first + step) % containers.length;
      try {
        const result = use((containers[index] as TabContainer).tabs.byId(tabId));
        profileIndexByTab.set(tabId, index);
        return result;
      } catch (error) {
        if (!hasErrorNumber(error, [NO_SUCH_OBJECT, INVALID_INDEX])) throw error;
      }
    }
    throw new Aborted(NO_SUCH_OBJECT);
  }

  /** Each tab that is asked costs an event, so the one that last had the focus goes first, and then the newest. */
  focusedTab(windowId: string): string | undefined {
    const { tabs } = this.at(windowId);
    const ids = tabs.id().reverse();
    const last = focusedTabByWindow.get(windowId);
    const likeliestFirst = [...ids.filter((id) => id === last), ...ids.filter((id) => id !== last)];
    const focused = likeliestFirst.find((id) => unlessGone(() => tabs.byId(id).properties().isfocused));
    if (focused) focusedTabByWindow.set(windowId, focused);
    return focused;
  }
}
