import type { Result } from '../core/result.ts';
import type { CallInTab } from './evidence.ts';
import type { Step } from './format.ts';
import { ACTIONS, fallbacksOf, type Target, targetsOf } from './steps.ts';

export interface Healing {
  selector: string;
  fallback: string;
}

/** Longer than a tool's default, because a replay lacks the pauses that the agent made between steps. */
export const ACTION_TIMEOUT_MS = 5_000;

async function matches(call: CallInTab, selector: string, count: number, exact?: unknown): Promise<boolean> {
  return (await call('expect', { selector, count, exact, timeout_ms: 0 })).result.ok;
}

/** A fallback is used only if it matches exactly one element, as it did when it was recorded. */
async function findFallback(call: CallInTab, step: Step, targets: Target[]) {
  for (const target of targets) {
    const fallbacks = fallbacksOf(step, target.selector);
    if (fallbacks.length === 0 || !(await matches(call, target.selector, 0, target.holder.exact))) continue;
    for (const fallback of fallbacks) {
      if (await matches(call, fallback, 1, target.holder.exact)) return { target, fallback };
    }
  }
  return undefined;
}

/** Runs one step. An action whose selector matches nothing has not touched the page, so a fallback may be tried. */
export async function performStep(call: CallInTab, step: Step): Promise<{ result: Result; healed: Healing[] }> {
  const healed: Healing[] = [];
  if (!ACTIONS.has(step.tool)) return { result: (await call(step.tool, step.args)).result, healed };

  const args: Step['args'] = { timeout_ms: ACTION_TIMEOUT_MS, ...structuredClone(step.args) };
  let fieldsDone = 0;
  for (;;) {
    const { result } = await call(step.tool, args);
    if (result.ok) return { result, healed };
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
    const found = result.code === 'no_match' ? await findFallback(call, step, candidates) : undefined;
    if (!found) return { result, healed };

    const { target, fallback } = found;
    target.holder[target.key] = fallback;
    delete target.holder[target.nthKey];
    healed.push({ selector: target.selector, fallback });
  }
}
