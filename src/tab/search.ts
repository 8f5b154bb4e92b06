import { ADD_DEVTOOLS, type Failure, ToolError, tolerate } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import type { Envelope } from '../page/protocol.ts';
import { type ArgsOf, type CallOptions, type CommandName, type Frame, type ValueOf, valueIn } from './frame.ts';
import type { Tab } from './tab.ts';

const MAX_FRAMES = 20;

export interface Found<Value> {
  frame: Frame;
  envelope: Envelope<Value>;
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
  const own = { frame, envelope: await frame.request(command, args, options) };
  const frameCount = isMiss(own.envelope) && frame.link.frames ? (own.envelope.unsearchedFrames ?? 0) : 0;
  for (let index = 0; index < Math.min(frameCount, MAX_FRAMES); index++) {
    const child = await frame.child(index).catch(skipFrame);
    const found =
      child && (await search(child, command, args, { ...options, failIfLoading: true }, isMiss).catch(skipFrame));
    if (found && !isMiss(found.envelope) && !isRefusedFrame(found.envelope)) return found;
  }
  return own;
}

/** A frame that the origin rules refuse is skipped as if it were not there. Any other refusal is passed on. */
function isRefusedFrame({ failure }: Envelope): boolean {
  return failure?.code === 'blocked' && /ARC_MCP_\w+_ORIGINS/.test(failure.error);
}

export function unsearchedNote({ frame, envelope }: Found<unknown>): string | undefined {
  const count = frame.link.frames ? 0 : (envelope.unsearchedFrames ?? 0);
  return count > 0 ? `${plural(count, 'cross-origin frame')} could not be searched. ${ADD_DEVTOOLS}` : undefined;
}

/** `no_match` becomes `unsupported` where the element may be in a frame that could not be searched. */
export function toSearchError(found: Found<unknown>, failure: Failure): ToolError {
  const note = failure.code === 'no_match' ? unsearchedNote(found) : undefined;
  return ToolError.from(note ? { ...failure, code: 'unsupported', error: `${failure.error} ${note}` } : failure);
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
