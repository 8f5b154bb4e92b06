import { Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { ignore } from '../../core/errors.ts';
import type { Dialogs, Scripts, Traffic } from '../capabilities.ts';
import type { Script, TabLink } from '../driver.ts';
import type { DevToolsBrowser } from './browser.ts';
import { attachToChildren } from './children.ts';
import { recordConsole } from './console.ts';
import { debuggingOf } from './debugging.ts';
import { DevToolsDialogs } from './dialogs.ts';
import { ifRefused, interruptedChange, noReplyError, REPLY_TIMEOUT_MS, tabLoading, toToolError } from './errors.ts';
import { DevToolsEvents } from './events.ts';
import { Focus } from './focus.ts';
import { DevToolsFrame } from './frame.ts';
import { DevToolsOriginGuard } from './guard/origin-guard.ts';
import { OverdueCommands } from './overdue-commands.ts';
import type { Session } from './puppeteer.ts';
import { purgeRequestRecords } from './request-records.ts';
import { screenshotsOf } from './screenshots.ts';
import { Worlds } from './worlds.ts';

const RENDERER_STARTS_MS = 10_000;
/** How long a command that the page need not answer is waited for, or retried. */
const COMMAND_MS = 1_000;

export interface ReplyOptions {
  changesPage?: boolean;
  replyTimeoutMs?: number;
  /** The session whose process answers, if only a script can hold the command up. */
  answeredBy?: Session;
}

/** One tab's DevTools session, with those of its frames that run in other processes. */
export class DevToolsTab implements TabLink {
  readonly events: DevToolsEvents;
  readonly focus: Focus;
  readonly originGuard: DevToolsOriginGuard;
  readonly mainFrame: DevToolsFrame;
  readonly worldsByFrame = new Map<string, Worlds>();
  readonly input;
  readonly frames;
  readonly screenshots = screenshotsOf(this);
  readonly debugging = debuggingOf(this);
  readonly attachment = { releaseFocus: () => this.focus.release(), detach: () => this.#detach() };
  readonly dialogs: Dialogs;
  readonly scripts: Scripts = {
    startInMainWorld: (...args) => this.mainFrame.startInMainWorld(...args),
    preloadInMainWorld: (source) => {
      this.session.send('Page.addScriptToEvaluateOnNewDocument', { source }).catch(ignore);
    },
    terminateStuck: (deadline) => this.#terminateStuckScript(deadline),
  };
  readonly #overdue = new OverdueCommands();
  /** Until this ends, the blank page that a new tab began with may still be in its history. */
  #historyReset: Promise<unknown> = Promise.resolve();

  constructor(
    readonly browser: DevToolsBrowser,
    readonly session: Session,
    readonly targetId: string,
  ) {
    this.events = new DevToolsEvents(browser, session, targetId);
    this.dialogs = new DevToolsDialogs(this);
    this.focus = new Focus(session, () => browser.isSurelyInFront(targetId));
    this.mainFrame = new DevToolsFrame(this, this.#listenTo(session, targetId), targetId);
    this.originGuard = new DevToolsOriginGuard(this);
    this.input = this.mainFrame.input;
    this.frames = this.mainFrame.frames;
    session.send('Inspector.enable').catch(ignore);
  }

  /** Nothing here is awaited, because a tab that is asleep or shows a dialog would never answer. */
  #listenTo(session: Session, frameId: string): Worlds {
    const worlds = new Worlds(session, frameId);
    this.worldsByFrame.set(frameId, worlds);
    recordConsole(session, this.events.log, worlds.documentOf);
    const originOf = () => worlds.documentOf().origin;
    this.events.network.listenTo(session, originOf);
    purgeRequestRecords(session, () => !this.events.hasPendingRequests);
    session.on('Target.detachedFromTarget', () => {
      for (const [id, each] of this.worldsByFrame) {
        if (each.session.detached) this.worldsByFrame.delete(id);
      }
    });
    for (const domain of ['Page', 'Runtime', 'Log', 'Network'] as const) session.send(`${domain}.enable`).catch(ignore);
    attachToChildren(session, { events: this.events, originOf, onFrame: (...frame) => this.#listenTo(...frame) });
    return worlds;
  }

  get hasPreloaded(): boolean {
    return this.mainFrame.hasPreloaded;
  }

  /** Sends a command that the browser's own process answers, however busy the page is. */
  readonly send: Session['send'] = (...command) => this.browser.replyTo(this.session.send(...command));

  /** Sends a command that the page itself must answer, and gives up as soon as it is clear that it will not. */
  async awaitReply<Reply>(
    send: () => Promise<Reply>,
    deadline: Deadline,
    { changesPage = false, replyTimeoutMs = REPLY_TIMEOUT_MS, answeredBy }: ReplyOptions,
  ): Promise<Reply> {
    const { events } = this;
    const loadingError = () => events.state.pendingUrl !== undefined && tabLoading();
    deadline.throwIfCancelled();
    const errorBefore = events.blockingError() ?? loadingError();
    if (errorBefore) throw errorBefore;

    let onChange = () => {};
    const interruption = new Promise<never>((_, reject) => {
      onChange = () => {
        const error = events.blockingError() ?? (!changesPage && loadingError());
        if (error) reject(error);
      };
    });
    events.on('change', onChange);
    const reply = send();
    if (answeredBy) this.#overdue.track(answeredBy, reply, replyTimeoutMs);
    try {
      const outcome = await deadline.race(Promise.race([reply, interruption]), replyTimeoutMs);
      if (outcome !== TIMED_OUT) return outcome;
    } catch (error) {
      deadline.throwIfCancelled();
      const cause = events.blockingError();
      if (!cause) throw toToolError(error, changesPage);
      throw changesPage ? interruptedChange(cause) : cause;
    } finally {
      events.off('change', onChange);
    }
    throw noReplyError(changesPage);
  }

  evaluate(script: Script, deadline: Deadline): Promise<string | undefined> {
    return this.mainFrame.evaluate(script, deadline);
  }

  async isLoading(): Promise<boolean> {
    return this.events.state.isLoading && !this.session.detached;
  }

  async #prepareToLeave(deadline: Deadline): Promise<void> {
    const { events } = this;
    // Navigation waits for `beforeunload`, which cannot run while a script is stuck, so end that script first.
    await this.#terminateStuckScript(deadline);
    deadline.throwIfCancelled();
    const error = events.blockingError();
    if (error && !events.state.hasCrashed) throw error;
    events.update({ isLoading: true, failure: undefined });
  }

  async navigate(url: string, deadline: Deadline): Promise<void> {
    const { state } = this.events;
    await this.#prepareToLeave(deadline);
    const fail = (failure: string) => this.events.update({ isLoading: state.pendingUrl !== undefined, failure });
    this.session.send('Page.navigate', { url }).then(
      ({ errorText }) => errorText && fail(errorText),
      (error: Error) => fail(error.message),
    );
  }

  async reload(deadline: Deadline): Promise<void> {
    await this.#prepareToLeave(deadline);
    this.session.send('Page.reload').catch(() => this.events.update({ isLoading: false }));
  }

  async traverse(delta: number, deadline: Deadline): Promise<boolean> {
    await deadline.race(this.#historyReset, COMMAND_MS);
    // Chromium refuses this command while one page takes over from another.
    const read = () => this.send('Page.getNavigationHistory').catch(ifRefused);
    const history = await deadline.within(COMMAND_MS).poll(read);
    if (!history) throw this.events.blockingError() ?? noReplyError(false);
    const entry = history.entries[history.currentIndex + delta];
    if (!entry) return false;
    await this.#prepareToLeave(deadline);
    const move = this.session.send('Page.navigateToHistoryEntry', { entryId: entry.id });
    move.catch(() => this.events.update({ isLoading: false }));
    return true;
  }

  async stop(deadline: Deadline): Promise<void> {
    await this.#terminateStuckScript(deadline);
    await deadline.race(this.session.send('Page.stopLoading').catch(ignore), COMMAND_MS);
  }

  async #terminateStuckScript(deadline: Deadline): Promise<boolean> {
    const { events } = this;
    const isHeldUpOtherwise = events.blockingError() || events.state.pendingUrl !== undefined;
    return !isHeldUpOtherwise && this.#overdue.terminateScripts(deadline);
  }

  async prepareForFirstPage(preload: string, deadline: Deadline): Promise<void> {
    const { events } = this;
    this.mainFrame.worlds.preload(preload);
    // A renderer can crash if it navigates before it has processed the session's first commands.
    await deadline.race(this.session.send('Page.getFrameTree').catch(ignore), RENDERER_STARTS_MS);
    events.hasCompleteLog = true;
    const activity = events.watch();
    const dropBlankPageFromHistory = () => {
      if (!activity.hasCommitted) return;
      events.off('change', dropBlankPageFromHistory);
      // Chromium refuses this command while the new page takes over from the blank one.
      const reset = () => this.session.send('Page.resetNavigationHistory').catch(ignore);
      this.#historyReset = new Deadline(COMMAND_MS).poll(reset);
    };
    events.on('change', dropBlankPageFromHistory);
  }

  async #detach(): Promise<void> {
    await this.browser.replyTo(this.session.detach());
    // The person's clicks can no longer be seen, so a guard that stayed on would hold back their links.
    this.browser.networkGuard?.remove(this.targetId);
    // What is kept of the tab may refer to this link until the tab is next used.
    this.events.log.clearMessages();
    this.events.log.clearRequests();
  }

  async recordTraffic(): Promise<Traffic> {
    return new (await import('./traffic-recorder.ts')).TrafficRecorder(this);
  }
}
