import { hasCode, ToolError, tolerate } from '../core/errors.ts';
import type { Dialog } from '../drivers/devtools/lifecycle.ts';
import type { Changes } from '../page/actions/changes.ts';
import type { Actions, Outcome, Progress } from '../page/actions/runner.ts';
import type { Envelope, PageState } from '../page/protocol.ts';
import { Effects } from './effects.ts';
import { type Frame, valueIn } from './frame.ts';
import { prepareGesture } from './gestures.ts';
import { missIn, search } from './search.ts';
import type { Tab } from './tab.ts';

const MAX_SETTLE_MS = 1_000;
const MAX_SETTLE_PAUSE_MS = 20;
/** A page needs time to lay out a long value. */
const LONG_INPUT = { chars: 100_000, replyTimeoutMs: 20_000 };

export type ActionName = keyof Actions;
export type ActionArgs<Name extends ActionName> = Parameters<Actions[Name]>[1];

export interface Timing {
  timeoutMs: number;
  settleMs?: number;
}

/** How an action ended. Where `interruptedBy` is set, the page could not be asked for the last word. */
export interface ActionResult extends Partial<Outcome> {
  result: object;
  interruptedBy?: 'navigation' | 'loading' | 'dialog' | 'closing';
  dialog?: Dialog;
  changes?: Changes;
}

export type Interruption = Pick<ActionRun, 'id' | 'before'>;

type Underway = Extract<Progress, { isLeaving: boolean }>;

function isMiss({ value, failure, unsearchedFrames }: Envelope<Progress>): boolean {
  const code = value?.kind === 'unready' ? value.failure.code : failure?.code;
  const isUntouched = (failure?.failedIndex ?? 0) === 0;
  return unsearchedFrames !== undefined && isUntouched && (code === 'no_match' || code === 'stale_ref');
}

/** The host's half of an action: it sends the input that the page asks for, and watches what the page cannot. */
export class ActionRun {
  id: string = crypto.randomUUID().slice(0, 8);
  readonly effects: Effects;
  frame: Frame;
  /** The tab's document as it was before the action. */
  before: Pick<PageState, 'url' | 'documentId'> | undefined;
  #known: Pick<Underway, 'soFar' | 'trusted'> = { trusted: false };
  #isSettled = true;
  #settlePolls = 0;
  #replyTimeoutMs: number | undefined;

  constructor(private readonly tab: Tab) {
    this.frame = tab.mainFrame;
    this.effects = new Effects(tab);
  }

  get hasSentInput(): boolean {
    return this.#known.soFar !== undefined;
  }

  async #begin<Name extends ActionName>(name: Name, args: ActionArgs<Name>, timing: Timing): Promise<Progress> {
    const { tab } = this;
    const wait = tab.deadline.within(timing.timeoutMs);
    // The page is never told that the time is up before it has touched anything: that is decided here.
    const options = {
      ...timing,
      timeoutMs: Math.max(timing.timeoutMs, 100),
      isNative: tab.link.devtools !== undefined,
    };
    if (JSON.stringify(args).length > LONG_INPUT.chars) this.#replyTimeoutMs = LONG_INPUT.replyTimeoutMs;
    const sending = { changesPage: true, replyTimeoutMs: this.#replyTimeoutMs };
    for (;;) {
      const found = await search(tab.mainFrame, 'begin', { id: this.id, name, args, options }, sending, isMiss);
      const { value, failure } = found.envelope;
      if (failure) throw missIn(found, failure);
      this.frame = found.frame;
      this.before = tab.page && { documentId: tab.page.documentId, url: tab.page.urlBefore ?? tab.page.url };
      if (value?.kind !== 'unready') return valueIn(found.envelope);
      if (wait.expired) throw missIn(found, value.failure);
      await wait.pause();
    }
  }

  async #takeTurn(progress: Underway): Promise<void> {
    const { frame, tab } = this;
    const known = { soFar: progress.soFar, trusted: progress.trusted };
    if (progress.kind === 'gesture' && frame.devtools) {
      const { send, sending } = await prepareGesture(frame, frame.devtools, progress.gesture);
      this.#known = known;
      try {
        await send();
      } catch (error) {
        if (!hasCode(error, 'tab_loading')) throw error;
        throw new ToolError(
          'outcome_unknown',
          'The page began to navigate, so the action was not finished. Look at it again.',
        );
      } finally {
        // What the page offered to report holds only for the whole gesture.
        if (sending.hasStepsLeft) this.#known = { trusted: known.trusted };
      }
      return;
    }
    this.#known = known;
    if (progress.kind === 'pause') await tab.deadline.sleep(progress.ms);
    if (progress.kind === 'wait') await tab.deadline.sleep(MAX_SETTLE_PAUSE_MS);
    if (progress.kind !== 'settle' && progress.kind !== 'flushMicrotasks') return;
    const remainingMs = progress.kind === 'settle' ? progress.remainingMs : MAX_SETTLE_MS;
    this.#isSettled = await this.effects.awaitQuiet(remainingMs, progress.isLeaving);
    if (++this.#settlePolls > 2) await tab.deadline.sleep(Math.min(this.#settlePolls - 2, MAX_SETTLE_PAUSE_MS));
  }

  /** Gives nothing if the tab is still loading when the time for settling is up. */
  async #resume(abandons?: boolean): Promise<Progress | undefined> {
    const options = { failIfLoading: true, replyTimeoutMs: this.#replyTimeoutMs };
    const ask = () => this.frame.call('resume', { id: this.id, abandons }, options).catch(tolerate('tab_loading'));
    return this.tab.deadline.within(this.#isSettled ? MAX_SETTLE_MS : 0).poll(ask, this.tab.nextEvent);
  }

  #cutShort(interruptedBy: NonNullable<ActionResult['interruptedBy']>, more: Partial<ActionResult> = {}): ActionResult {
    const { soFar, trusted } = this.#known;
    if (soFar) return { result: soFar, trusted, settled: this.#isSettled, interruptedBy, ...more };
    if (more.dialog) {
      throw new ToolError('dialog_open', 'A dialog opened before the action was finished. Call handle_dialog.', {
        dialog: more.dialog,
      });
    }
    throw new ToolError(
      'outcome_unknown',
      'The page went away before the action was finished. Look at it before you repeat anything.',
    );
  }

  async #follow(first: Progress): Promise<ActionResult> {
    let progress: Progress | undefined = first;
    let hasLookedAgain = false;
    for (;;) {
      if (!progress) return this.#cutShort('loading', { settled: false });
      if (progress.kind === 'unready') throw ToolError.from(progress.failure);
      if (progress.kind === 'gone') return this.#cutShort('navigation', { changes: progress.changes });
      if (progress.kind !== 'done') {
        await this.#takeTurn(progress);
      } else if (this.#isSettled && !hasLookedAgain && this.effects.hasNewActivity) {
        // Something began in the very moment that the page called it quiet.
        hasLookedAgain = true;
        this.#known = { soFar: progress.outcome.result, trusted: progress.outcome.trusted };
        this.#isSettled = await this.effects.awaitQuiet(MAX_SETTLE_MS, false);
      } else {
        return { ...progress.outcome, settled: progress.outcome.settled && this.#isSettled };
      }
      progress = await this.#resume();
    }
  }

  /** Picks up after a dialog has been answered, to tell what the action that opened it went on to do. */
  async followUp(answer: () => Promise<void>, interrupted: Interruption | undefined): Promise<ActionResult> {
    const { devtools } = this.tab.link;
    this.id = interrupted?.id ?? this.id;
    this.before = interrupted?.before;
    this.#known = { soFar: {}, trusted: true };
    await answer();
    try {
      // The page answers this only when the script that the dialog held up has ended.
      await this.tab.mainFrame.call('ping', undefined, { failIfLoading: true }).catch(tolerate('tab_loading'));
      this.#isSettled = await this.effects.awaitQuiet(MAX_SETTLE_MS, false);
      const progress = await this.#resume(true);
      if (progress?.kind === 'done') return { ...progress.outcome, result: {}, notes: [], settled: this.#isSettled };
      if (!progress) return this.#cutShort('loading', { settled: false });
      const isNewPage = progress.kind === 'gone' && this.before && this.before.documentId !== this.tab.page?.documentId;
      return { result: {}, trusted: true, settled: this.#isSettled, changes: isNewPage ? progress.changes : undefined };
    } catch (error) {
      if (hasCode(error, 'tab_not_found')) return this.#cutShort('closing');
      if (!hasCode(error, 'dialog_open') || !devtools) throw error;
      devtools.interruption = interrupted;
      return this.#cutShort('dialog', { dialog: devtools.state.dialog, settled: false });
    }
  }

  async perform<Name extends ActionName>(name: Name, args: ActionArgs<Name>, timing: Timing): Promise<ActionResult> {
    const { devtools } = this.tab.link;
    const dialogBefore = devtools?.state.dialog;
    const first = await this.#begin(name, args, timing).catch((error: unknown) => {
      const hasOpenedDialog = devtools && hasCode(error, 'dialog_open') && !dialogBefore;
      if (hasOpenedDialog) devtools.interruption = { id: this.id, before: this.before };
      throw error;
    });
    try {
      return await this.#follow(first);
    } catch (error) {
      if (hasCode(error, 'dialog_open') && devtools) {
        devtools.interruption = { id: this.id, before: this.before };
        return this.#cutShort('dialog', { dialog: devtools.state.dialog, settled: false });
      }
      const hasClosed = hasCode(error, 'tab_not_found') || devtools?.blockingError()?.code === 'tab_not_found';
      if (hasClosed && this.#known.soFar) return this.#cutShort('closing');
      if (hasCode(error, 'stale_ref') && error.details.isFrameGone) return this.#cutShort('navigation');
      if (!hasCode(error, 'tab_unresponsive', 'browser_unavailable', 'permission_denied', 'tab_not_found')) throw error;
      const cause = devtools ? '' : ' A dialog is the likely cause.';
      throw new ToolError(
        'outcome_unknown',
        `The input was sent, but what came of it is not known.${cause} ${error.message}`,
      );
    }
  }
}
