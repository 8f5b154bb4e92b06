import type { CauseCode, ElementFacts } from '../core/cause.ts';
import { ADD_DEVTOOLS, ToolError } from '../core/errors.ts';
import { excerpt } from '../core/excerpt.ts';
import { foldSpace } from '../core/text.ts';
import { reportedValueOf } from './dom/fields.ts';
import { nameOf } from './dom/names.ts';
import { attribute, tagOf, textContentOf } from './dom/nodes.ts';
import { withoutPasswords } from './dom/passwords.ts';
import { visibleTextOf } from './dom/text.ts';
import { isVisible } from './dom/visibility.ts';

/** Each completes the sentence "The element is …". */
export const REASONS = {
  hidden: 'hidden',
  outside_viewport: 'hidden outside the viewport, where no scrolling reaches',
  disabled: 'disabled',
  disabled_by_fieldset: 'disabled by its fieldset',
  disabled_by_aria: 'disabled by aria-disabled',
  disabled_by_inert: 'disabled by inert',
  disabled_by_pointer_events: 'disabled by pointer-events: none',
  submit_disabled: 'disabled, so the form was not submitted',
  read_only: 'read-only',
  focus_refused: 'not taking the focus, which the page keeps elsewhere',
};

/** How an error names an element: `<div id="banner"> "We use cookies"`. */
export function briefDescriptionOf(element: Element): string {
  const facts = factsOf(element);
  const detail = facts.id ? ` id="${facts.id}"` : facts.class ? ` class="${facts.class}"` : '';
  const tag = `<${facts.tag}${excerpt(detail, 60)}>`;
  return facts.name ? `${tag} "${facts.name}"` : tag;
}

export function factsOf(element: Element): ElementFacts {
  const shortened = (text?: string | null) => (text ? excerpt(text, 60) : undefined);
  const id = shortened(attribute(element, 'id'));
  const text = isVisible(element) ? visibleTextOf(element, 60) : withoutPasswords(textContentOf(element));
  return {
    tag: tagOf(element),
    id,
    class: id ? undefined : shortened(attribute(element, 'class')?.trim().split(/\s/)[0]),
    name: shortened(nameOf(element) || foldSpace(text)),
  };
}

function elementIs(why: string, code: CauseCode, ...elements: [Element, ...Element[]]): ToolError {
  const error = new ToolError('not_actionable', `${briefDescriptionOf(elements[0])} is ${why}.`);
  return error.because({ code, elements: elements.map(factsOf) });
}

export function notActionable(element: Element, code: keyof typeof REASONS, why = REASONS[code]): ToolError {
  return elementIs(why, code, element);
}

export function wrongKind(element: Element, why: string): ToolError {
  return elementIs(why, 'wrong_kind', element);
}

export function covered(element: Element, cover: Element, code: 'covered' | 'covered_on_arrival'): ToolError {
  const when = code === 'covered' ? '' : ' when the pointer arrives';
  return elementIs(`covered by ${briefDescriptionOf(cover)}${when}`, code, element, cover);
}

export function valueRejected(element: Element, code: CauseCode, why: string, actual: string): ToolError {
  return new ToolError('value_rejected', `${briefDescriptionOf(element)} ${why}.`, {
    actual: reportedValueOf(element, actual),
  }).because({ code, elements: [factsOf(element)] });
}

export function needsDevTools(why: string): ToolError {
  return new ToolError('unsupported', `${why} ${ADD_DEVTOOLS}`);
}

/** Adds result keys to an expected failure, and leaves any other exception as it is. */
export function withDetails(error: unknown, details: Record<string, unknown>): unknown {
  return error instanceof ToolError ? error.with(details) : error;
}
