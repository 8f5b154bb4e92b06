import type { Protocol } from 'puppeteer-core';
import type { CDPSession } from 'puppeteer-core/internal/api/CDPSession.js';

export type Session = CDPSession;
export type { Protocol };

/** How long a page may take to answer before it counts as stuck. */
export const REPLY_TIMEOUT_MS = 3_500;

/** For a command whose failure only means that its target has gone, which the next call will report. */
export function ignore(): undefined {
  return undefined;
}

/** Wakes whoever waits for the next event of a tab. */
export class Pulse {
  readonly #listeners = new Set<() => void>();
  #next: Promise<void> | undefined;

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  next(): Promise<void> {
    this.#next ??= new Promise((resolve) => {
      const stop = this.listen(() => {
        stop();
        this.#next = undefined;
        resolve();
      });
    });
    return this.#next;
  }

  beat(): void {
    for (const listener of [...this.#listeners]) listener();
  }
}
