import { isSensitive, isTextField, markSensitive, rawValueOf } from '../dom/fields.ts';
import { isShown } from '../dom/names.ts';
import { attribute, bodyOf, contains, documentOf, isAttached, suppress, tagOf } from '../dom/nodes.ts';
import { focusedElement, isFrame } from '../dom/roots.ts';
import { surfaceOf } from '../dom/surfaces.ts';
import { briefDescriptionOf, valueRejected } from '../errors.ts';
import type { Gesture } from '../protocol.ts';
import { isEditable } from '../synthetic/editing.ts';
import type { Action, Steps } from './action.ts';
import { isNextBox } from './code-boxes.ts';

const TEXT_EVENTS = ['keydown', 'keypress', 'paste', 'beforeinput', 'textInput'];

/** A code editor that is built anew does not count, as it may show another document and has lost the caret. */
function isRedrawnAs(field: Element, other: Element): boolean {
  const isAlike = ['id', 'name', 'type'].every((name) => attribute(field, name) === attribute(other, name));
  return !isAttached(field) && tagOf(field) === tagOf(other) && isAlike && !surfaceOf(other);
}

/** A field that is full may hand the rest of a code or a card's number to the next. */
function passesOnTo(field: Element, next: Element): boolean {
  if (!isTextField(field) || !isTextField(next) || field.value === '') return false;
  return isNextBox(field, next) || (field.value.length === field.maxLength && !isSensitive(field));
}

/** Keys go wherever the focus is, and a page can move that at any moment. This keeps text out of any other element. */
export class FocusGuard {
  /** The elements that were given text, in order. A field that the page has drawn anew takes the place of the old. */
  readonly receivers: Element[];
  #field: Element;
  #intruder: Element | undefined;
  #isSending = false;
  #events: Event[] = [];

  constructor(
    private readonly action: Action,
    field: Element,
    private readonly mayPassOn = false,
  ) {
    this.#field = field;
    this.receivers = [field];
    const { activity } = action;
    for (const view of activity?.views ?? []) {
      for (const type of TEXT_EVENTS) activity?.listen(view, type, (event) => this.#check(event));
    }
  }

  /** Whether the page cancelled the latest input, either to refuse it or to make the change in a model of its own. */
  get wasCancelled(): boolean {
    return this.#events.some((event) => event.defaultPrevented);
  }

  /** The focus was moved on purpose, and the text follows it. */
  follow(next = focusedElement()): void {
    if (next === this.#field) return;
    if (isRedrawnAs(this.#field, next)) this.receivers.pop();
    this.receivers.push(next);
    this.#field = next;
  }

  #accepts(focused: Element): boolean {
    const field = this.#field;
    // An editor may take a paste through an element that nobody sees.
    if (contains(field, focused) || (!isTextField(field) && isEditable(focused) && !isShown(focused))) return true;
    if (!isRedrawnAs(field, focused) && !(this.mayPassOn && passesOnTo(field, focused))) return false;
    if (isSensitive(field)) markSensitive(focused);
    this.follow(focused);
    return true;
  }

  #checkFocus(): void {
    const focused = focusedElement();
    if (!this.#intruder && !this.#accepts(focused)) this.#intruder = focused;
  }

  #check(event: Event): void {
    if (!this.#isSending || this.action.activity?.input.isPersonActing) return;
    this.#checkFocus();
    this.#events.push(event);
    if (this.#intruder) suppress(event);
  }

  #failure(intruder: Element, outcome: string) {
    const field = this.#field;
    const where = intruder === bodyOf(documentOf(intruder)) ? '' : ` to ${briefDescriptionOf(intruder)}`;
    this.action.partialResult = undefined;
    return valueRejected(field, 'focus_refused', `lost the focus${where}, ${outcome}`, rawValueOf(field) ?? '');
  }

  /** Runs steps that give input, and throws if the page took the focus away before they had ended. */
  *during(steps: Steps<void>): Steps<void> {
    this.#events = [];
    this.#checkFocus();
    this.#isSending = true;
    if (!this.#intruder) yield* steps;
    this.#isSending = false;
    if (this.#intruder) throw this.#failure(this.#intruder, 'so what had not been entered by then was held back');
  }

  *send(gesture: Gesture): Steps<void> {
    yield* this.during(this.action.perform(gesture, this.#field));
    // Input that goes to a cross-origin frame can be neither heard nor stopped from here.
    const [type, sent] = gesture.kind === 'keys' ? ['keydown', gesture.keys.length] : ['beforeinput', 1];
    const focused = focusedElement();
    if (isFrame(focused) && this.#events.filter((event) => event.type === type).length < sent) {
      throw this.#failure(focused, 'so some of the text may have gone into that frame');
    }
  }
}
