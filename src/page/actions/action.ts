import type { DialogAnswer } from '../../core/dialogs.ts';
import { hasCode, type ToolError } from '../../core/errors.ts';
import { withoutMargins } from '../../core/excerpt.ts';
import { parseSelector } from '../../core/selectors.ts';
import { runFrameIfNeeded } from '../hidden/supply.ts';
import { checkInputTarget } from '../origin-rules.ts';
import { noteActionEnded, noteActionStarted } from '../outline/refs.ts';
import type { Gesture, ListInput, Target } from '../protocol.ts';
import { addDurableSelectors, addHint } from '../result-extras.ts';
import { durableSelectorsOf } from '../selectors/durable.ts';
import { hintFor } from '../selectors/hints.ts';
import { type Check, locateAndCheck } from '../selectors/locate.ts';
import { partialRowNote } from '../selectors/row-text.ts';
import { dispatchSynthetic } from '../synthetic/gestures.ts';
import { Activity } from './activity.ts';
import { Baseline } from './changes.ts';

const MAX_SETTLE_MS = 1_000;
const POLL_MS = 20;

/** What an action yields when it must hand over control. See `runner.ts`. */
export type Step =
  | { kind: 'gesture'; gesture: Gesture }
  | { kind: 'wait'; reason: ToolError }
  | { kind: 'settle'; remainingMs: number }
  | { kind: 'pause'; ms: number }
  /** Lets the page's microtasks run, without a trip to the host. */
  | { kind: 'flushMicrotasks' };

export type Steps<Result> = Generator<Step, Result, void>;

/** Part of the result of an entry whose page went away or opened a dialog before the check. */
export const NOT_READ_BACK = { verified: false, note: 'The value could not be read back.' };

export interface ActionOptions {
  /** The host has DevTools, and sends gestures as real input. */
  isNative: boolean;
  timeoutMs: number;
  settleMs?: number;
  dialog?: DialogAnswer;
  isInPageWorld?: boolean;
}

/** Lets the page run for as long as the condition holds, but not past `endsAt`. */
export function* pauseWhile(condition: () => boolean, endsAt: number, pollMs = POLL_MS): Steps<void> {
  while (Date.now() < endsAt && condition()) yield { kind: 'pause', ms: pollMs };
}

/** The state of one action in progress, and the steps that all actions share. */
export class Action {
  activity: Activity | undefined;
  baseline: Baseline | undefined;
  isTrusted: boolean;
  isSettled = true;
  isVerified = true;
  readonly notes = new Set<string>();
  /** The result to report if the page navigates or opens a dialog during the next step. Unset if none would be true. */
  partialResult: object | undefined;
  /** By selector, the inputs that went into choosing in a list. An option that has no selector is a gap. */
  readonly listInputs = new Map<string, (ListInput | undefined)[]>();
  readonly #reported = new Set<string>();

  constructor(readonly options: ActionOptions) {
    this.isTrusted = options.isNative;
  }

  /** Does without the host's real input. Call it before any input. */
  imitateInput(): void {
    this.options.isNative = false;
    this.isTrusted = false;
  }

  /** The input was sent, but the page gives no way to check it. The note says why. */
  markUnverified(note: string): void {
    this.isVerified = false;
    this.notes.add(note);
  }

  /** Retries `check` until the element exists and is actionable, or the time is up. */
  *waitFor<Found>(check: () => Found, timeoutMs = this.options.timeoutMs): Steps<Found> {
    const endsAt = Date.now() + timeoutMs;
    for (;;) {
      try {
        runFrameIfNeeded();
        return check();
      } catch (error) {
        if (!hasCode(error, 'no_match', 'not_actionable') || Date.now() >= endsAt) throw error;
        yield { kind: 'wait', reason: error };
      }
    }
  }

  /** Waits until the target matches an element that passes `check`. */
  waitForTarget<Checked>(target: Target, check: Check<Checked>) {
    return this.waitFor(() => locateAndCheck(target, check));
  }

  /** Tells the host what a saved flow needs. Only the first sight counts, since the input changes the page. */
  #report(element: Element, target: Target): void {
    const { selector } = target;
    if (this.#reported.has(selector)) return;
    this.#reported.add(selector);
    const usesRef = parseSelector(selector).some(({ engine }) => engine === 'ref');
    const durable = usesRef ? durableSelectorsOf(element) : undefined;
    if (durable) addDurableSelectors(selector, durable);
    const saved = durable ? durable[0] && { selector: withoutMargins(durable[0]) } : target;
    if (saved) addHint(selector, hintFor(element, saved));
  }

  /** Call this before changing the page. It takes the baseline for `changes` and starts watching for effects. */
  beforeInput(element: Element, target?: Target): Activity {
    if (target) this.#report(element, target);
    const warning = target && partialRowNote(target.selector, element);
    if (warning) this.notes.add(warning);
    noteActionStarted(element);
    this.baseline ??= new Baseline();
    if (!this.activity) {
      this.activity = new Activity(this.options);
      this.activity.lease.onEnd(noteActionEnded);
      this.activity.interception.dialogs.requireAnswerable(this.options.isNative);
    }
    return this.activity;
  }

  /**
   * For steps that only prepare the input: there is no partial result until the returned function is called. Synthetic
   * input needs no such care, as it follows in microtasks, before the page could go away.
   */
  withholdResult(): () => void {
    const { partialResult } = this;
    if (this.options.isNative) this.partialResult = undefined;
    return () => {
      this.partialResult = partialResult;
    };
  }

  /** Has the host send the gesture as real input if it can, and otherwise fires synthetic events. */
  *perform(gesture: Gesture, subject: Element): Steps<void> {
    checkInputTarget(gesture);
    this.activity?.input.begin(gesture);
    this.activity?.noteSyntheticInput();
    if (this.options.isNative) yield { kind: 'gesture', gesture };
    else for (const _pause of dispatchSynthetic(gesture, subject)) yield { kind: 'flushMicrotasks' };
    this.activity?.input.end();
  }

  /** Makes by script a change that real input cannot make, such as choosing in a native select. */
  *simulate(change: () => void): Steps<void> {
    this.isTrusted = false;
    this.activity?.input.begin();
    change();
    yield { kind: 'flushMicrotasks' };
  }

  /** Waits until the DOM changes, animations and requests that the action started have ended. */
  *settle(): Steps<void> {
    const { settleMs = 0 } = this.options;
    const endsAt = Date.now() + MAX_SETTLE_MS + settleMs;
    this.activity?.noteInputEnded();
    do {
      yield { kind: 'settle', remainingMs: Math.max(0, endsAt - Date.now()) };
      this.isSettled = !this.activity?.isBusy(settleMs);
    } while (!this.isSettled && Date.now() < endsAt);
  }
}
