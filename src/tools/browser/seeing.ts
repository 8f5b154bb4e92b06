import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { takeSnapshot } from '../../tab/outline.ts';
import { count, exact, flag, maxChars, name, nth, selector, timeout } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { hiddenNote } from './hidden-note.ts';
import { loadingNote } from './loading-note.ts';

function whyEmpty(isDiff: boolean | undefined, query: string | undefined): string {
  if (isDiff) return 'Nothing has changed.';
  return query ? 'No line contains the query.' : 'The page shows nothing.';
}

const snapshot = defineTabTool({
  name: 'snapshot',
  description:
    'See a page as an outline of its text and controls, one a line. The line "[e12] button Save" has the selector ref=e12. Actions report their changes, so you seldom need another snapshot.',
  kind: 'read',
  shape: {
    query: name().optional().describe('Keep only the lines that contain this, with their rows'),
    scope: selector.optional().describe('Selector of the part to show'),
    interactive_only: flag(),
    depth: count().optional(),
    boxes: flag().describe('Add positions and sizes'),
    diff: flag().describe('Only what changed since the last snapshot'),
    exact,
    max_chars: maxChars,
    offset: count().default(0),
  },
  async handler({ interactive_only, max_chars, ...args }, tab) {
    const { isDiff, ...outline } = await takeSnapshot(tab, {
      ...args,
      interactiveOnly: interactive_only,
      maxChars: max_chars,
    });
    const hidden = tab.page?.hidden || undefined;
    const isEmpty = outline.snapshot === '' && args.offset === 0;
    const note = joinNotes(
      outline.truncated && `Cut at max_chars. Narrow it with query or scope, or pass offset: ${outline.nextOffset}.`,
      args.diff &&
        !isDiff &&
        'There was no earlier snapshot like this one to compare with, so this is the whole outline.',
      isEmpty && whyEmpty(isDiff, args.query),
      loadingNote(tab),
      hiddenNote(tab),
    );
    return { ...outline, hidden, note };
  },
});

const screenshot = defineTabTool({
  name: 'screenshot',
  description:
    'Take a picture of the viewport, the full page or one element, even in a background tab. For text and controls, snapshot is cheaper.',
  kind: 'read',
  shape: {
    selector: selector.optional(),
    nth,
    exact,
    full_page: flag(),
    format: z.enum(['png', 'jpeg']).default('png'),
    quality: count(1).max(100).default(80),
    timeout_ms: timeout(15_000),
  },
  check({ selector, full_page }) {
    if (selector !== undefined && full_page) {
      throw new ToolError('invalid_arguments', 'Give selector or full_page, not both.');
    }
  },
  async handler({ full_page, timeout_ms, ...args }, tab, call) {
    const { RENDERED_NOTE, takePicture } = await import('../../tab/screenshot.ts');
    const { base64, ...picture } = await takePicture(tab, { ...args, fullPage: full_page, timeoutMs: timeout_ms });
    call.attachments.push({ type: 'image', data: base64, mimeType: `image/${picture.format}` });
    const note = joinNotes(
      picture.truncated && 'The picture is cut short. Scroll, or give a selector, for the rest.',
      picture.format !== args.format && 'It is a JPEG, because a PNG was too large.',
      picture.method === 'rendered' && RENDERED_NOTE,
      picture.note,
      picture.method === 'window' && "It shows the browser's whole window.",
    );
    return { ...picture, note };
  },
});

export const SEEING_TOOLS = [snapshot, screenshot];
