import { ignore } from '../../core/errors.ts';
import type { Envelope } from '../../page/protocol.ts';
import { search } from '../../tab/search.ts';
import type { Step } from '../format.ts';
import { ACTIONS, fallbacksOf, type Target, targetsOf } from '../steps.ts';
import type { CallInTab } from './evidence.ts';
import type { FlowTabs } from './tabs.ts';

export interface Healing {
  selector: string;
  fallback: string;
}

type Performed = Awaited<ReturnType<CallInTab>> & { healed: Healing[] };

/** Longer than a tool's default, because a replay lacks the pauses that the agent made between steps. */
export const ACTION_TIMEOUT_MS = 5_000;

const isMiss = ({ value, unsearchedFrames }: Envelope) => !value && unsearchedFrames !== undefined;

async function findFallback(tabs: FlowTabs, step: Step, targets: Target[]) {
  for (const target of targets) {
    const { selector, holder, nthKey } = target;
    const lost = {
      selector,
      fallbacks: fallbacksOf(step, selector),
      exact: !!holder.exact,
      nth: Number(holder[nthKey]),
    };
    const found = await tabs.inCurrent((tab) => search(tab.mainFrame, 'sameControl', lost, {}, isMiss)).catch(ignore);
    const fallback = found?.envelope.value;
    if (fallback) return { target, fallback };
  }
  return undefined;
}

/** Runs one step. An action whose selector matches nothing has not touched the page, so it may be tried with another. */
export async function performStep(tabs: FlowTabs, step: Step, heals: boolean): Promise<Performed> {
  const healed: Healing[] = [];
  if (!ACTIONS.has(step.tool)) return { ...(await tabs.call(step.tool, step.args)), healed };

  const args: Step['args'] = { timeout_ms: ACTION_TIMEOUT_MS, ...structuredClone(step.args) };
  /** A form is tried again from the field that failed, so that no field is entered twice. */
  let fieldsDone = 0;
  for (;;) {
    const { result, attachments } = await tabs.call(step.tool, args);
    if (result.ok) return { result, attachments, healed };
    if (Array.isArray(args.fields) && typeof result.failedIndex === 'number') {
      args.fields = args.fields.slice(result.failedIndex);
      fieldsDone += result.failedIndex;
      // The tool counted from the first field that it was given, and its message names that number first.
      result.error = result.error.replace(String(result.failedIndex), String(fieldsDone));
      result.cause = { ...result.cause, field: fieldsDone };
    }
    const candidates = targetsOf({ tool: step.tool, args })
      .slice(0, args.fields ? 1 : undefined)
      .filter(({ selector }) => !healed.some(({ fallback }) => fallback === selector));
    const found = heals && result.code === 'no_match' ? await findFallback(tabs, step, candidates) : undefined;
    if (!found) return { result, attachments, healed };

    const { target, fallback } = found;
    target.holder[target.key] = fallback;
    delete target.holder[target.nthKey];
    healed.push({ selector: target.selector, fallback });
  }
}
