import type { Dialog, DialogAnswer } from '../core/dialogs.ts';
import { hasCode, ignore, ToolError, tolerate } from '../core/errors.ts';
import type { Input } from '../drivers/capabilities.ts';
import { outcomeUnknown } from '../drivers/errors.ts';
import type { Changes } from '../page/actions/changes.ts';
import type { ActionOutcome, ActionProgress, Actions } from '../page/actions/runner.ts';
import type { Envelope, Gesture, TextEntry } from '../page/protocol.ts';
import { Effects } from './effects.ts';
import { Frame, valueIn } from './frame.ts';
import { toInputCoordinates } from './gestures.ts';
import { startInterceptor } from './interceptor.ts';
import { loadLibrary } from './library.ts';
import { search, toSearchError } from './search.ts';
import type { Interruption } from './state.ts';
import type { Tab } from './tab.ts';

const MAX_SETTLE_MS = 1_000;
const MAX_SETTLE_PAUSE_MS = 20;
const ABANDON_MS = 500;
const NEW_PAGE_LOADING = 'The new page is still loading. Call wait_for_load; do not repeat the action.';
const BEGAN_TO_NAVIGATE = 'The page began to navigate, so the action was not finished.';
/** A page needs time to lay out a long value. */
const LONG_INPUT = { chars: 100_000, replyTimeoutMs: 20_000 };
/** With DevTools the interceptor costs a round trip, so only the actions that press things get it unasked. */
const INTERCEPTED_ACTIONS = new Set<ActionName>(['click', 'press', 'upload']);

export type ActionName = keyof Actions;
export type ActionArgs<Name extends ActionName> = Parameters<Actions[Name]>[1];

interface RunOptions {
  timeoutMs: number;
  settleMs?: number;
  dialog?: DialogAnswer;
}

/** How an action ended. An interrupted one lacks what only the page could have told. */
export interface ActionResult extends Partial<ActionOutcome> {
  result: object;
  dialog?: Dialog;
  changes?: Changes;
}

type NewDocument = Extract<ActionProgress, { kind: 'documentChanged' }>;
type Step = Extract<ActionProgress, { isLeaving: boolean }>;

/** The action found no element and has touched nothing, so it may begin again in a cross-origin frame. */
function mayBeInOtherFrame({ value, failure, unsearchedFrames }: Envelope<ActionProgress>): boolean {
  const code = value?.kind === 'notReady' ? value.failure.code : failure?.code;
  const isUntouched = (failure?.failedIndex ?? 0) === 0;
  return unsearchedFrames !== undefined && isUntouched && (code === 'no_match' || code === 'stale_ref');
}

function secretsIn(args: object): NonNullable<TextEntry['secrets']> {
  const { entry, fields = [] } = args as { entry?: TextEntry; fields?: object[] };
  return [...(entry?.secrets ?? []), ...fields.flatMap(secretsIn)];
}

/**
 * The host's half of an action. The page runs the action as a generator (src/page/actions), and stops at each step
 * that needs the host: real input to send, a pause, or a wait for the network. The host does that and resumes it.
 */
export class ActionRun {
  readonly effects: Effects;
  /** The frame that holds the element. */
  frame: Frame;
  before: Interruption['before'];
  /** Why the page could not be asked for the action's final result. */
  interruptedBy: 'navigation' | 'loading' | 'dialog' | 'closing' | undefined;
  #id: string = crypto.randomUUID().slice(0, 8);
  /** What can truthfully be reported if the page cannot be asked again. */
  #known: Pick<Step, 'partialResult' | 'trusted'> = { trusted: false };
  #isSettled = true;
  #settlePolls = 0;
  /** Set once a real drag has begun. It does nothing after the button has been released. */
  #cancelDrag: (() => Promise<void>) | undefined;
  #replyTimeoutMs: number | undefined;
  #needsInterceptor = false;
  #stopAnswering: (() => void) | undefined;

  constructor(private readonly tab: Tab) {
    this.frame = tab.mainFrame;
    this.effects = new Effects(tab);
  }

  get hasSentInput(): boolean {
    return this.#known.partialResult !== undefined;
  }

  async perform<Name extends ActionName>(name: Name, args: ActionArgs<Name>, given: RunOptions): Promise<ActionResult> {
    try {
      return await this.#perform(name, args, given).finally(() => this.#cancelDrag?.());
    } catch (error) {
      if (this.tab.deadline.signal.aborted) await this.#abandon();
      throw error;
    } finally {
      this.#stopAnswering?.();
    }
  }

  /** Has the page remove at once what the action put there. If this fails, the page does so when its lease ends. */
  async #abandon(): Promise<void> {
    const frame = new Frame(this.tab.within(ABANDON_MS), this.frame.link, this.frame.owner);
    await frame.call('abandonAction', { id: this.#id }, { failIfLoading: true }).catch(ignore);
  }

  async #perform<Name extends ActionName>(
    name: Name,
    args: ActionArgs<Name>,
    given: RunOptions,
  ): Promise<ActionResult> {
    const { dialogs, events } = this.tab.link;
    const dialogBefore = dialogs?.current();
    const first = await this.#begin(name, args, given).catch((error: unknown) => {
      if (hasCode(error, 'dialog_open') && !dialogBefore) this.#saveInterruption();
      throw error;
    });
    try {
      return await this.#runToEnd(first);
    } catch (error) {
      if (hasCode(error, 'dialog_open')) return this.#interruptedByDialog();
      const hasClosed = hasCode(error, 'tab_not_found') || events?.blockingError()?.code === 'tab_not_found';
      if (hasClosed && this.hasSentInput) return this.#interrupted('closing');
      if (hasCode(error, 'stale_ref') && error.details.isFrameGone) return this.#interrupted('navigation');
      if (!hasCode(error, 'tab_unresponsive', 'browser_unavailable', 'permission_denied', 'tab_not_found')) throw error;
      const cause = dialogs ? '' : ' A dialog is the likely cause.';
      throw outcomeUnknown(`The input was sent, but what came of it is not known.${cause} ${error.message}`);
    }
  }

  /** Starts the action in the frame that has its element, and tries again until that element is ready. */
  async #begin<Name extends ActionName>(
    name: Name,
    args: ActionArgs<Name>,
    given: RunOptions,
  ): Promise<ActionProgress> {
    const { tab } = this;
    const wait = tab.deadline.within(given.timeoutMs);
    const { input, isInPageWorld } = tab.link;
    // Until the page has touched something, this loop decides when the time is up, so the page always gets a little.
    const options = {
      ...given,
      timeoutMs: Math.max(given.timeoutMs, 100),
      isNative: input !== undefined,
      isInPageWorld,
    };
    if (JSON.stringify(args).length > LONG_INPUT.chars) this.#replyTimeoutMs = LONG_INPUT.replyTimeoutMs;
    const request = { id: this.#id, name, args, options };
    const secrets = [...secretsIn(args), ...(given.dialog?.secrets ?? [])];
    const callOptions = { changesPage: true, replyTimeoutMs: this.#replyTimeoutMs, secrets };
    this.#needsInterceptor = INTERCEPTED_ACTIONS.has(name) || given.dialog !== undefined;
    for (;;) {
      this.#stopAnswering = tab.notices.answerDialogs(tab.link.dialogs, given.dialog);
      const found = await search(tab.mainFrame, 'beginAction', request, callOptions, mayBeInOtherFrame);
      const { value, failure } = found.envelope;
      if (failure) throw toSearchError(found, failure);
      this.frame = found.frame;
      this.before = tab.page && { documentId: tab.page.documentId, url: tab.page.urlBefore ?? tab.page.url };
      if (value?.kind !== 'notReady') return valueIn(found.envelope);
      // Nothing has been touched, so a dialog that opens now is not ours to answer.
      this.#stopAnswering?.();
      if (wait.expired) throw toSearchError(found, value.failure);
      await wait.pause();
    }
  }

  async #runToEnd(first: ActionProgress): Promise<ActionResult> {
    let progress: ActionProgress | undefined = first;
    let hasLookedAgain = false;
    for (;;) {
      if (!progress) return this.#interrupted('loading', { settled: false });
      if (progress.kind === 'notReady') throw ToolError.from(progress.failure);
      if (progress.kind === 'documentChanged') return this.#reportNewDocument(progress);
      if (progress.kind !== 'done') {
        await this.#performStep(progress);
      } else if (this.#isSettled && !hasLookedAgain && this.effects.hasNewActivity) {
        // A request or a navigation began just as the page reported that it had settled.
        hasLookedAgain = true;
        this.#known = { partialResult: progress.outcome.result, trusted: progress.outcome.trusted };
        this.#isSettled = await this.effects.waitUntilIdle(MAX_SETTLE_MS, false);
      } else {
        return { ...progress.outcome, settled: progress.outcome.settled && this.#isSettled };
      }
      const followsReply: boolean = progress === first && progress.kind !== 'done' && !progress.isLeaving;
      progress = await this.#resume({ followsReply });
    }
  }

  /** A new document answers as soon as it exists, when it may have nothing to show and has run none of its scripts. */
  async #reportNewDocument(first: NewDocument): Promise<ActionResult> {
    const { tab } = this;
    const wait = tab.deadline.within(this.#isSettled ? MAX_SETTLE_MS : 0);
    const isLoading = () => this.frame === tab.mainFrame && tab.page?.readyState !== undefined;
    if (!isLoading()) return this.#interrupted('navigation', { changes: first.changes });
    await wait.until(() => this.#ping().then(() => !isLoading()), tab.nextEvent);
    const progress = await this.#resume();
    if (progress?.kind !== 'documentChanged') return this.#interrupted('loading', { settled: false });
    const unfinished = isLoading() ? { settled: false, notes: [NEW_PAGE_LOADING] } : {};
    return this.#interrupted('navigation', { changes: progress.changes, ...unfinished });
  }

  #ping() {
    return this.tab.mainFrame.call('ping', undefined, { failIfLoading: true }).catch(tolerate('tab_loading'));
  }

  async #performStep(step: Step): Promise<void> {
    const { deadline } = this.tab;
    const { input } = this.frame.link;
    if (step.kind === 'gesture' && input) return this.#sendGesture(input, step);
    this.#known = step;
    if (step.kind === 'pause') await deadline.sleep(step.ms);
    if (step.kind === 'wait') await deadline.sleep(MAX_SETTLE_PAUSE_MS);
    if (step.kind !== 'settle' && step.kind !== 'flushMicrotasks') return;
    const remainingMs = step.kind === 'settle' ? step.remainingMs : MAX_SETTLE_MS;
    this.#isSettled = await this.effects.waitUntilIdle(remainingMs, step.isLeaving);
    if (++this.#settlePolls > 2) await deadline.sleep(Math.min(this.#settlePolls - 2, MAX_SETTLE_PAUSE_MS));
  }

  async #sendGesture(input: Input, step: Step & { gesture: Gesture }): Promise<void> {
    if (!(await input.waitUntilAccepted(this.tab.deadline))) throw outcomeUnknown(BEGAN_TO_NAVIGATE);
    const needsInterceptor = this.#needsInterceptor || step.needsInterceptor;
    if (step.interceptOn && needsInterceptor) await startInterceptor(this.frame, step.interceptOn);
    const gesture = await toInputCoordinates(this.frame, step.gesture);
    const delivery = { fileInput: `${(await loadLibrary()).name}.uploadInput`, isPartial: false };
    const blockingError = this.tab.link.events?.blockingError();
    if (blockingError) throw blockingError;
    this.#known = step;
    if (gesture.kind === 'drag') {
      this.#cancelDrag = () => input.send({ ...gesture, stage: 'cancel' }, delivery, this.tab.deadline);
    }
    try {
      await input.send(gesture, delivery, this.tab.deadline);
    } catch (error) {
      if (!hasCode(error, 'tab_loading')) throw error;
      throw outcomeUnknown(BEGAN_TO_NAVIGATE);
    } finally {
      // What the page offered to report is true only of the whole gesture.
      if (delivery.isPartial) this.#known = { trusted: step.trusted };
    }
  }

  /** Gives nothing if the tab is still loading when the time for settling is up. */
  async #resume({ shouldAbandon = false, followsReply = false } = {}): Promise<ActionProgress | undefined> {
    const options = { failIfLoading: true, replyTimeoutMs: this.#replyTimeoutMs };
    const dialogCount = this.tab.link.dialogs && this.tab.notices.dialogs.length;
    const request = { id: this.#id, shouldAbandon, dialogCount };
    const ask = () => {
      const asked = this.frame.call('resumeAction', request, { ...options, followsReply });
      followsReply = false;
      return asked.catch(tolerate('tab_loading'));
    };
    return this.tab.deadline.within(this.#isSettled ? MAX_SETTLE_MS : 0).poll(ask, this.tab.nextEvent);
  }

  /** Answers a dialog, and finds out what the action that opened it went on to do. */
  async continueAfterDialog(answerDialog: () => Promise<void>): Promise<ActionResult> {
    const { tab } = this;
    this.#id = tab.state.interruption?.actionId ?? this.#id;
    this.before = tab.state.interruption?.before;
    this.#known = { partialResult: {}, trusted: true };
    tab.state.interruption = undefined;
    await answerDialog();
    try {
      // The page answers this only when the script that opened the dialog has ended.
      await this.#ping();
      this.#isSettled = await this.effects.waitUntilIdle(MAX_SETTLE_MS, false);
      const progress = await this.#resume({ shouldAbandon: true });
      if (progress?.kind === 'done') return { ...progress.outcome, result: {}, notes: [], settled: this.#isSettled };
      if (!progress) return this.#interrupted('loading', { settled: false });
      const isNewPage =
        progress.kind === 'documentChanged' && this.before && this.before.documentId !== tab.page?.documentId;
      return { result: {}, trusted: true, settled: this.#isSettled, changes: isNewPage ? progress.changes : undefined };
    } catch (error) {
      if (hasCode(error, 'tab_not_found')) return this.#interrupted('closing');
      if (hasCode(error, 'dialog_open')) return this.#interruptedByDialog();
      throw error;
    }
  }

  #saveInterruption(): void {
    this.tab.state.interruption = { actionId: this.#id, before: this.before };
  }

  #interruptedByDialog(): ActionResult {
    this.#saveInterruption();
    return this.#interrupted('dialog', { dialog: this.tab.link.dialogs?.current(), settled: false });
  }

  #interrupted(interruptedBy: ActionRun['interruptedBy'], more: Partial<ActionResult> = {}): ActionResult {
    const { partialResult, trusted } = this.#known;
    this.interruptedBy = interruptedBy;
    if (partialResult) return { result: partialResult, trusted, settled: this.#isSettled, ...more };
    const { dialog } = more;
    if (!dialog) throw outcomeUnknown('The page went away before the action was finished.');
    throw new ToolError('dialog_open', 'A dialog opened before the action ended. Call handle_dialog.', { dialog });
  }
}
