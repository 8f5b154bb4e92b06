import { hasCode, ToolError } from '../core/errors.ts';
import type { ScriptOutcome } from '../page/scripts/outcome.ts';
import type { PromiseState } from '../page/scripts/promises.ts';
import { collect, newPromiseId } from './parking.ts';
import type { Tab } from './tab.ts';

const MIN_PATIENCE_MS = 250;

export interface ScriptRequest {
  /** A function expression. */
  source: string;
  world: 'isolated' | 'main';
  maxChars: number;
  timeoutMs: number;
}

async function start(tab: Tab, promiseId: string, request: ScriptRequest): Promise<PromiseState<ScriptOutcome>> {
  const { source, world, maxChars, timeoutMs } = request;
  const { mainFrame } = tab;
  // Without DevTools a script cannot be ended, and a long silence more likely means a dialog.
  const replyTimeoutMs = mainFrame.devtools ? Math.max(timeoutMs, MIN_PATIENCE_MS) : undefined;
  if (world === 'isolated') {
    return mainFrame.call('runScript', { promiseId, maxChars }, { payload: source, changesPage: true, replyTimeoutMs });
  }

  const runner = await import('../generated/page-script-runner.ts');
  const inMainWorld = `(()=>{${runner.source};return bundle})().run("${promiseId}",${maxChars},${source})`;
  if (!mainFrame.devtools)
    return mainFrame.call('awaitMainWorld', { promiseId, source: inMainWorld }, { changesPage: true });
  const parked = await mainFrame.call('awaitMainWorld', { promiseId });
  await mainFrame.devtools.startInMainWorld(inMainWorld, tab.deadline, replyTimeoutMs ?? timeoutMs);
  return parked;
}

export async function runScript(tab: Tab, request: ScriptRequest): Promise<Exclude<ScriptOutcome, { thrown: string }>> {
  const { devtools } = tab.link;
  const promiseId = newPromiseId();
  const wait = tab.deadline.within(request.timeoutMs);
  try {
    const parked = await collect(tab.mainFrame, promiseId, await start(tab, promiseId, request), wait);
    if (!parked) {
      throw new ToolError(
        'timed_out',
        `The script's promise had not settled after ${request.timeoutMs} ms. It may still do so.`,
      );
    }
    if ('error' in parked)
      throw new ToolError('script_error', parked.error).because({ code: 'thrown', text: parked.error });
    if ('thrown' in parked.value)
      throw new ToolError('script_error', parked.value.thrown, { cause: parked.value.cause });
    return parked.value;
  } catch (error) {
    const isStuck = hasCode(error, 'outcome_unknown', 'tab_unresponsive') && devtools?.isStuck;
    if (!isStuck) throw error;
    await devtools.endRunningScript(tab.deadline);
    throw new ToolError(
      'timed_out',
      `The page was still running a script after ${wait.elapsedMs} ms, so that script was ended.`,
    );
  }
}
