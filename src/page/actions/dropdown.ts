import { foldSpace } from '../../core/text.ts';
import { fieldKindOf, isReadOnly, rawValueOf } from '../dom/fields.ts';
import { isAttached, matches, renderedTextOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { isVisible } from '../dom/visibility.ts';
import type { Entry, Target } from '../protocol.ts';
import type { Located } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { withLocated } from './actionability.ts';
import { prepareClick } from './click.ts';
import { choose, WIDGETS } from './select.ts';
import { authorizeEntry } from './text-input.ts';
import { valueRejected } from './writers.ts';

/** A custom drop-down with nothing to type into. An outline shows it like a select, so `fill` accepts it. */
function takesOnlyChoices(element: Element): boolean {
  if (!matches(element, WIDGETS)) return false;
  if (fieldKindOf(element)) return fieldKindOf(element) === 'text' && isReadOnly(element);
  return !selectEverywhere('input:read-write', element).some(isVisible);
}

const showing = (widget: Element) => rawValueOf(widget) || foldSpace(renderedTextOf(widget));

/** The counterpart of `FieldFill` for a custom drop-down. */
export class DropdownFill {
  readonly isRejected = false;
  #shown = '';

  private constructor(
    private readonly target: Target,
    private readonly option: string,
    readonly element: Element,
    readonly matched: number,
  ) {}

  /** Gives nothing if the target is no such drop-down. */
  static prepare(located: Located, target: Target, entry: Entry): DropdownFill | undefined {
    if (!takesOnlyChoices(located.element)) return undefined;
    return withLocated(located, (element) => {
      prepareClick(element);
      authorizeEntry(element, target, entry);
      return { choice: new DropdownFill(target, entry.text, element, located.matched) };
    }).choice;
  }

  *write(action: Action): Steps<void> {
    const { partialResult } = action;
    action.partialResult = undefined;
    yield* choose(action, this.element, { ...this.target, option: this.option }, this.matched, () => partialResult);
    this.#shown = showing(this.element);
  }

  /** The choice was checked as it was made, but a later field may have undone it. */
  *verify(action: Action): Steps<{ actual?: string }> {
    if (!isAttached(this.element) || showing(this.element) === this.#shown) return {};
    action.partialResult = undefined;
    yield* action.settle();
    const error = valueRejected(this.element, 'not_kept', 'did not keep the choice', showing(this.element));
    throw error.with({ matched: this.matched });
  }
}
