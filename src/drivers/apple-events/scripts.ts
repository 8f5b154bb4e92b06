import { setTimeout as sleep } from 'node:timers/promises';
import { Deadline, TIMED_OUT } from '../../core/deadline.ts';
import type { Script } from '../driver.ts';
import { type Courier, ScriptReplyLost, type SendOptions, TabChangedWindow } from './courier.ts';
import { AppleEventError, arcPage, isGone, outcomeUnknown, tabUnresponsive, WorkerNoReply } from './errors.ts';

const PATIENCE_MS = 2_800;
/** A read that has taken this long is looked into, while the wait for it goes on. */
const PROBE_AFTER_MS = 800;
const PROBE_TIMEOUT_MS = 1_800;
/** A slow script's answer and that of a probe queued behind it race through two processes. */
const LATE_REPLY_MS = 100;
/** After this long a tab may have gone to sleep, or to another window. */
const ANSWER_HOLDS_MS = 30_000;
const MAX_WINDOWS_PROBED = 3;

const PROBE: Script = { source: () => '""', changesPage: false };

export function isArcPage(url: string | undefined): boolean {
  return url?.startsWith('arc:') ?? false;
}

/** Runs scripts in a tab, and works out what a silence means. */
export class Scripts {
  readonly #courier: Courier;
  readonly #isOurs: boolean;

  constructor(courier: Courier, isOurs: boolean) {
    this.#courier = courier;
    this.#isOurs = isOurs;
  }

  get #record() {
    return this.#courier.arc.registry.record(this.#courier.tabId);
  }

  async run(script: Script, deadline: Deadline): Promise<string | undefined> {
    if (isArcPage(this.#record.url)) await this.#refuseArcPage(deadline);
    // Outside the race below, since a permission prompt is no reason to suspect the tab.
    await this.#courier.arc.bridge.ensurePermission(deadline);
    const replyTimeoutMs = Math.max(PATIENCE_MS, Math.min(script.replyTimeoutMs ?? 0, deadline.remainingMs));
    // A sleeping tab swallows a script, which would leave a change in doubt or use up a long patience.
    const { isAnswering, answeredAt = 0 } = this.#record;
    const isAwake = isAnswering && performance.now() - answeredAt < ANSWER_HOLDS_MS;
    const needsProbe = !isAwake && (script.changesPage || replyTimeoutMs > PATIENCE_MS);
    if (needsProbe) await this.#read({ script: PROBE, replyTimeoutMs: PATIENCE_MS }, deadline);
    const delivery = { script, replyTimeoutMs, skipsLoadingCheck: needsProbe };
    return script.changesPage ? this.#change(delivery, deadline) : this.#read(delivery, deadline);
  }

  async #change(delivery: SendOptions, deadline: Deadline): Promise<string | undefined> {
    try {
      return await this.#courier.deliver(delivery, deadline);
    } catch (error) {
      if (error instanceof TabChangedWindow) return this.run(delivery.script, deadline);
      if (!(error instanceof ScriptReplyLost)) throw error;
      this.#record.isAnswering = false;
      // Arc may still run the script, which does nothing once it has expired.
      await sleep(Math.max(0, error.expires - Date.now() + 1), undefined, { ref: false });
      throw outcomeUnknown(`The action was sent, but ${describeLoss(error.cause)}`);
    }
  }

  async #read(delivery: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const abandon = new AbortController();
    const attempts = new Deadline(deadline.remainingMs, AbortSignal.any([deadline.signal, abandon.signal]));
    const replyTimeoutMs = delivery.replyTimeoutMs - (this.#record.silentMs ?? 0);
    this.#record.silentMs = 0;
    try {
      return await this.#readOrRecover({ ...delivery, replyTimeoutMs }, attempts);
    } catch (error) {
      if (!(error instanceof ScriptReplyLost) && !isGone(error)) throw error;
      this.#record.isAnswering = false;
      await this.#refuseArcPage(deadline);
      throw tabUnresponsive(this.#isOurs && !this.#courier.selectsFirst);
    } finally {
      abandon.abort();
    }
  }

  /**
   * A script is lost if it meets the start of a load or goes through the wrong window. A page runs scripts in order,
   * so a later probe that is answered first proves the loss, and the read is sent once more.
   */
  async #readOrRecover(delivery: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const answer = this.#courier.deliver(delivery, deadline);
    const prompt = await deadline.race(answer, PROBE_AFTER_MS);
    if (prompt !== TIMED_OUT) return prompt;

    const probe = this.#probeWindows(deadline).catch((error: unknown) => {
      // Silence here too says nothing new, so the read has the last word.
      if (error instanceof ScriptReplyLost || error instanceof WorkerNoReply || isGone(error)) return answer;
      throw error;
    });
    await Promise.race([answer, probe]);
    const late = await deadline.race(answer, LATE_REPLY_MS);
    return late === TIMED_OUT ? this.#courier.deliver(delivery, deadline) : late;
  }

  /** The window that answers is remembered. */
  async #probeWindows(deadline: Deadline): Promise<unknown> {
    const { arc, tabId, selectsFirst } = this.#courier;
    const windows = await arc.registry.windowsOf(tabId, deadline);
    const showing = windows.filter((window) => window.activeTabId === tabId);
    const candidates = (showing.length > 0 ? showing : windows).slice(0, selectsFirst ? 1 : MAX_WINDOWS_PROBED);
    const probes = candidates.map(({ id }) =>
      this.#courier.deliver({ script: PROBE, replyTimeoutMs: PROBE_TIMEOUT_MS, windowId: id }, deadline),
    );
    return Promise.any(probes).catch(({ errors }: AggregateError) => Promise.reject(errors[0]));
  }

  async #refuseArcPage(deadline: Deadline): Promise<void> {
    const url = await this.#courier.arc.registry.urlOf(this.#courier.tabId, deadline);
    if (isArcPage(url)) throw arcPage(url);
  }
}

function describeLoss(cause: Error): string {
  if (isGone(cause)) return 'the tab closed before it answered.';
  if (cause instanceof AppleEventError) return `Arc quit or failed before it answered (error ${cause.reason}).`;
  if (cause instanceof WorkerNoReply && cause.stderr !== undefined) return 'osascript ended before the answer came.';
  return 'the tab did not answer. Most likely it opened a dialog, which the person must close. If it has fallen asleep instead, switch_to_tab wakes it.';
}
