import { exportsOf } from '../core/bundles.ts';
import type { Deadline } from '../core/deadline.ts';
import { hasCode, ToolError, tolerate } from '../core/errors.ts';
import { outcomeUnknown } from '../drivers/errors.ts';
import type { ScriptOutcome } from '../page/scripts/outcome.ts';
import type { PromiseState } from '../page/scripts/promises.ts';
import type { Tab } from './tab.ts';

const MIN_REPLY_TIMEOUT_MS = 250;

export interface ScriptRequest {
  /** A function expression. */
  source: string;
  world: 'isolated' | 'main';
  maxChars: number;
  timeoutMs: number;
}

type Settled<Value> = Exclude<PromiseState<Value>, { isPending: true }>;

export function newPromiseId(): string {
  return `arc-control-${crypto.randomUUID()}`;
}

/** Apple Events cannot await a promise, so the page keeps its state for this to poll. Gives nothing on a time-out. */
export async function pollPromise<Value>(
  tab: Tab,
  promiseId: string,
  first: PromiseState<Value>,
  wait: Deadline,
  frame = tab.mainFrame,
) {
  if (!('isPending' in first)) return first;
  return wait.poll(async () => {
    const reading = frame.call('readPromiseState', { promiseId }, { failIfLoading: true });
    const state = await reading.catch(tolerate('tab_loading'));
    if (state === null) throw outcomeUnknown('The page navigated before the script had finished.');
    return state && !('isPending' in state) ? (state as Settled<Value>) : undefined;
  });
}

async function start(tab: Tab, promiseId: string, request: ScriptRequest): Promise<PromiseState<ScriptOutcome>> {
  const { source, world, maxChars, timeoutMs } = request;
  const { mainFrame } = tab;
  const { scripts } = tab.link;
  const replyTimeoutMs = Math.max(timeoutMs, MIN_REPLY_TIMEOUT_MS);
  if (world === 'isolated' || tab.link.isInPageWorld) {
    // Where a script cannot be ended, a long silence more likely means a dialog, so it is not waited out.
    const options = { payload: source, changesPage: true, replyTimeoutMs: scripts && replyTimeoutMs };
    return mainFrame.call('runScript', { promiseId, maxChars }, options);
  }

  const runner = await import('../generated/page-script-runner.ts');
  const inMainWorld = `${exportsOf(runner.source)}.run("${promiseId}",${maxChars},${source})`;
  if (!scripts) return mainFrame.call('awaitMainWorld', { promiseId, source: inMainWorld }, { changesPage: true });
  const pending = await mainFrame.call('awaitMainWorld', { promiseId });
  await scripts.startInMainWorld(inMainWorld, replyTimeoutMs, tab.deadline);
  return pending;
}

export async function runScript(tab: Tab, request: ScriptRequest): Promise<Exclude<ScriptOutcome, { thrown: string }>> {
  const promiseId = newPromiseId();
  const wait = tab.deadline.within(request.timeoutMs);
  try {
    const settled = await pollPromise(tab, promiseId, await start(tab, promiseId, request), wait);
    if (!settled) {
      throw new ToolError(
        'timed_out',
        `The script's promise had not settled after ${request.timeoutMs} ms. It may still do so.`,
      );
    }
    if ('error' in settled) {
      throw new ToolError('script_error', settled.error).because({ code: 'thrown', text: settled.error });
    }
    const { value } = settled;
    if ('thrown' in value) throw new ToolError('script_error', value.thrown, { cause: value.cause });
    return value;
  } catch (error) {
    const gotNoReply = hasCode(error, 'outcome_unknown', 'tab_unresponsive');
    if (!gotNoReply || !(await tab.link.scripts?.terminateStuck(tab.deadline))) throw error;
    throw new ToolError(
      'timed_out',
      `The page was still running a script after ${wait.elapsedMs} ms, so that script was ended.`,
    );
  }
}
