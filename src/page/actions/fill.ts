import { hasCode, ToolError } from '../../core/errors.ts';
import { describe } from '../dom/describe.ts';
import { foreignFrames } from '../dom/roots.ts';
import type { Entry, Target } from '../protocol.ts';
import { locate } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { Choice } from './choice.ts';
import { Filling } from './field.ts';
import { submit } from './submit.ts';

export type FieldEntry = Target & { entry: Entry };

export interface FilledField {
  selector: string;
  matched: number;
  actual?: string;
}

const UNCHECKED = 'The value could not be read back.';

function prepareEntry(field: FieldEntry): Filling | Choice {
  const located = locate(field);
  return Choice.prepare(located, field, field.entry) ?? Filling.prepare(located, field, field.entry);
}

export function* fill(action: Action, args: FieldEntry & { submit: boolean; verbose: boolean }): Steps<object> {
  const filling = yield* action.waitFor(() => prepareEntry(args));
  const described = () => ({ filled: describe(filling.element, args.verbose), matched: filling.matched });
  action.soFar = { matched: filling.matched, note: UNCHECKED };
  yield* filling.write(action);
  yield* action.settle();
  const result = { ...(yield* filling.verify(action)), ...described() };
  if (!args.submit) return result;

  try {
    return { ...result, submitted: yield* submit(action, filling.element, result) };
  } catch (error) {
    throw error instanceof ToolError ? error.with({ ...result, submitted: false }) : error;
  }
}

/** Stops early, with fewer `fields`, at one that may be in another frame: the host goes on from there. */
export function* fillForm(action: Action, args: { fields: FieldEntry[] }): Steps<{ fields: FilledField[] }> {
  const fillings: (Filling | Choice)[] = [];
  const fields: FilledField[] = [];
  const prepare = (field: FieldEntry) => {
    try {
      return prepareEntry(field);
    } catch (error) {
      const hasOtherFrames = action.options.isNative && (window !== top || foreignFrames().length > 0);
      if (hasCode(error, 'no_match', 'stale_ref') && fillings.length > 0 && hasOtherFrames) return undefined;
      throw error;
    }
  };
  let index = 0;
  try {
    for (const field of args.fields) {
      index = fillings.length;
      const filling = yield* action.waitFor(() => prepare(field));
      if (!filling) break;
      fillings.push(filling);
      fields.push({ selector: field.selector, matched: filling.matched });
      action.soFar = { fields, note: UNCHECKED };
      yield* filling.write(action);
      if (!filling.isRejected) continue;
      yield* action.settle();
      yield* filling.verify(action);
    }
    yield* action.settle();
    // Again at the end, as a later field may have reset an earlier one.
    for (const [place, filling] of fillings.entries()) {
      index = place;
      Object.assign(fields[place] ?? {}, yield* filling.verify(action));
    }
    return { fields };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const later = fields.slice(index + 1);
    const filledAfter = later.length > 0 ? later : undefined;
    throw error.with({ failedIndex: index, fields: fields.slice(0, index), filledAfter });
  }
}
