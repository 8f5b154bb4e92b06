import { ToolError } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import { fieldKindOf, isSensitive } from '../dom/fields.ts';
import { defaultButtonOf, formOf, invalidControlsOf, submitsOnEnter } from '../dom/forms.ts';
import { notActionable } from '../errors.ts';
import { renderControl } from '../outline/lines.ts';
import { ENTER } from '../synthetic/editing-keys.ts';
import type { Action, Steps } from './action.ts';
import { requireFocus } from './text-input.ts';

const MAX_INVALID = 10;

function requireValid(form: HTMLFormElement): void {
  const invalid = invalidControlsOf(form).slice(0, MAX_INVALID);
  if (invalid.length === 0) return;
  const described = invalid.map((control) => ({
    field: renderControl(control),
    message: isSensitive(control) && control.validity.customError ? 'invalid' : excerpt(control.validationMessage, 200),
  }));
  HTMLFormElement.prototype.reportValidity.call(form);
  throw new ToolError('value_rejected', 'The field was filled, but the form failed validation and was not submitted.', {
    invalid: described,
  }).because({ code: 'form_invalid' });
}

/** Submits the field's form once: with Enter where Enter would submit it, and otherwise through its button. */
export function* submit(action: Action, field: Element, filled: object): Steps<boolean> {
  const form = formOf(field);
  const button = form && defaultButtonOf(form);
  action.partialResult = undefined;
  if (form) requireValid(form);
  yield* action.waitFor(() => {
    if (button?.disabled) throw notActionable(button, 'submit_disabled');
  });

  const activity = action.beforeInput(field);
  const { submissions } = activity.navigation;
  const keyEvents: Event[] = [];
  for (const type of ['keydown', 'keypress'] as const) activity.on(type, (event) => keyEvents.push(event));
  const changedBefore = activity.mutationCount;

  action.partialResult = { ...filled, submitted: true };
  if (submissions.size > 0) {
    action.notes.add('The page submitted the form itself when the value changed.');
  } else if (form && !(submitsOnEnter(field) && fieldKindOf(field) === 'text')) {
    yield* action.simulate(() => (button ? button.click() : HTMLFormElement.prototype.requestSubmit.call(form)));
  } else {
    requireFocus(field);
    yield* action.perform({ kind: 'keys', keys: [ENTER] }, field);
  }
  yield* action.settle();
  if (submissions.size > 0) return true;

  const hasReacted = activity.mutationCount > changedBefore || keyEvents.some((event) => event.defaultPrevented);
  if (form && !hasReacted) {
    const message = 'The field was filled, but the page kept the form from being submitted.';
    throw new ToolError('not_actionable', message).because({ code: 'submit_prevented' });
  }
  action.notes.add(
    `No form was submitted; the page ${hasReacted ? 'reacted in its own way' : 'has not reacted to Enter'}.`,
  );
  return !form && hasReacted;
}
