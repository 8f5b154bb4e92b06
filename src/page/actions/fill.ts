import { hasCode, ToolError } from '../../core/errors.ts';
import { describe } from '../dom/describe.ts';
import { fieldKindOf } from '../dom/fields.ts';
import { crossOriginFrames } from '../dom/roots.ts';
import { withDetails } from '../errors.ts';
import { locateAndCheck } from '../selectors/locate.ts';
import { type Action, NOT_READ_BACK, type Steps } from './action.ts';
import { DropdownFill, takesOnlyChoices } from './dropdown.ts';
import { EditorFill } from './editor-fill.ts';
import { FieldFill, resolveField } from './field.ts';
import { reportField } from './field-hint.ts';
import { submit } from './submit.ts';
import type { FieldEntry } from './text-input.ts';

export interface FilledField {
  selector: string;
  matched: number;
  actual?: string;
}

const fillerOf = (element: Element) => (fieldKindOf(resolveField(element)) === 'editor' ? EditorFill : FieldFill);

function prepareEntry(field: FieldEntry): FieldFill | DropdownFill {
  return locateAndCheck(field, (element, matched) => {
    const isDropdown = takesOnlyChoices(element);
    const fieldFill = new (isDropdown ? DropdownFill : fillerOf(element))(element, matched, field);
    reportField(field, fieldFill.element, [field.entry.text], isDropdown);
    return { fieldFill };
  }).fieldFill;
}

export function* fill(action: Action, args: FieldEntry & { submit: boolean; verbose: boolean }) {
  const fieldFill = yield* action.waitFor(() => prepareEntry(args));
  action.partialResult = { matched: fieldFill.matched, ...NOT_READ_BACK };
  yield* fieldFill.write(action);
  yield* action.settle();
  const checked = yield* fieldFill.verify(action);
  const { element, matched } = fieldFill;
  const value = fieldFill instanceof EditorFill ? fieldFill.value : undefined;
  const result = { ...checked, filled: describe(element, args.verbose, value), matched };
  if (!args.submit) return result;

  try {
    return { ...result, submitted: yield* submit(action, fieldFill.element, result) };
  } catch (error) {
    throw withDetails(error, { ...result, submitted: false });
  }
}

/** Returns early, with fewer `fields`, at a field that may be in another frame. The host continues from there. */
export function* fillForm(action: Action, args: { fields: FieldEntry[] }): Steps<{ fields: FilledField[] }> {
  const fieldFills: (FieldFill | DropdownFill)[] = [];
  const fields: FilledField[] = [];
  const prepare = (field: FieldEntry) => {
    try {
      return prepareEntry(field);
    } catch (error) {
      const hasOtherFrames = action.options.isNative && (window !== top || crossOriginFrames().length > 0);
      if (hasCode(error, 'no_match', 'stale_ref') && fieldFills.length > 0 && hasOtherFrames) return undefined;
      throw error;
    }
  };
  let index = 0;
  try {
    for (const field of args.fields) {
      index = fieldFills.length;
      const fieldFill = yield* action.waitFor(() => prepare(field));
      if (!fieldFill) break;
      fieldFills.push(fieldFill);
      fields.push({ selector: field.selector, matched: fieldFill.matched });
      action.partialResult = { fields, ...NOT_READ_BACK };
      yield* fieldFill.write(action);
      if (!fieldFill.isRejected) continue;
      yield* action.settle();
      yield* fieldFill.verify(action);
    }
    yield* action.settle();
    // Every field is checked at the end, because a later field may have reset an earlier one.
    for (const [position, fieldFill] of fieldFills.entries()) {
      index = position;
      Object.assign(fields[position] ?? {}, yield* fieldFill.verify(action));
    }
    return { fields };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const later = fields.slice(index + 1);
    const filledAfter = later.length > 0 ? later : undefined;
    throw error.with({ failedIndex: index, fields: fields.slice(0, index), filledAfter });
  }
}
