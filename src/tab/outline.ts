import { HELD_BACK_LINES } from '../core/paging.ts';
import { cut } from '../core/text.ts';
import type { Outline, SnapshotRequest } from '../page/outline/snapshot.ts';
import type { Frame } from './frame.ts';
import { find, skipFrame } from './search.ts';
import type { Tab } from './tab.ts';

const MAX_FRAME_DEPTH = 4;
const LONG_OUTLINE_CHARS = 100_000;
const MAX_WALK_MS = 20_000;

/** A document's lines, with those of each cross-origin frame that can be read put under that frame's line. */
async function withFrames(frame: Frame, outline: Outline, request: SnapshotRequest, depth: number): Promise<string[]> {
  const { lines } = outline;
  if (!frame.link.frames || depth >= MAX_FRAME_DEPTH) return lines;
  const inner = { ...request, scope: undefined, diff: false };
  // One at a time, so that no two frames hand out the same refs.
  const spliced = new Map<number, string[]>();
  for (const { lineIndex, frameIndex } of outline.frames) {
    const child = await frame.child(frameIndex).catch(skipFrame);
    const read = await child?.call('snapshot', inner, { failIfLoading: true }).catch(skipFrame);
    if (!child || !read) continue;
    const line = lines[lineIndex] ?? '';
    const indent = request.interactiveOnly ? '' : `${/^ */.exec(line)?.[0]}  `;
    const content = (await withFrames(child, read, inner, depth + 1)).map((each) => indent + each);
    spliced.set(lineIndex, [line.replace(/ \(unreadable: .*\)/, ''), ...content]);
  }
  return spliced.size === 0 ? lines : lines.flatMap((line, index) => spliced.get(index) ?? [line]);
}

/** `offset` counts lines, and a page ends at the end of one. */
export async function takeSnapshot(tab: Tab, request: SnapshotRequest) {
  const { offset, maxChars } = request;
  const isLong = maxChars > LONG_OUTLINE_CHARS || offset > 0 || request.query !== undefined;
  const { frame, value } = await find(tab, 'snapshot', request, { replyTimeoutMs: isLong ? MAX_WALK_MS : undefined });
  const lines = tab.rules.secrets.maskOutline(await withFrames(frame, value, request, 0)).slice(offset);

  let chars = -1;
  const overflow = lines.findIndex((line) => {
    chars += line.length + 1;
    return chars > maxChars;
  });
  const { matched, isDiff } = value;
  // Masking shortens lines, so they may all fit although the page has stopped early.
  if (overflow < 0 && !value.hasMore) return { snapshot: lines.join('\n'), matched, isDiff };
  const kept = Math.max(overflow < 0 ? lines.length - HELD_BACK_LINES : overflow, 1);
  const snapshot = cut(lines.slice(0, kept).join('\n'), maxChars);
  return { snapshot, truncated: true, nextOffset: offset + kept, matched, isDiff };
}
