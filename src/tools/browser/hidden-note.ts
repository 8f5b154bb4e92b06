import type { Tab } from '../../tab/tab.ts';

const WAY_OUT = 'switch_to_tab shows it, and ARC_MCP_WINDOW=dedicated keeps tabs drawn in a window of their own.';

const NOTES_BY_SUPPLY = {
  none: 'The tab is hidden, so it gets no frames: lazy content and animated pop-ups may not appear. switch_to_tab shows it.',
  blocked: `The tab is hidden, and the page's Content Security Policy keeps it from being given frames, so lazy content and pop-ups may not appear. ${WAY_OUT}`,
  late: `The tab is hidden. It is given frames, but what the page began to wait for as it loaded may not appear. ${WAY_OUT}`,
  full: undefined,
};

/** Says what a hidden tab may be keeping from the page, unless it has all been supplied. */
export function hiddenNote({ page }: Tab): string | undefined {
  return page?.hidden ? NOTES_BY_SUPPLY[page.frames ?? 'none'] : undefined;
}
