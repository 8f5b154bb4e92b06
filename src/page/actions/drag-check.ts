import { ToolError } from '../../core/errors.ts';
import { contains } from '../dom/nodes.ts';
import { layoutOf } from '../dom/visibility.ts';
import { briefDescriptionOf, factsOf } from '../errors.ts';
import type { Point } from '../protocol.ts';
import { isSelectable, selectedCharsAround } from '../synthetic/selection.ts';
import type { Action, Steps } from './action.ts';
import type { Activity } from './activity.ts';
import type { DragEnd } from './drag-motion.ts';
import { isOnCanvas, type Movement } from './movement.ts';

type Result = { from: Point; to: Point; matched?: number; selectedChars?: number };

/** Decides what a drag may report. It is made before the press. */
export class DragCheck {
  readonly #isOnCanvas: boolean;
  #dragStart: Event | undefined;
  #wasDropped = false;

  constructor(
    private readonly action: Action,
    activity: Activity,
    private readonly movement: Movement,
    private readonly source: DragEnd,
    private readonly target: DragEnd,
  ) {
    this.#isOnCanvas = isOnCanvas(source.at);
    activity.on('dragstart', (event) => {
      this.#dragStart = event;
    });
    activity.on('drop', () => {
      this.#wasDropped = true;
    });
  }

  #dropRefused(result: Result): ToolError {
    const { element } = this.target;
    const error = new ToolError('not_actionable', `${briefDescriptionOf(element)} did not accept the drop.`, result);
    return error.because({ code: 'drop_refused', elements: [factsOf(element)] });
  }

  #nothingMoved(result: Result): ToolError {
    const elements = [this.source.element, this.target.element];
    const [from, to] = elements.map(briefDescriptionOf);
    const advice = 'It may have a handle to drag it by, or may not go there.';
    const error = new ToolError('not_actionable', `Nothing moved: ${from} was dragged to ${to}. ${advice}`, result);
    return error.because({ code: 'nothing_moved', elements: elements.map(factsOf) });
  }

  /** Why the page cannot show whether the drag did what was meant, whatever else has changed. */
  #doubt(): string | undefined {
    const { source, target } = this;
    if (this.#isOnCanvas) return 'The drag was on a canvas, so only a screenshot can show what it did.';
    const isBoundElsewhere = target.matched && !contains(target.element, source.element);
    if (!isBoundElsewhere || !this.movement.hasStoppedShortOf(target.element)) return undefined;
    return 'The item moved only within its own list, and was not seen to reach the target.';
  }

  *#judgeStillPage(result: Result, end: Point): Steps<Result> {
    const { action, movement, source } = this;
    const selectedChars = !this.#wasDropped && isSelectable(source.element) ? selectedCharsAround(source.element) : 0;
    if (selectedChars > 0) {
      const note = 'Nothing moved: the drag selected text.';
      if (source.matched && layoutOf(source.element).display !== 'inline') action.markUnverified(note);
      else action.notes.add(note);
      return { ...result, selectedChars };
    }
    if (this.#wasDropped) {
      action.markUnverified('The page took the drop, but nothing was seen to move.');
    } else if (!source.matched || movement.hasMarkedOthers || isOnCanvas(end)) {
      action.markUnverified('Nothing was seen to move.');
    } else {
      // The page may show the move only once its server has agreed.
      yield* action.waitFor(() => {
        if (!movement.hasHappened) throw this.#nothingMoved(result);
      });
    }
    return result;
  }

  /** Gives the result of a drag that was released at `end`, or throws if it is known to have done nothing. */
  *judge(result: Result, end: Point): Steps<Result> {
    const { action, movement } = this;
    const { movedItem } = movement;
    action.baseline?.noteMoved(movedItem);
    const wasRefused = this.#dragStart?.defaultPrevented === false && !this.#wasDropped;
    // A list that sorts as the item passes needs no drop.
    if (wasRefused && !movedItem) throw this.#dropRefused(result);
    const doubt = this.#doubt();
    if (doubt) action.markUnverified(doubt);
    return doubt || movement.hasHappened ? result : yield* this.#judgeStillPage(result, end);
  }
}
