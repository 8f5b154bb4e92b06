import { is } from '../dom/nodes.ts';
import { type Action, NOT_READ_BACK } from './action.ts';
import { prepareClick } from './actionability.ts';
import { choose, resolveWidget, type SelectArgs } from './dropdown.ts';
import { FieldFill, prepareField } from './field.ts';
import { reportField } from './field-hint.ts';
import { describeOption, nativeOption } from './options.ts';
import { type SelectManyArgs, selectCustom, selectNative } from './select-many.ts';

export function* select(action: Action, args: SelectArgs) {
  const { widget, matched, fieldFill } = yield* action.waitForTarget(args, (element, matched) => {
    const widget = resolveWidget(element);
    const field = { ...args, entry: { text: args.option } };
    const fieldFill = is(widget, 'select') ? new FieldFill(element, matched, field) : undefined;
    if (!fieldFill) prepareClick(widget);
    reportField(args, widget, [args.option], !fieldFill);
    return { widget, fieldFill };
  });
  if (!fieldFill) {
    const partialResultOf = (selected: object) => ({ selected, matched, ...NOT_READ_BACK });
    const { selected } = yield* choose(action, widget, args, matched, partialResultOf);
    return { selected, matched };
  }
  const result = { selected: describeOption(nativeOption(widget as HTMLSelectElement, args.option, args.by)), matched };
  action.partialResult = { ...result, ...NOT_READ_BACK };
  yield* fieldFill.write(action);
  yield* action.settle();
  yield* fieldFill.verify(action);
  return result;
}

export function* selectMany(action: Action, args: SelectManyArgs) {
  const { widget, matched } = yield* action.waitForTarget(args, (element) => {
    const widget = resolveWidget(element);
    if (is(widget, 'select')) {
      prepareField(widget);
      // Options may still be on their way.
      for (const name of args.options) nativeOption(widget, name, args.by);
    } else {
      prepareClick(widget);
    }
    reportField(args, widget, args.options, !is(widget, 'select'));
    return { widget };
  });
  return yield* is(widget, 'select')
    ? selectNative(action, widget, args, matched)
    : selectCustom(action, widget, args, matched);
}
