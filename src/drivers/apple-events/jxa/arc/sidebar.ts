import { unlessGone } from '../errors.ts';
import type { ListedTab, ListedWindow, TabFields, TabListing } from '../verbs.ts';
import { type Arc, type ArcTab, type ArcWindow, each } from './dictionary.ts';
import { windowsInUse } from './windows.ts';

const COLUMNS = ['title', 'url', 'location'] as const;
const TRIES_PER_COLUMN = 3;

type Column = (typeof COLUMNS)[number];

/** Whether values read in bulk between two readings of the ids belong to those ids. */
function linesUp(before: string[], columns: unknown[][], after: string[]): boolean {
  return before.join() === after.join() && columns.every((column) => column.length === before.length);
}

export function readUrl(tab: ArcTab): string {
  try {
    return tab.url() ?? '';
  } catch {
    // A new tab's URL throws too, with no known error number. Reading the id throws only if the tab has gone.
    tab.id();
    return '';
  }
}

function readColumn({ tabs }: ArcWindow, column: Column): Map<string, string> {
  for (let tries = 0; tries < TRIES_PER_COLUMN; tries++) {
    const ids = tabs.id();
    const values = tabs[column]();
    if (linesUp(ids, [values], tabs.id())) return new Map(ids.map((id, index) => [id, values[index] ?? '']));
  }
  return new Map();
}

/** For when tabs come and go meanwhile: one column at a time, and by id for whatever that misses. */
function readChangingTabs(window: ArcWindow, ids: string[]): TabFields[] {
  const [titles, urls, locations] = COLUMNS.map((column) => readColumn(window, column));
  return ids.flatMap((id) => {
    const tab = window.tabs.byId(id);
    const read = () => ({
      id,
      title: titles?.get(id) ?? tab.title() ?? '',
      url: urls?.get(id) ?? readUrl(tab),
      location: locations?.get(id) ?? tab.location(),
    });
    return unlessGone(read) ?? [];
  });
}

function readTabs(window: ArcWindow, ids: string[]): TabFields[] {
  const columns = COLUMNS.map((column) => window.tabs[column]());
  if (!linesUp(ids, columns, window.tabs.id())) return readChangingTabs(window, ids);
  return ids.map((id, index) => {
    const [title = '', url = '', location = ''] = columns.map((column) => column[index] ?? '');
    return { id, title, url, location };
  });
}

function spaceTitlesByTab(window: ArcWindow): Map<string, string> {
  const titles = new Map<string, string>();
  for (const space of each(window.spaces)) {
    const title = space.title();
    for (const id of space.tabs.id()) titles.set(id, title);
  }
  return titles;
}

/** Ordinary windows all list the same tabs, so a window is read in full only if it has one not yet seen. */
export function readSidebar(arc: Arc): TabListing {
  const states = windowsInUse(arc);
  const windows: ListedWindow[] = [];
  const tabs = new Map<string, ListedTab>();
  for (const state of states) {
    unlessGone(() => {
      const window = arc.windows.byId(state.id);
      const tabIds = window.tabs.id();
      if (tabIds.some((id) => !tabs.has(id))) {
        const read = readTabs(window, tabIds);
        const spaces = unlessGone(() => spaceTitlesByTab(window));
        for (const tab of read) tabs.set(tab.id, { ...tab, space: spaces?.get(tab.id) ?? null });
      }
      windows.push({ ...state, tabIds });
    });
  }
  const isComplete = windows.length === states.length && windows.some((window) => window.visible);
  return { windows, tabs: [...tabs.values()], isComplete };
}
