import type { Tab } from '../../tab/tab.ts';

const WAY_OUT = 'Call switch_to_tab to show it. With ARC_MCP_WINDOW=dedicated the browser draws it without that.';
const ONLY_WAY_OUT = 'Call switch_to_tab to show it. In this browser, ARC_MCP_WINDOW=dedicated does not help.';

const NOTES_BY_SUPPLY = {
  none: 'The tab is hidden, so it is not drawn: lazy content and animated pop-ups may not appear. Call switch_to_tab to show it.',
  blocked: `The tab is hidden, and the page's Content Security Policy keeps the server from making up for that: lazy content and pop-ups may not appear. ${WAY_OUT}`,
  late: `The tab is hidden. If something is missing, the page may be waiting to be drawn. ${WAY_OUT}`,
  full: `The tab is hidden, and some pages wait until they are shown. ${WAY_OUT}`,
};

const withoutWindow = (note: string) => note.replace(WAY_OUT, ONLY_WAY_OUT);

export const HIDDEN_NOTES = [...new Set(Object.values(NOTES_BY_SUPPLY).flatMap((note) => [note, withoutWindow(note)]))];

/** For a failure that a hidden tab could explain. */
export function hiddenFailureNote({ page, driver }: Tab): string | undefined {
  if (!page?.hidden) return undefined;
  const note = NOTES_BY_SUPPLY[page.frames ?? 'none'];
  return driver.cannotShowOwnTabs ? withoutWindow(note) : note;
}

/** For a result that may be incomplete, because the page has not had all of its frames. */
export function hiddenNote(tab: Tab): string | undefined {
  return tab.page?.frames === 'full' ? undefined : hiddenFailureNote(tab);
}
