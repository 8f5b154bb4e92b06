import type { Tab } from '../../tab/tab.ts';

const WAY_OUT = 'switch_to_tab shows it, and with ARC_MCP_WINDOW=dedicated the browser draws it unaided.';
const ONLY_WAY_OUT = 'switch_to_tab shows it; in this browser ARC_MCP_WINDOW=dedicated does not.';

const NOTES_BY_SUPPLY = {
  none: 'The tab is hidden, so it gets no frames: lazy content and animated pop-ups may not appear. switch_to_tab shows it.',
  blocked: `The tab is hidden, and the page's Content Security Policy keeps frames from it: lazy content and pop-ups may not appear. ${WAY_OUT}`,
  late: `The tab is hidden. It is given frames, but what the page set up as it loaded may still be waiting for one. ${WAY_OUT}`,
  full: `The tab is hidden. It is given frames, but a page can wait until it is shown. ${WAY_OUT}`,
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
