import type { TargetHint } from '../page/protocol.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Flow, Step } from './format.ts';
import { ACTIONS, selectorsOf } from './steps.ts';

/** What an action saw of the element that one of its selectors named. */
export function observedHint(
  { tool, args, fieldHints, matched }: JournalEntry,
  selector: string,
): TargetHint | undefined {
  if (Object.hasOwn(fieldHints, selector)) return fieldHints[selector];
  return ACTIONS.has(tool) && args.selector === selector && matched ? { unique: matched === 1 } : undefined;
}

/** A `fill` that was written and never tried is taken to mean a text field, or a checkbox if its value is a boolean. */
export function assumedHint({ tool, args }: Step): TargetHint | undefined {
  if (tool !== 'fill') return undefined;
  const mayMatchOthers = args.nth || args.exact || /^label\s*=\s*["']/.test(String(args.selector));
  return { field: /^(?:true|false)$/.test(String(args.value)) ? 'checkbox' : 'text', unique: !mayMatchOthers };
}

/** Merges the hints of each step's selectors into one for each selector, keeping only what all its uses agree on. */
export function mergeHints(hinted: { step: Step; hints: (TargetHint | undefined)[] }[]): Flow['hints'] {
  const uses = hinted
    .filter(({ step }) => ACTIONS.has(step.tool))
    .flatMap(({ step, hints }) => selectorsOf(step).map((selector, index) => ({ selector, ...hints[index] })));
  const merged = new Map<string, TargetHint>();
  for (const { selector } of uses) {
    const same = uses.filter((use) => use.selector === selector);
    const [field, otherField] = new Set(same.flatMap((use) => use.field ?? []));
    const hint = { field: otherField ? undefined : field, unique: same.every((use) => use.unique) || undefined };
    if (hint.field || hint.unique) merged.set(selector, hint);
  }
  return merged.size > 0 ? Object.fromEntries(merged) : undefined;
}
