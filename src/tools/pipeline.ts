import { Deadline, TIMED_OUT } from '../core/deadline.ts';
import { ToolError, toFailure } from '../core/errors.ts';
import { originOf } from '../core/origins.ts';
import type { Attachment, Result } from '../core/result.ts';
import type { Session } from '../session/session.ts';
import { invalidArguments, parseArguments } from './arguments.ts';
import type { Call, Caller } from './call.ts';
import type { Registry } from './registry.ts';
import { isReadOnly, type Tool } from './tool.ts';

/** Clients give up at 60 s. Waits end at the first of these, which leaves time to say how they ended. */
const WAITING_BUDGET_MS = 45_000;
const HARD_STOP_MS = 49_500;
const WIND_DOWN_MS = 500;
const HEARTBEAT_MS = 500;
const OVERDUE = new ToolError(
  'timed_out',
  'The call was stopped after 50 s. Look at the page before you repeat anything.',
);

export interface Reply {
  /** Masked, and made of well-formed text. Unlike `text`, it has the `cause` of a failure. */
  result: Result;
  isOk: boolean;
  text: string;
  attachments: Attachment[];
  requestId: string;
  durationMs: number;
}

type Surroundings = Pick<Call, 'session' | 'registry' | 'requestId' | 'deadline' | 'caller' | 'attachments'>;

function checkGuardrails(tool: Tool, raw: unknown, { session, registry }: Surroundings): void {
  if (!registry.permits(tool)) {
    throw new ToolError('blocked', `${tool.name} changes things, and ARC_MCP_READ_ONLY is set.`);
  }
  const isTabIdEmpty = (raw as { tab_id?: unknown } | undefined)?.tab_id === '';
  if (isTabIdEmpty && !isReadOnly(tool) && session.tabs.ids.length > 1) {
    throw invalidArguments(
      tool.name,
      'tab_id: It is empty, and this session has several tabs. Give an id, or leave it out.',
    );
  }
}

async function record(call: Call, result: Result, startedAt: number): Promise<void> {
  const { tool, session, tab, given, urlBefore, newTabId } = call;
  const isChange = !isReadOnly(tool) && !tool.runsSteps;
  if (tab && (isChange || /^(?:expect$|wait_for_)/.test(tool.name))) {
    session.journal.add({
      tool: tool.name,
      args: given,
      time: startedAt,
      tabId: tab.id,
      urlBefore: urlBefore ?? (isChange ? undefined : tab.page?.url),
      newTabId,
      failure: result.ok ? undefined : { code: result.code, error: result.error, cause: result.cause },
      partDone: call.partDone,
      durableSelectors: tab.durableSelectors,
      passwordSelectors: [...tab.passwordSelectors],
      fieldHints: tab.fieldHints,
      matched: result.matched as number | undefined,
    });
  }
  if (!isChange && (result.ok || result.code !== 'blocked')) return;
  const url = call.subject?.url ?? urlBefore ?? tab?.page?.url ?? (result.tab as { url?: string } | undefined)?.url;
  await session.host.audit?.write({
    time: new Date(startedAt).toISOString(),
    requestId: call.requestId,
    tool: tool.name,
    tab: tab?.id ?? call.subject?.id ?? null,
    origin: originOf(url ?? '') || null,
    outcome: result.ok ? 'ok' : result.code,
    durationMs: Date.now() - startedAt,
  });
}

/** A failure's cause repeats its message, so a client is not sent it. */
function withoutCause(result: Result): Result {
  return result.ok ? result : { ...result, cause: undefined };
}

/** The way of every call, from MCP, the command line, a batch or a flow. */
async function run(tool: Tool, raw: unknown, around: Surroundings): Promise<Result> {
  const startedAt = Date.now();
  const runStep = (name: string, args: unknown) =>
    run(around.registry.require(name), args, { ...around, caller: { ...around.caller, progress: undefined } }).then(
      withoutCause,
    );
  const call: Call = { ...around, tool, given: {}, runStep };
  let result: Result;
  try {
    checkGuardrails(tool, raw, around);
    const { given, args } = parseArguments(tool, raw);
    Object.assign(call.given, given);
    around.deadline.throwIfCancelled();
    result = { ok: true, ...(await tool.handler(args, call)) };
  } catch (error) {
    result = { ok: false, ...toFailure(error) };
  }
  await record(call, result, startedAt);
  return result;
}

function serialise(result: Result, session: Session): string {
  return JSON.stringify(result, (key, value) =>
    typeof value === 'string' && !(key === 'code' && !result.ok) ? session.mask(value).toWellFormed() : value,
  );
}

/** Throws only for a tool that does not exist. */
export async function callTool(
  registry: Registry,
  session: Session,
  name: string,
  raw: unknown,
  caller: Caller = {},
): Promise<Reply> {
  const tool = registry.require(name);
  const stop = new AbortController();
  const cancel = () => stop.abort();
  caller.signal?.addEventListener('abort', cancel);
  if (caller.signal?.aborted) cancel();
  const deadline = new Deadline(WAITING_BUDGET_MS, stop.signal);
  const around = { session, registry, requestId: crypto.randomUUID().slice(0, 13), deadline, caller, attachments: [] };

  const hardStop = setTimeout(() => stop.abort(OVERDUE), HARD_STOP_MS - WIND_DOWN_MS);
  const beat = () => caller.progress?.(deadline.elapsedMs, undefined, `${name} is waiting`);
  const heartbeat = caller.progress && !tool.reportsProgress ? setInterval(beat, HEARTBEAT_MS) : undefined;

  const ended = await new Deadline(HARD_STOP_MS).race(run(tool, raw, around));
  const outcome: Result = ended === TIMED_OUT ? { ok: false, ...toFailure(OVERDUE) } : ended;
  clearTimeout(hardStop);
  clearInterval(heartbeat);
  caller.signal?.removeEventListener('abort', cancel);

  const durationMs = deadline.elapsedMs;
  session.host.health.count(outcome.ok, durationMs);
  const text = serialise(withoutCause(outcome), session);
  return {
    get result() {
      return JSON.parse(outcome.ok ? text : serialise(outcome, session));
    },
    isOk: outcome.ok,
    text,
    attachments: around.attachments,
    requestId: around.requestId,
    durationMs,
  };
}
