import { Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { ignore, ToolError, tolerate } from '../../core/errors.ts';
import type { Script } from '../driver.ts';
import { outcomeUnknown } from '../errors.ts';
import type { DriverContext } from './context.ts';
import { ReceiptedSender } from './empty-replies/sender.ts';
import { AppleEventError, isGone, WorkerNoReply } from './errors.ts';
import type { TabAddress } from './jxa/verbs.ts';
import { isStillLoading, LoadProbe } from './load-probe.ts';
import { exceptIn, LAY_OUT, PROBE, READY_STATE } from './page-scripts.ts';
import { selectInDedicatedWindow, usesDedicatedWindow } from './selection.ts';
import { REPLY_TIMEOUT_MS, replyTimeoutOf, ScriptReplyLost, STAYS_AWAKE_MS, sendScript } from './send-script.ts';

/** A read that has taken this long is probed, while the wait for it goes on. */
const PROBE_AFTER_MS = 800;
const PROBE_UNCHECKED_AFTER_MS = 150;
const PROBE_TIMEOUT_MS = 1_800;
/** A slow script's reply may arrive just after that of the probe behind it, since they use different processes. */
const LATE_REPLY_MS = 100;
const LAY_OUT_EVERY_MS = 1_000;
const MAX_WINDOWS_PROBED = 3;
/** Long enough for the script to reach the page, and short enough that a stuck tab delays others little. */
const SELECTION_HOLD_MS = 750;

interface SendOptions {
  script: Script;
  replyTimeoutMs: number;
  /** For a script that follows straight after a reply. */
  skipsLoadingCheck?: boolean;
  /** Send through this window, in place of the remembered one. */
  windowId?: string;
}

/** A change was not sent, because the tab is now reached through a window in which it has not answered yet. */
class TabChangedWindow extends Error {}

/** Runs scripts in one tab, and works out what it means if one gets no reply. */
export class ScriptRunner {
  hasRaised = false;
  /** The browser has shown that the tab is there, although its page may not have answered. */
  hasFoundTab = false;
  /** The tab is selected in the dedicated window before each script. */
  readonly #selectsFirst: boolean;
  readonly #loadProbe = new LoadProbe();
  #layOutAt?: number;

  constructor(
    private readonly context: DriverContext,
    private readonly tabId: string,
    private readonly isOurs: boolean,
  ) {
    this.#selectsFirst = usesDedicatedWindow(context, isOurs);
  }

  get #record() {
    return this.context.registry.record(this.tabId);
  }

  async isLoading(deadline: Deadline): Promise<boolean> {
    const isLoading = await this.context.registry.read('loading', this.tabId, deadline).catch(tolerate('unsupported'));
    if (!this.context.dialect.hangsWhileLoading) {
      this.#record.mayBeLeaving = isLoading;
      if (isLoading) await this.#layOutIfDue(deadline);
    }
    return isLoading ?? (await this.evaluate(READY_STATE, deadline)) !== 'complete';
  }

  async answersFromNewDocument(deadline: Deadline): Promise<boolean> {
    if (this.context.dialect.hangsWhileLoading) return false;
    const ask = () => this.sendOnce({ script: READY_STATE, replyTimeoutMs: PROBE_AFTER_MS }, deadline);
    this.#record.mayBeLeaving = !(await this.#loadProbe.findsNewDocument(ask, deadline));
    return !this.#record.mayBeLeaving;
  }

  /** A hidden Chromium page can stay loading until it is laid out, as one does whose SVG icons name a missing file. */
  async #layOutIfDue(deadline: Deadline): Promise<void> {
    this.#layOutAt ??= performance.now() + LAY_OUT_EVERY_MS;
    if (performance.now() < this.#layOutAt) return;
    await this.sendOnce({ script: LAY_OUT, replyTimeoutMs: PROBE_AFTER_MS }, deadline).catch(ignore);
    this.#layOutAt = undefined;
  }

  async evaluate(script: Script, deadline: Deadline): Promise<string | undefined> {
    if (this.context.dialect.internalUrl.test(this.#record.url ?? '')) await this.#refuseInternalPage(deadline);
    // The wait for a permission prompt must not count as a tab that does not answer.
    await this.context.bridge.ensurePermission(deadline);
    // Otherwise a tab that closes while the script waits for its turn would seem to have gone before the call.
    if (this.context.pace?.mayWait && !this.hasFoundTab) {
      await this.context.registry.urlOf(this.tabId, deadline);
      this.hasFoundTab = true;
    }
    if (this.#record.mayBeLeaving) await this.#refuseOldDocument(deadline);
    const replyTimeoutMs = replyTimeoutOf(script, deadline);
    // A sleeping tab never answers, which would leave a change in doubt or use up a long time-out.
    const { isAnswering, answeredAt = 0 } = this.#record;
    const isAwake = isAnswering && performance.now() - answeredAt < STAYS_AWAKE_MS;
    const needsProbe = !isAwake && (script.changesPage || replyTimeoutMs > REPLY_TIMEOUT_MS);
    if (needsProbe) await this.#read({ script: PROBE, replyTimeoutMs: REPLY_TIMEOUT_MS }, deadline);
    const skipsLoadingCheck = (needsProbe || script.followsReply) && !this.context.pace;
    const options = { script, replyTimeoutMs, skipsLoadingCheck };
    const reply = await (script.changesPage ? this.#change(options, deadline) : this.#read(options, deadline));
    if (reply === undefined && this.context.dialect.internalPagesRunScripts) await this.#refuseInternalPage(deadline);
    return reply;
  }

  async #change(options: SendOptions, deadline: Deadline): Promise<string | undefined> {
    try {
      return await this.sendOnce(options, deadline);
    } catch (error) {
      if (error instanceof TabChangedWindow) return this.evaluate(options.script, deadline);
      if (!(error instanceof ScriptReplyLost)) throw error;
      this.#record.isAnswering = false;
      await error.waitUntilExpired();
      throw outcomeUnknown(`The action was sent once, but ${describeLoss(this.context.dialect.appName, error.cause)}`);
    }
  }

  async #read(options: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const abandon = new AbortController();
    const attempts = new Deadline(deadline.remainingMs, AbortSignal.any([deadline.signal, abandon.signal]));
    const replyTimeoutMs = options.replyTimeoutMs - (this.#record.alreadyWaitedMs ?? 0);
    this.#record.alreadyWaitedMs = 0;
    try {
      return await this.#readOrResend({ ...options, replyTimeoutMs }, attempts);
    } catch (error) {
      if (!(error instanceof ScriptReplyLost) && !isGone(error)) throw error;
      this.#record.isAnswering = false;
      await this.#refuseInternalPage(deadline);
      throw tabUnresponsive(this.isOurs && !this.#selectsFirst && !this.context.dialect.tabsBelongToWindows);
    } finally {
      abandon.abort();
    }
  }

  /**
   * A script is lost if it meets the start of a load or goes through the wrong window. A page runs scripts in order,
   * so a later probe that is answered first proves the loss, and the read is sent once more.
   */
  async #readOrResend(options: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const reply = this.sendOnce(options, deadline);
    const mayHaveMetLoad = options.script.followsReply && this.context.dialect.hangsWhileLoading;
    const early = await deadline.race(reply, mayHaveMetLoad ? PROBE_UNCHECKED_AFTER_MS : PROBE_AFTER_MS);
    if (early !== TIMED_OUT) return early;

    const probe = this.#probeWindows(deadline).catch((error: unknown) => {
      // A probe that gets no reply either proves nothing, so the read's own outcome counts.
      if (error instanceof ScriptReplyLost || error instanceof WorkerNoReply || isGone(error)) return reply;
      throw error;
    });
    await Promise.race([reply, probe]);
    const late = await deadline.race(reply, LATE_REPLY_MS);
    return late === TIMED_OUT ? this.sendOnce({ ...options, skipsLoadingCheck: false }, deadline) : late;
  }

  /** Sends a probe through each window that may hold the tab. The one that answers is remembered. */
  async #probeWindows(deadline: Deadline): Promise<unknown> {
    const windows = await this.context.registry.windowsOf(this.tabId, deadline);
    this.hasFoundTab = true;
    const showing = windows.filter((window) => window.activeTabId === this.tabId);
    const candidates = (showing.length > 0 ? showing : windows).slice(0, this.#selectsFirst ? 1 : MAX_WINDOWS_PROBED);
    const probes = candidates.map(({ id }) =>
      this.sendOnce({ script: PROBE, replyTimeoutMs: PROBE_TIMEOUT_MS, windowId: id }, deadline),
    );
    return Promise.any(probes).catch(({ errors }: AggregateError) => Promise.reject(errors[0]));
  }

  /** The old document answers until a navigation commits. In a tab that is loading, a complete one is taken for it. */
  async #refuseOldDocument(deadline: Deadline): Promise<void> {
    if (!(await this.isLoading(deadline))) return;
    const options = { script: READY_STATE, replyTimeoutMs: PROBE_AFTER_MS };
    const state = await this.sendOnce(options, deadline).catch((error: unknown) => {
      if (!(error instanceof ScriptReplyLost)) throw error;
    });
    if (!isStillLoading(state)) {
      throw new ToolError('tab_loading', 'The tab is loading another page. Call wait_for_load or stop_loading.');
    }
    this.#record.mayBeLeaving = false;
  }

  async #refuseInternalPage(deadline: Deadline): Promise<void> {
    const { registry, dialect } = this.context;
    const url = await registry.urlOf(this.tabId, deadline);
    if (!dialect.internalUrl.test(url)) return;
    const message = `${url} is one of ${dialect.appName}'s built-in pages, where no script can run.`;
    throw new ToolError('unsupported', `${message} Call open_url to load a web page first.`);
  }

  /** Runs a script at most once, with no probe. It throws `ScriptReplyLost` if no reply comes. */
  sendOnce({ script: given, ...options }: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const { dialect, pace } = this.context;
    const guarded = { ...given, source: (expires: number) => exceptIn(dialect.internalUrl, given.source(expires)) };
    const script = dialect.internalPagesRunScripts ? guarded : given;
    if (!pace) return this.#send({ ...options, script }, deadline);
    this.#record.receipts ??= { received: [] };
    const send = (each: Script) => this.#send({ ...options, script: each }, deadline);
    return new ReceiptedSender(dialect.appName, pace, this.#record.receipts, send).run(script, deadline);
  }

  async #send(options: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const { windowId } = options;
    await this.context.bridge.ensurePermission(deadline);
    if (this.#selectsFirst) return this.#selectAndExecute(options, deadline);
    if (windowId) return this.#execute({ tabId: this.tabId, windowId }, options, deadline);
    return this.context.registry.withAddress(this.tabId, deadline, (address) =>
      this.#execute(address, options, deadline),
    );
  }

  async #selectAndExecute(options: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const { reply } = await this.context.agentWindow.withLock(deadline, async () => {
      const { raised, ...address } = await selectInDedicatedWindow(this.context, this.tabId, deadline);
      if (raised) this.hasRaised = true;
      const reply = this.#execute(address, options, deadline);
      await deadline.race(reply, SELECTION_HOLD_MS).catch(ignore);
      // In an object, so that the lock is released without waiting for it.
      return { reply };
    });
    return reply.catch(async (error: unknown) => {
      if (isGone(error)) await this.context.registry.windowsOf(this.tabId, deadline);
      throw error;
    });
  }

  async #execute(address: TabAddress, options: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const { bridge, dialect } = this.context;
    const { script, replyTimeoutMs, skipsLoadingCheck } = options;
    if (script.changesPage && !this.#record.isAnswering) throw new TabChangedWindow();
    const checksLoading = dialect.hangsWhileLoading && !skipsLoadingCheck;
    const { isLoading, result } = await sendScript(
      bridge,
      address,
      { script, replyTimeoutMs, checksLoading },
      deadline,
    );
    this.hasFoundTab = true;
    if (isLoading) {
      const message = `${dialect.appName} runs no script while a tab is loading. Call wait_for_load or stop_loading.`;
      throw new ToolError('tab_loading', message);
    }
    this.context.registry.noteAnswer(address);
    // A script that threw gives nothing, or null.
    if (typeof result !== 'string') return undefined;
    if (dialect.result === 'native') return result;
    return result.startsWith('"') ? JSON.parse(result) : undefined;
  }
}

function tabUnresponsive(suggestsDedicated: boolean): ToolError {
  const dedicated = ' If tabs in the background never answer on this Mac, set ARC_MCP_WINDOW=dedicated.';
  return new ToolError(
    'tab_unresponsive',
    'The tab does not answer. It may be asleep, busy or showing a dialog or a print preview, which the person must close. ' +
      `Call switch_to_tab to wake it, then try again.${suggestsDedicated ? dedicated : ''}`,
  );
}

function describeLoss(app: string, cause: Error): string {
  if (isGone(cause)) return 'the tab closed before it answered.';
  if (cause instanceof AppleEventError) return `${app} quit or failed before it answered (error ${cause.reason}).`;
  if (cause instanceof WorkerNoReply && cause.stderr !== undefined) return 'osascript ended before the answer came.';
  return (
    'the tab did not answer. Most likely it opened a dialog, which the person must close. ' +
    'If it has fallen asleep instead, switch_to_tab wakes it.'
  );
}
