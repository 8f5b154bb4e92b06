import { fieldKindOf } from './fields.ts';
import { closest, is, matches, rootOf, selectAll } from './nodes.ts';

type FormControl = HTMLInputElement | HTMLButtonElement;

export function formOf(element: Element): HTMLFormElement | undefined {
  return (element as FormControl).form ?? (closest(element, 'form') as HTMLFormElement | undefined);
}

function controlsOf(form: HTMLFormElement): FormControl[] {
  const all = selectAll<FormControl>(rootOf(form), 'input, button, select, textarea');
  return all.filter((control) => control.form === form);
}

export function defaultButtonOf(form: HTMLFormElement): FormControl | undefined {
  return controlsOf(form).find((control) => control.type === 'submit' || control.type === 'image');
}

/** HTML's implicit submission: Enter submits a form that has a default button, or only one text field. */
export function submitsOnEnter(element: Element): boolean {
  if (!is(element, 'input') || !element.form) return false;
  const isTyped = (control: Element) => is(control, 'input') && /text|picker/.test(fieldKindOf(control) ?? '');
  return defaultButtonOf(element.form) !== undefined || controlsOf(element.form).filter(isTyped).length <= 1;
}

/** The controls that would make the browser refuse to submit. */
export function invalidControlsOf(form: HTMLFormElement): FormControl[] {
  if (matches(form, '[novalidate]') || defaultButtonOf(form)?.formNoValidate) return [];
  return controlsOf(form).filter((control) => control.willValidate && !control.validity.valid);
}
