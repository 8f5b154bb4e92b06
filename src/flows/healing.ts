import type { Result } from '../core/result.ts';
import type { Step } from './format.ts';
import { ACTIONS, fallbacksOf, type Target, targetsOf } from './steps.ts';

/** Calls a tool on the tab that the flow is in. */
export type Ask = (tool: string, args: object) => Promise<Result>;

export interface Healing {
  selector: string;
  fallback: string;
}

/** A recording had the agent's thinking time between its steps, and a replay has none. */
export const ACTION_TIMEOUT_MS = 5_000;

async function matches(ask: Ask, selector: string, count: number, exact?: unknown): Promise<boolean> {
  return (await ask('expect', { selector, count, exact, timeout_ms: 0 })).ok;
}

/** A fallback is trusted only as it was when it was recorded: as the name of one element alone. */
async function findStandIn(ask: Ask, step: Step, targets: Target[]) {
  for (const target of targets) {
    const fallbacks = fallbacksOf(step, target.selector);
    if (fallbacks.length === 0 || !(await matches(ask, target.selector, 0, target.holder.exact))) continue;
    for (const fallback of fallbacks) {
      if (await matches(ask, fallback, 1, target.holder.exact)) return { target, fallback };
    }
  }
  return undefined;
}

/** Runs one step. An action whose selector matches nothing has not touched the page, so a fallback may be tried. */
export async function performStep(ask: Ask, step: Step): Promise<{ result: Result; healed: Healing[] }> {
  const healed: Healing[] = [];
  if (!ACTIONS.has(step.tool)) return { result: await ask(step.tool, step.args), healed };

  const args: Step['args'] = { timeout_ms: ACTION_TIMEOUT_MS, ...structuredClone(step.args) };
  let fieldsDone = 0;
  for (;;) {
    const result = await ask(step.tool, args);
    if (result.ok) return { result, healed };
    if (Array.isArray(args.fields) && typeof result.failedIndex === 'number') {
      args.fields = args.fields.slice(result.failedIndex);
      fieldsDone += result.failedIndex;
      // The tool counted from the first field that it was given, and its message names that number first.
      result.error = result.error.replace(String(result.failedIndex), String(fieldsDone));
      result.cause = { ...result.cause, field: fieldsDone };
    }
    const suspects = targetsOf({ tool: step.tool, args })
      .slice(0, args.fields ? 1 : undefined)
      .filter(({ selector }) => !healed.some(({ fallback }) => fallback === selector));
    const standIn = result.code === 'no_match' ? await findStandIn(ask, step, suspects) : undefined;
    if (!standIn) return { result, healed };

    const { target, fallback } = standIn;
    target.holder[target.key] = fallback;
    delete target.holder[target.nthKey];
    healed.push({ selector: target.selector, fallback });
  }
}
