import { Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import type { Interruption } from '../../tab/action.ts';
import { loadLibrary } from '../../tab/library.ts';
import type { Script, TabLink } from '../driver.ts';
import { TabLog } from '../log.ts';
import type { DevToolsBrowser } from './browser.ts';
import { recordConsole } from './console.ts';
import { browserGone, interruptedChange, noReplyError, toToolError } from './errors.ts';
import { Focus } from './focus.ts';
import { DevToolsFrame } from './frame.ts';
import { Lifecycle } from './lifecycle.ts';
import { Network } from './network.ts';
import { ignore, Pulse, REPLY_TIMEOUT_MS, type Session } from './protocol.ts';
import { Worlds } from './worlds.ts';

const START_MS = 10_000;

/** One tab's DevTools session, with those of its frames that run in other processes. */
export class DevToolsTab implements TabLink {
  readonly devtools = this;
  readonly pulse = new Pulse();
  readonly log = new TabLog();
  readonly network = new Network(this.log, this.pulse);
  readonly state: Lifecycle;
  readonly focus: Focus;
  readonly mainFrame: DevToolsFrame;
  readonly worldsByFrame = new Map<string, Worlds>();
  /** Epoch milliseconds. What the tab did before then was not seen. */
  readonly attachedAt = Date.now();
  /** The action that a dialog interrupted, so that answering it can tell what followed. */
  interruption: Interruption | undefined;
  /** It was made blank and attached before its first page, so its log has everything. */
  hasCompleteLog = false;
  #unanswered = 0;

  constructor(
    readonly browser: DevToolsBrowser,
    readonly session: Session,
    readonly targetId: string,
  ) {
    this.state = new Lifecycle(session, targetId, this.pulse);
    this.focus = new Focus(session, () => browser.isSurelyInFront(targetId));
    this.mainFrame = new DevToolsFrame(this, this.#adopt(session, targetId), targetId);
    session.send('Inspector.enable').catch(ignore);
  }

  /** Nothing here is awaited: a tab that is asleep or held by a dialog would never answer. */
  #adopt(session: Session, frameId: string): Worlds {
    const worlds = new Worlds(session, frameId);
    this.worldsByFrame.set(frameId, worlds);
    recordConsole(session, this.log, worlds.documentOf);
    this.network.listenTo(session);
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = session.connection()?.session(sessionId);
      if (child) this.#adopt(child, targetInfo.targetId);
    });
    session.on('Target.detachedFromTarget', () => {
      for (const [id, each] of this.worldsByFrame) {
        if (each.session.detached) this.worldsByFrame.delete(id);
      }
    });
    for (const domain of ['Page', 'Runtime', 'Log', 'Network'] as const) session.send(`${domain}.enable`).catch(ignore);
    const frames = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter: [{ type: 'iframe' }] };
    session.send('Target.setAutoAttach', frames).catch(ignore);
    return worlds;
  }

  get isClosed(): boolean {
    return this.session.detached;
  }

  /** Why nothing sent to the page would be answered now. */
  blockingError(): ToolError | undefined {
    const { dialog, hasCrashed } = this.state;
    if (!this.browser.isConnected) return browserGone();
    if (this.isClosed) return new ToolError('tab_not_found', 'The tab has been closed. Call list_tabs or open_url.');
    if (hasCrashed) {
      const message = 'The page in this tab has crashed. Call reload_tab or close_tab.';
      return new ToolError('tab_unresponsive', message).because({ code: 'crashed' });
    }
    if (!dialog) return undefined;
    const message = `A ${dialog.type} dialog is open in this tab. Call handle_dialog.`;
    return new ToolError('dialog_open', message, { dialog }).because({ code: 'dialog', text: dialog.type });
  }

  /** Sends something that the page itself must answer, and gives up as soon as it is clear that it will not. */
  async ask<Answer>(
    send: () => Promise<Answer>,
    deadline: Deadline,
    { changesPage = false, replyTimeoutMs = REPLY_TIMEOUT_MS } = {},
  ): Promise<Answer> {
    const loading = () =>
      this.state.pendingUrl !== undefined && new ToolError('tab_loading', 'The tab is loading a page.');
    deadline.throwIfCancelled();
    const atOnce = this.blockingError() ?? loading();
    if (atOnce) throw atOnce;

    let stopListening = () => {};
    const interruption = new Promise<never>((_, reject) => {
      stopListening = this.pulse.listen(() => {
        const reason = this.blockingError() ?? (!changesPage && loading());
        if (reason) reject(reason);
      });
    });
    this.#unanswered++;
    const answer = send().finally(() => this.#unanswered--);
    try {
      const outcome = await deadline.race(Promise.race([answer, interruption]), replyTimeoutMs);
      if (outcome !== TIMED_OUT) return outcome;
    } catch (error) {
      deadline.throwIfCancelled();
      const blockingError = this.blockingError();
      if (!blockingError) throw toToolError(error, changesPage);
      throw changesPage ? interruptedChange(blockingError) : blockingError;
    } finally {
      stopListening();
    }
    throw noReplyError(changesPage);
  }

  evaluate(script: Script, deadline: Deadline): Promise<string | undefined> {
    return this.mainFrame.evaluate(script, deadline);
  }

  async isLoading(): Promise<boolean> {
    return this.state.isLoading && !this.isClosed;
  }

  async #prepareToLeave(deadline: Deadline): Promise<void> {
    // A page has a say in its own unloading, and one that is stuck in a script never has it.
    await this.endRunningScript(deadline);
    deadline.throwIfCancelled();
    const blockingError = this.blockingError();
    if (blockingError && !this.state.hasCrashed) throw blockingError;
    this.state.update({ isLoading: true, failure: undefined });
  }

  async navigate(url: string, deadline: Deadline): Promise<void> {
    await this.#prepareToLeave(deadline);
    const fail = (failure: string) => this.state.update({ isLoading: this.state.pendingUrl !== undefined, failure });
    this.session.send('Page.navigate', { url }).then(
      ({ errorText }) => errorText && fail(errorText),
      (error: Error) => fail(error.message),
    );
  }

  async reload(deadline: Deadline): Promise<void> {
    await this.#prepareToLeave(deadline);
    this.session.send('Page.reload').catch(() => this.state.update({ isLoading: false }));
  }

  /** False if the history has no such entry. */
  async traverse(delta: number, deadline: Deadline): Promise<boolean> {
    // It is refused in the moment that one page takes over from another.
    const read = () => this.browser.answerOrNothing(this.session.send('Page.getNavigationHistory'));
    const history = await deadline.within(1_000).poll(read);
    if (!history) throw this.blockingError() ?? noReplyError(false);
    const entry = history.entries[history.currentIndex + delta];
    if (!entry) return false;
    await this.#prepareToLeave(deadline);
    const move = this.session.send('Page.navigateToHistoryEntry', { entryId: entry.id });
    move.catch(() => this.state.update({ isLoading: false }));
    return true;
  }

  get isStuck(): boolean {
    return this.#unanswered > 0 && !this.blockingError() && this.state.pendingUrl === undefined;
  }

  /** Ends a script that is keeping the page from answering. With none running, the next one would be ended instead. */
  async endRunningScript(deadline: Deadline): Promise<void> {
    if (!this.isStuck) return;
    await deadline.race(this.session.send('Runtime.terminateExecution').catch(ignore), 1_000);
  }

  async stop(deadline: Deadline): Promise<void> {
    await this.endRunningScript(deadline);
    await deadline.race(this.session.send('Page.stopLoading').catch(ignore), 1_000);
  }

  async answerDialog(accept: boolean, promptText?: string): Promise<void> {
    const { dialog } = this.state;
    const answer = { accept, promptText: promptText ?? dialog?.defaultPrompt };
    const answering = this.session.send('Page.handleJavaScriptDialog', answer).then(() => true);
    if (!(await this.browser.answerOrNothing(answering))) {
      throw new ToolError('not_found', 'The dialog had already been answered.');
    }
    if (this.state.dialog === dialog) this.state.update({ dialog: undefined });
  }

  /** Makes a tab that was made blank ready for its first page. */
  async prepareForFirstPage(deadline: Deadline): Promise<void> {
    this.mainFrame.worlds.preload((await loadLibrary()).preloading);
    // A renderer that is sent elsewhere before it has taken in the session's first commands can crash.
    await deadline.race(this.session.send('Page.getFrameTree').catch(ignore), START_MS);
    this.hasCompleteLog = true;
    // The blank page is no place to go back to.
    const commitsBefore = this.state.commits;
    const stop = this.pulse.listen(() => {
      if (this.state.commits === commitsBefore) return;
      stop();
      // It is refused in the moment that the new page takes over from the blank one.
      const reset = () => this.session.send('Page.resetNavigationHistory').catch(ignore);
      void new Deadline(1_000).poll(reset);
    });
  }
}
