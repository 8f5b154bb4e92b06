import { ADD_DEVTOOLS, type Failure, ToolError, tolerate } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import type { Envelope } from '../page/protocol.ts';
import { type ArgsOf, type CallOptions, type CommandName, type Frame, type ValueOf, valueIn } from './frame.ts';
import type { Tab } from './tab.ts';

const MAX_FRAMES = 20;
export const READS_WHOLE_PAGE = { replyTimeoutMs: 15_000 };

const SKIP_ADVICE = {
  needsDevTools: ADD_DEVTOOLS,
  refused: 'The origin rules do not allow it.',
  silent: 'It is loading, or did not answer.',
  tooMany: `Only the first ${MAX_FRAMES} are searched.`,
};

type SkipReason = keyof typeof SKIP_ADVICE;

export interface Found<Value> {
  frame: Frame;
  envelope: Envelope<Value>;
  /** After a miss, why each cross-origin frame that was not searched was left out. */
  unsearched: SkipReason[];
}

/** A frame that is loading, stuck or gone must not fail a call that may not be about it. */
export const skipFrame = tolerate('tab_loading', 'tab_unresponsive', 'stale_ref', 'blocked');

/** Runs a command in the document, and where its selector matches nothing there, in the cross-origin frames. */
export async function search<Name extends CommandName>(
  frame: Frame,
  command: Name,
  args: ArgsOf<Name>,
  options: CallOptions = {},
  isMiss = (envelope: Envelope<ValueOf<Name>>) => envelope.unsearchedFrames !== undefined,
): Promise<Found<ValueOf<Name>>> {
  const envelope = await frame.request(command, args, options);
  const frameCount = envelope.unsearchedFrames ?? 0;
  if (!frame.link.frames) return { frame, envelope, unsearched: Array(frameCount).fill('needsDevTools') };
  const unsearched: SkipReason[] = [];
  for (let index = 0; index < frameCount && isMiss(envelope); index++) {
    const child = index < MAX_FRAMES ? await frame.child(index).catch(skipFrame) : undefined;
    const found =
      child && (await search(child, command, args, { ...options, failIfLoading: true }, isMiss).catch(skipFrame));
    if (!found) unsearched.push(index < MAX_FRAMES ? 'silent' : 'tooMany');
    else if (isRefusedFrame(found.envelope)) unsearched.push('refused');
    else if (isMiss(found.envelope)) unsearched.push(...found.unsearched);
    else return found;
  }
  return { frame, envelope, unsearched };
}

/** A frame that the origin rules refuse is skipped. Any other refusal is passed on. */
function isRefusedFrame({ failure }: Envelope): boolean {
  return failure?.code === 'blocked' && /ARC_MCP_\w+_ORIGINS/.test(failure.error);
}

export function unsearchedNote({ unsearched }: Found<unknown>): string | undefined {
  if (unsearched.length === 0) return undefined;
  const advice = [...new Set(unsearched)].map((reason) => SKIP_ADVICE[reason]);
  return `${plural(unsearched.length, 'cross-origin frame')} could not be searched. ${advice.join(' ')}`;
}

/** `no_match` becomes `unsupported` where the element may be in a frame that only DevTools could search. */
export function toSearchError(found: Found<unknown>, failure: Failure): ToolError {
  const note = failure.code === 'no_match' ? unsearchedNote(found) : undefined;
  if (!note) return ToolError.from(failure);
  const code = found.unsearched.includes('needsDevTools') ? 'unsupported' : failure.code;
  return ToolError.from({ ...failure, code, error: `${failure.error} ${note}` });
}

/** Like `search` from the main frame, but it throws a failure. */
export async function find<Name extends CommandName>(
  tab: Tab,
  command: Name,
  args: ArgsOf<Name>,
  options?: CallOptions,
) {
  const found = await search(tab.mainFrame, command, args, options);
  if (found.envelope.failure) throw toSearchError(found, found.envelope.failure);
  return { ...found, value: valueIn(found.envelope), note: unsearchedNote(found) };
}
