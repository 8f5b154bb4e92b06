import { z } from 'zod/v3';
import { ToolError, toFailure } from '../../core/errors.ts';
import { withNotes } from '../../core/text.ts';
import type { FilledField } from '../../page/actions/fill.ts';
import { ActionRun } from '../../tab/action.ts';
import { keysToHold } from '../../tab/keyboard.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { actionOptions, atMost, describedSelector, flag, MAX_VALUE_CHARS, target, verbose } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { act } from './acting.ts';

const value = atMost(MAX_VALUE_CHARS);

/** Awaits `work`, and remembers which of the values went into password fields, however it ends. */
export function rememberPasswords<Value>(
  { session }: Call,
  tab: Tab,
  fields: { selector: string; value: string }[],
  work: Promise<Value>,
): Promise<Value> {
  return work.finally(() => {
    for (const field of fields) {
      if (tab.passwordSelectors.has(field.selector)) session.passwords.add(field.value);
    }
  });
}

const fill = defineTabTool({
  name: 'fill',
  description:
    'Set an input, text area, editor, select, checkbox or radio ("true", "false") and read it back. If the page refuses the value, the call fails and the old one stays. The field keeps the focus, so checks on blur run at the next action. submit sends its form. {{secret:NAME}} enters a configured secret.',
  kind: 'act',
  shape: { ...target, selector: describedSelector, value, submit: flag(), verbose, ...actionOptions },
  async handler(args, tab, call) {
    const { selector, nth, exact, submit, verbose } = args;
    const entry = call.session.host.secrets.entryFor(args.value);
    const filling = act(call, tab, 'fill', { selector, nth, exact, entry, submit, verbose }, args).catch((error) => {
      if (toFailure(error).submitted === false) call.partDone = { ...call.given, submit: undefined };
      throw error;
    });
    const report = await rememberPasswords(call, tab, [args], filling);
    return submit ? { submitted: false, ...report, urlBefore: call.urlBefore } : report;
  },
});

const FILLED_AFTER_NOTE = 'That showed only after later fields had been entered too: see filledAfter.';

const formShape = {
  fields: z
    .array(z.object({ ...target, value }).strict())
    .min(1)
    .max(50),
  ...actionOptions,
};

/** The page counts fields from the start of one action. The caller is told of them counted from the start of the form. */
function formFailure(error: unknown, filledEarlier: FilledField[], call: Call): ToolError {
  const failure = toFailure(error);
  const failedIndex = filledEarlier.length + Number(failure.failedIndex ?? 0);
  const fields = [...filledEarlier, ...((failure.fields as FilledField[] | undefined) ?? [])];
  const laterCount = (failure.filledAfter as FilledField[] | undefined)?.length ?? 0;
  const attempted = (call.given.fields as unknown[]).slice(0, failedIndex + 1 + laterCount);
  const entered = attempted.filter((_, index) => index !== failedIndex);
  if (entered.length > 0) call.partDone = { ...call.given, fields: entered };
  const message = withNotes(`Field ${failedIndex}: ${failure.error}`, laterCount > 0 && FILLED_AFTER_NOTE);
  return ToolError.from({ ...failure, error: message, failedIndex, fields }).because({
    ...failure.cause,
    field: failedIndex,
  });
}

/** One action fills all the fields that are in one frame; the next goes on in another. */
async function fillFrames(args: z.output<z.ZodObject<typeof formShape>>, tab: Tab, call: Call) {
  const { secrets } = call.session.host;
  const entries = args.fields.map(({ value: template, ...field }) => ({ ...field, entry: secrets.entryFor(template) }));
  const fields: FilledField[] = [];
  for (;;) {
    const run = new ActionRun(tab);
    const remaining = { fields: entries.slice(fields.length) };
    const report = await act(call, tab, 'fillForm', remaining, args, run).catch((error: unknown) => {
      throw formFailure(error, fields, call);
    });
    fields.push(...report.fields);
    if (fields.length === entries.length) return { ...report, fields };
    if (!run.interruptedBy) continue;
    const isDialog = run.interruptedBy === 'dialog';
    const event = isDialog ? 'opened a dialog' : 'went away';
    const error = `Only ${fields.length} of ${entries.length} fields were filled before the page ${event}.`;
    const details = { ...report, fields, failedIndex: fields.length };
    throw new ToolError(isDialog ? 'dialog_open' : 'outcome_unknown', error, details).because({ field: fields.length });
  }
}

const fillForm = defineTabTool({
  name: 'fill_form',
  description:
    'Fill several fields in order, each as fill does, and stop at the first that fails. It does not submit. For a searchable combobox, use select_option.',
  kind: 'act',
  shape: formShape,
  handler: (args, tab, call) => rememberPasswords(call, tab, args.fields, fillFrames(args, tab, call)),
});

const MAX_OPTIONS = 200;
const optionName = atMost(10_000);

const selectOption = defineTabTool({
  name: 'select_option',
  description:
    'Choose an option, or several options, in a select, listbox or combobox. Values are tried before labels, unless by names one. A failure lists the choices.',
  kind: 'act',
  shape: {
    ...target,
    option: optionName.optional(),
    options: z.array(optionName).max(MAX_OPTIONS).optional(),
    by: z.enum(['label', 'value']).optional(),
    ...actionOptions,
  },
  check({ option, options }) {
    if ((option === undefined) !== (options === undefined)) return;
    throw new ToolError('invalid_arguments', 'option: Give either option or, for a list that takes several, options.');
  },
  handler({ option = '', options, ...args }, tab, call) {
    if (!options) return act(call, tab, 'select', { ...args, option }, args);
    const modifiers = keysToHold(['ControlOrMeta']);
    return act(call, tab, 'selectMany', { ...args, options, modifiers }, args);
  },
});

export const FORM_TOOLS = [fill, fillForm, selectOption];
