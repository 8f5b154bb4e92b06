import { hasCode, type ToolError } from '../../core/errors.ts';
import { addDurableSelectors } from '../call.ts';
import { skipUnplayedAnimations } from '../dom/animations.ts';
import { imitate } from '../imitation/gestures.ts';
import { noteActionOn } from '../outline/refs.ts';
import type { Gesture, Target } from '../protocol.ts';
import { checkLanding } from '../rules.ts';
import { durableSelectorsOf } from '../selectors/durable.ts';
import { partialRowNote } from '../selectors/row-wording.ts';
import { Activity } from './activity.ts';
import { Baseline } from './changes.ts';

const MAX_SETTLE_MS = 1_000;

/** An action is a generator, so that it reads from top to bottom although the host has a turn at each of these. */
export type Step =
  | { kind: 'gesture'; gesture: Gesture }
  | { kind: 'wait'; reason: ToolError }
  | { kind: 'settle'; remainingMs: number }
  | { kind: 'pause'; ms: number }
  /** Lets the page's microtasks run, without a trip to the host. */
  | { kind: 'flushMicrotasks' };

export type Steps<Result> = Generator<Step, Result, void>;

export interface ActionOptions {
  /** The host has DevTools, and sends gestures as real input. */
  isNative: boolean;
  timeoutMs: number;
  settleMs?: number;
}

/** One action in progress, and the means that every kind of action shares. */
export class Action {
  activity: Activity | undefined;
  baseline: Baseline | undefined;
  isTrusted: boolean;
  isSettled = true;
  readonly notes = new Set<string>();
  /** What can truthfully be reported if the page leaves, or opens a dialog, during the next step. */
  soFar: object | undefined;

  constructor(readonly options: ActionOptions) {
    this.isTrusted = options.isNative;
  }

  /** Tries `check` until it stops failing for a reason that time may mend. */
  *waitFor<Found>(check: () => Found, timeoutMs = this.options.timeoutMs): Steps<Found> {
    const endsAt = Date.now() + timeoutMs;
    for (;;) {
      try {
        skipUnplayedAnimations();
        return check();
      } catch (error) {
        if (!hasCode(error, 'no_match', 'not_actionable') || Date.now() >= endsAt) throw error;
        yield { kind: 'wait', reason: error };
      }
    }
  }

  /** Called just before the page is touched. */
  touch(element: Element, target?: Target): Activity {
    if (target && /(?:^|[\s=[])e\d+\]?(?:$|\s)/.test(target.selector)) {
      addDurableSelectors(target.selector, durableSelectorsOf(element));
    }
    const doubt = target && partialRowNote(target.selector, element);
    if (doubt) this.notes.add(doubt);
    noteActionOn(element);
    this.baseline ??= new Baseline();
    this.activity ??= new Activity(this.options.isNative);
    return this.activity;
  }

  *perform(gesture: Gesture, subject: Element): Steps<void> {
    checkLanding(gesture);
    if (this.options.isNative) yield { kind: 'gesture', gesture };
    else for (const _moment of imitate(gesture, subject)) yield { kind: 'flushMicrotasks' };
  }

  /** For a change that no real input can make, such as choosing in the browser's own drop-down. */
  *simulate(change: () => void): Steps<void> {
    this.isTrusted = false;
    change();
    yield { kind: 'flushMicrotasks' };
  }

  /** Waits only while something that the action started is seen to go on. The host watches the network meanwhile. */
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
