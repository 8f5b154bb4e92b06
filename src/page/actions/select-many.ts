import { ToolError } from '../../core/errors.ts';
import type { Key } from '../../core/keys.ts';
import { matches } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { briefDescriptionOf, valueRejected, wrongKind } from '../errors.ts';
import type { Target } from '../protocol.ts';
import { type Action, NOT_READ_BACK } from './action.ts';
import { prepareClick } from './actionability.ts';
import { isMarked } from './choice.ts';
import { clickElement } from './click.ts';
import { type Chosen, choose, currentWidget } from './dropdown.ts';
import { clickOn, reportListInput } from './field-hint.ts';
import { clashNote, describeOption, nativeOption, type OptionsBy } from './options.ts';
import { keysOfOptions, selectWriter } from './select-writer.ts';

/** `modifiers` holds the key with which a click adds to a list's choice. */
export type SelectManyArgs = Target & { options: string[]; by?: OptionsBy; modifiers: Key[] };

export function* selectNative(action: Action, select: HTMLSelectElement, args: SelectManyArgs, matched: number) {
  const { options, by } = args;
  const wanted = [...new Set(options.map((name) => nativeOption(select, name, by)))].sort((a, b) => a.index - b.index);
  if (!select.multiple && wanted.length !== 1)
    throw wrongKind(select, 'a list that takes one option').with({ matched });
  for (const note of options.flatMap((name) => clashNote([...select.options], name, by) ?? [])) action.notes.add(note);
  const result = { selected: wanted.map(describeOption), matched };
  const [before, value] = [selectWriter.read(select), keysOfOptions(select, wanted)];
  action.beforeInput(select, args);
  action.partialResult = { ...result, ...NOT_READ_BACK };
  yield* selectWriter.write(action, select, value);
  yield* action.settle();

  const shown = currentWidget(select, args);
  const actual = selectWriter.read(shown);
  if (actual === value) return result;
  action.partialResult = undefined;
  if (actual !== before) yield* selectWriter.write(action, shown, before);
  const aftermath = selectWriter.read(shown) === before ? 'It has its old ones' : 'Its old ones could not be put back';
  throw valueRejected(shown, 'not_kept', `did not keep those options. ${aftermath}`, actual).with({ matched });
}

/** A list that shows all its options ends with only the named ones chosen. One that opens keeps what it had. */
export function* selectCustom(action: Action, widget: Element, args: SelectManyArgs, matched: number) {
  const current = () => currentWidget(widget, args);
  const isList = matches(widget, '[role=listbox]');
  if (isList && args.options.length !== 1 && !matches(widget, '[aria-multiselectable=true]')) {
    throw wrongKind(widget, 'a list that takes one option').with({ matched });
  }
  const modifiers = isList ? args.modifiers : undefined;
  const chosen: Chosen[] = [];
  const selected = () => chosen.map((each) => each.selected);
  try {
    for (const option of args.options) {
      chosen.push(yield* choose(action, current(), { ...args, option, modifiers }, matched, () => undefined));
    }
  } catch (error) {
    throw error instanceof ToolError && chosen.length > 0 ? error.with({ selected: selected() }) : error;
  }
  const isUnwanted = (option: Element) =>
    isMarked(option) && !selected().some(({ text }) => text === describeOption(option).text);
  const unwanted = () => (isList ? selectEverywhere('[role=option]', current()).filter(isUnwanted) : []);
  for (const option of unwanted()) {
    reportListInput(action, args, clickOn(option, true));
    yield* clickElement(action, action.beforeInput(option), option, { ...prepareClick(option), modifiers });
    yield* action.settle();
  }
  const lost = chosen.find(({ choice }) => !/chosen|unproven/.test(choice.verdict(current(), false)))?.selected;
  const [extra] = unwanted().map(describeOption);
  if (!lost && !extra) return { selected: selected(), matched };
  const problem = lost
    ? `did not keep "${lost.text}" chosen. It may take only one option`
    : `keeps "${extra?.text}" chosen too`;
  const error = new ToolError('value_rejected', `${briefDescriptionOf(current())} ${problem}.`, { matched });
  throw error.because({ code: 'not_kept' });
}
