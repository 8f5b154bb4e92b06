import { type Failure, ToolError, toFailure } from '../../core/errors.ts';
import { extraTimeFor } from '../../core/gestures.ts';
import { clearDomCaches } from '../dom/cache.ts';
import { needsDevTools } from '../errors.ts';
import { interceptor } from '../interception/interceptor-link.ts';
import { Action, type ActionOptions, type Step, type Steps } from './action.ts';
import { type Changes, firstLines } from './changes.ts';
import { click } from './click.ts';
import { awaitingDialog } from './dialog-wait.ts';
import { drag } from './drag.ts';
import { fill, fillForm } from './fill.ts';
import { hover } from './hover.ts';
import { press } from './keys.ts';
import { scroll } from './scroll.ts';
import { select, selectMany } from './select.ts';
import { type } from './type.ts';
import { upload } from './upload.ts';

/*
 * An action is a generator, so it reads from top to bottom although every command is synchronous. `beginAction` runs
 * it to its first `Step`. The host then sends the input or waits, and calls `resumeAction` until the action is done.
 */
const ACTIONS = { click, hover, drag, scroll, fill, fillForm, select, selectMany, press, type, upload };

export type Actions = typeof ACTIONS;

/** What an action that has ended did. Throws if it started a navigation that could not go ahead. */
function outcomeOf({ activity, baseline, isTrusted, isSettled, isVerified, notes }: Action, result: object) {
  const navigation = activity?.navigation;
  const blockedReason = navigation?.blockedReason;
  if (blockedReason) throw new ToolError('blocked', `The page was kept from going there: ${blockedReason}`);
  if (navigation?.hasBlockedForm) {
    throw needsDevTools('The form opens a new tab, which needs a real click, so it was not sent.');
  }
  return {
    result: isVerified ? result : { ...result, verified: false },
    trusted: isTrusted,
    settled: isSettled,
    changes: activity && baseline?.changesSince(activity.changedElements),
    /** The DOM changed, whether or not the outline did. */
    hasMutated: (activity?.mutationCount ?? 0) > 0,
    notes: [...notes],
    windowNote: navigation?.windowNote,
    isDownloading: navigation?.isDownloading ?? false,
    linkToOpen: navigation?.linkToOpen,
    /** What the page's scripts asked of the browser was not seen. */
    isUnwatched: activity !== undefined && !activity.interception.hasRun,
  };
}

export type ActionOutcome = ReturnType<typeof outcomeOf>;

type ActionRequest = { id: string; name: keyof Actions; args: unknown; options: ActionOptions };
/** `dialogCount` is how many dialogs the host has answered itself. */
type ResumeRequest = { id: string; shouldAbandon?: boolean; dialogCount?: number };
type ReportedStep = Exclude<Step, { kind: 'wait' }> | { kind: 'wait' };

interface StepState {
  partialResult?: object;
  trusted: boolean;
  isLeaving: boolean;
  /** The channel on which the host may start the interceptor, which is not running yet. */
  interceptOn?: string;
  needsInterceptor?: boolean;
}

export type ActionProgress =
  /** The target is not ready and the page is unchanged, so the host begins again, here or in another frame. */
  | { kind: 'notReady'; failure: Failure }
  | { kind: 'done'; outcome: ActionOutcome }
  /** The action belongs to an earlier document. */
  | { kind: 'documentChanged'; changes: Changes }
  | (StepState & ReportedStep);

/** How long the host may be busy with a step before it asks the page again. */
function durationOf(step: Step | undefined): number {
  if (step?.kind === 'gesture') return extraTimeFor(step.gesture);
  return step?.kind === 'settle' ? step.remainingMs : 0;
}

/** Advances one action's generator, and reports its progress. */
class ActionRunner {
  step: Step | undefined;
  end: { result: object } | { error: unknown } | undefined;
  isStepReported = true;
  #flushing: Promise<void> | undefined;

  constructor(
    readonly id: string,
    readonly action: Action,
    readonly steps: Steps<object>,
  ) {}

  advance(): void {
    clearDomCaches();
    try {
      const next = this.steps.next();
      if (next.done) this.end = { result: next.value };
      else this.step = next.value;
    } catch (error) {
      this.end = { error };
    }
    this.isStepReported = false;
    const needsFlush = !this.end && this.step?.kind === 'flushMicrotasks';
    this.#flushing = needsFlush ? this.#advanceAfterMicrotasks() : undefined;
  }

  /** Frameworks render a few microtasks after an event. Unlike timers, microtasks run promptly in a hidden tab. */
  async #advanceAfterMicrotasks(): Promise<void> {
    for (let turn = 0; turn < 5; turn++) await undefined;
    if (current !== this) return;
    this.advance();
    await this.#flushing;
  }

  /** DevTools can await a promise, so there the page's microtasks run before the reply and save the host a trip. */
  reportSoon(): ActionProgress | Promise<ActionProgress> {
    return this.action.options.isNative && this.#flushing ? this.#flushing.then(() => this.report()) : this.report();
  }

  report(): ActionProgress {
    const { step, end, action } = this;
    this.isStepReported = true;
    if (end) {
      try {
        if ('error' in end) throw end.error;
        return { kind: 'done', outcome: outcomeOf(action, end.result) };
      } finally {
        action.activity?.interception.noteActionEnded();
        this.stop();
      }
    }
    if (step?.kind === 'wait' && !action.activity) return { kind: 'notReady', failure: toFailure(step.reason) };
    action.activity?.renew(durationOf(step));
    const state = {
      partialResult: action.partialResult,
      trusted: action.isTrusted,
      isLeaving: action.activity?.navigation.isLeaving ?? false,
      interceptOn: interceptor.isRunning ? undefined : interceptor.channel,
      needsInterceptor: action.activity?.interception.hidesClipboard,
    };
    return !step || step.kind === 'wait' ? { kind: 'wait', ...state } : { ...step, ...state };
  }

  stop(): void {
    this.end ??= { result: {} };
    this.action.activity?.lease.end();
  }
}

let current: ActionRunner | undefined;

export function beginAction(request: ActionRequest) {
  current?.stop();
  const action = new Action(request.options);
  const start = ACTIONS[request.name] as (action: Action, args: unknown) => Steps<object>;
  current = new ActionRunner(request.id, action, awaitingDialog(action, start(action, request.args)));
  current.advance();
  return current.reportSoon();
}

/** Resuming an action that has ended reports its changes as they are by then. */
export function resumeAction({
  id,
  shouldAbandon,
  dialogCount,
}: ResumeRequest): ActionProgress | Promise<ActionProgress> {
  if (current?.id !== id) return { kind: 'documentChanged', changes: firstLines() };
  if (dialogCount && current.action.activity) current.action.activity.interception.dialogs.count = dialogCount;
  if (shouldAbandon) current.end ??= { result: {} };
  const hostMustSeeStep =
    !current.isStepReported && (current.step?.kind === 'gesture' || current.step?.kind === 'pause');
  if (!current.end) current.action.activity?.renew();
  if (!current.end && !hostMustSeeStep) current.advance();
  return current.reportSoon();
}

/** The host has given up on the action. */
export function abandonAction({ id }: { id: string }): null {
  if (current?.id === id) current.stop();
  return null;
}
