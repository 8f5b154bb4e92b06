import { foldSpace } from '../../core/text.ts';
import { fieldKindOf, isReadOnly, rawValueOf } from '../dom/fields.ts';
import { isLive, matches, renderedTextOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { isVisible } from '../dom/visibility.ts';
import type { Entry, Target } from '../protocol.ts';
import type { Located } from '../selectors/locate.ts';
import type { Action, Steps } from './action.ts';
import { withLocated } from './aim.ts';
import { aimToClick } from './click.ts';
import { admit } from './entry.ts';
import { choose, WIDGETS } from './select.ts';
import { rejection } from './writers.ts';

/** In an outline it looks like a select, and it has nothing to type into. */
function takesOnlyChoices(element: Element): boolean {
  if (!matches(element, WIDGETS)) return false;
  if (fieldKindOf(element)) return fieldKindOf(element) === 'text' && isReadOnly(element);
  return !selectEverywhere('input:read-write', element).some(isVisible);
}

const showing = (widget: Element) => rawValueOf(widget) || foldSpace(renderedTextOf(widget));

/** What a `Filling` is to a field, for a drop-down that the page draws itself. */
export class Choice {
  readonly isRejected = false;
  #shown = '';

  private constructor(
    private readonly target: Target,
    private readonly option: string,
    readonly element: Element,
    readonly matched: number,
  ) {}

  /** Gives nothing if the target is no such drop-down. */
  static prepare(located: Located, target: Target, entry: Entry): Choice | undefined {
    if (!takesOnlyChoices(located.element)) return undefined;
    return withLocated(located, (element) => {
      aimToClick(element);
      admit(element, target, entry);
      return { choice: new Choice(target, entry.text, element, located.matched) };
    }).choice;
  }

  *write(action: Action): Steps<void> {
    const { soFar } = action;
    action.soFar = undefined;
    yield* choose(action, this.element, { ...this.target, option: this.option }, this.matched, () => soFar);
    this.#shown = showing(this.element);
  }

  /** The choice was checked as it was made, but a later field may have undone it. */
  *verify(action: Action): Steps<{ actual?: string }> {
    if (!isLive(this.element) || showing(this.element) === this.#shown) return {};
    action.soFar = undefined;
    yield* action.settle();
    const error = rejection(this.element, 'not_kept', 'did not keep the choice', showing(this.element));
    throw error.with({ matched: this.matched });
  }
}
