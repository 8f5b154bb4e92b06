const GAP_MS = 60;
/** Ports keep no order among themselves, so one message of ours can overtake one of the page's. */
const PROBE_MESSAGES = 4;

async function deliversMessagesPromptly(): Promise<boolean> {
  for (let sent = 0; sent < PROBE_MESSAGES; sent++) {
    const sentAt = Date.now();
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    if (Date.now() - sentAt >= GAP_MS) return false;
  }
  return true;
}

/**
 * A run of DOM changes that spans several tasks, as when a framework renders in slices. Time without a change does not
 * show that it has ended: long tasks can fill the gap, and WebKit sends the message that starts the next slice through
 * another process. So a few messages of ours, which wait with the page's, must also each arrive within the gap.
 */
export class Burst {
  #lastChangeAt: number | undefined;
  #isProbing = false;

  /** Any change prolongs a burst that has started. */
  noteChange(mayStart: boolean): void {
    if (mayStart || this.#lastChangeAt !== undefined) this.#lastChangeAt = Date.now();
  }

  /** A task of ours that had to wait out the gap stood behind a long one, which may be a slice that changes nothing. */
  noteTaskRan(queuedAt: number): void {
    if (Date.now() - queuedAt >= GAP_MS) this.#lastChangeAt ??= queuedAt;
  }

  reset(): void {
    this.#lastChangeAt = undefined;
  }

  isRunning(): boolean {
    if (this.#lastChangeAt === undefined) return false;
    if (!this.#isProbing && Date.now() - this.#lastChangeAt >= GAP_MS) void this.#endIfIdle();
    return true;
  }

  async #endIfIdle(): Promise<void> {
    const lastChangeAt = this.#lastChangeAt;
    this.#isProbing = true;
    const isIdle = await deliversMessagesPromptly();
    this.#isProbing = false;
    if (isIdle && this.#lastChangeAt === lastChangeAt) this.reset();
  }
}
