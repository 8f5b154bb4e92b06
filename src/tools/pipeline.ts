import { Deadline, TIMED_OUT } from '../core/deadline.ts';
import { ToolError, toFailure } from '../core/errors.ts';
import type { Attachment, Result, Unmasked } from '../core/result.ts';
import type { Session } from '../session/session.ts';
import { invalidArguments, parseArguments } from './arguments.ts';
import { briefReply } from './brief/reply.ts';
import type { Call, Caller } from './call.ts';
import { maskResult } from './masking.ts';
import { addToAuditLog, addToJournal } from './records.ts';
import type { Registry } from './registry.ts';
import { isReadOnly, type Tool } from './tool.ts';

/** Waits end by this time, so that a call can still report how they ended. */
const MAX_WAIT_MS = 45_000;
/** Clients give up at 60 s. */
const HARD_STOP_MS = 49_500;
const CLEAN_UP_MS = 500;
const HEARTBEAT_MS = 500;
const HARD_STOP_ERROR = new ToolError(
  'timed_out',
  'The call was stopped after 50 s. Look at the page before you repeat anything.',
);

export interface Reply {
  /** Masked, and made of well-formed text. Unlike `text`, it has the `cause` of a failure. */
  result: Result;
  isOk: boolean;
  text: string;
  attachments: Attachment[];
  unmasked?: Unmasked;
  requestId: string;
  durationMs: number;
}

type CallContext = Pick<Call, 'session' | 'registry' | 'requestId' | 'deadline' | 'caller' | 'attachments'> & {
  /** The calls that have ended: the steps of a batch, and then the call itself. */
  ended: Call[];
};

/** Every call starts here, whether from MCP, the command line or a flow. It throws only for an unknown tool. */
export async function callTool(
  registry: Registry,
  session: Session,
  named: string | Tool,
  raw: unknown,
  caller: Caller = {},
): Promise<Reply> {
  const tool = typeof named === 'string' ? registry.require(named) : named;
  const stop = new AbortController();
  const cancel = () => stop.abort();
  caller.signal?.addEventListener('abort', cancel);
  if (caller.signal?.aborted) cancel();
  const deadline = new Deadline(MAX_WAIT_MS, stop.signal);
  const requestId = crypto.randomUUID().slice(0, 13);
  const context: CallContext = { session, registry, requestId, deadline, caller, attachments: [], ended: [] };

  const hardStop = setTimeout(() => stop.abort(HARD_STOP_ERROR), HARD_STOP_MS - CLEAN_UP_MS);
  const sendProgress = () => caller.progress?.(deadline.elapsedMs, undefined, `${tool.name} is waiting`);
  const heartbeat = caller.progress && !tool.reportsProgress ? setInterval(sendProgress, HEARTBEAT_MS) : undefined;

  const raced = await new Deadline(HARD_STOP_MS).race(runTool(tool, raw, context));
  const outcome: Result = raced === TIMED_OUT ? { ok: false, ...toFailure(HARD_STOP_ERROR) } : raced;
  clearTimeout(hardStop);
  clearInterval(heartbeat);
  caller.signal?.removeEventListener('abort', cancel);

  const durationMs = deadline.elapsedMs;
  session.host.health.count(outcome.ok, durationMs);
  // Once a step has run, all that a batch reports comes from its steps, and they have been masked.
  const masked = tool.runsSteps && outcome.ran ? outcome : maskResult(outcome, raw, session);
  // The reply to a cancelled call is never delivered, so it must not count as told.
  const isBrief = caller.isAgent && session.host.settings.replies === 'brief' && !stop.signal.aborted;
  const full = withoutCause(masked);
  const text = JSON.stringify(isBrief ? briefReply(full, context.ended, session.told) : full);
  return {
    get result() {
      return JSON.parse(masked.ok && !isBrief ? text : JSON.stringify(masked));
    },
    isOk: outcome.ok,
    text,
    attachments: context.attachments,
    unmasked: context.ended.at(-1)?.unmasked,
    requestId,
    durationMs,
  };
}

/** Runs one tool: that of a call, or a step of its batch. */
async function runTool(tool: Tool, raw: unknown, context: CallContext): Promise<Result> {
  const startedAt = Date.now();
  const runStep = async (name: string, args: unknown) => {
    const stepContext = { ...context, caller: { ...context.caller, progress: undefined } };
    const outcome = await runTool(context.registry.require(name), args, stepContext);
    // A batch cuts its steps' results to fit, and a secret must be masked before that.
    return maskResult(withoutCause(outcome), args, context.session);
  };
  const call: Call = { ...context, tool, given: {}, runStep };
  let result: Result;
  try {
    context.registry.checkPermitted(tool);
    checkTabId(raw, call);
    const { given, args } = parseArguments(tool, raw);
    Object.assign(call.given, given);
    context.deadline.throwIfCancelled();
    result = { ok: true, ...(await tool.handler(args, call)) };
  } catch (error) {
    result = { ok: false, ...toFailure(error) };
  }
  addToJournal(call, result, startedAt);
  await addToAuditLog(call, result, startedAt);
  context.ended.push(call);
  return result;
}

/** An empty `tab_id` counts as not given, unless a change could then land on the wrong tab. */
function checkTabId(raw: unknown, { tool, session }: Call): void {
  const isEmpty = (raw as { tab_id?: unknown } | undefined)?.tab_id === '';
  if (!isEmpty || isReadOnly(tool) || session.tabs.ids.length <= 1) return;
  throw invalidArguments(
    tool.name,
    'tab_id: It is empty, and this session has several tabs. Give an id, or leave it out.',
  );
}

/** A failure's cause repeats its message, so a client is not sent it. */
function withoutCause(result: Result): Result {
  return result.ok ? result : { ...result, cause: undefined };
}
