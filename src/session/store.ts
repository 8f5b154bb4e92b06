import type { Session } from './session.ts';

export interface StoredSession {
  session: Pick<Session, 'end'>;
  /** Disconnects the session's client. The store calls it when the session ends. */
  disconnect(): Promise<void>;
}

interface Entry<Stored> {
  stored: Stored;
  holdCount: number;
  expiry?: NodeJS.Timeout;
}

/** The sessions of a process that serves many clients. It limits their number, and ends those that stay idle. */
export class SessionStore<Stored extends StoredSession> {
  /** Least recently used first. */
  readonly #entries = new Map<string, Entry<Stored>>();

  constructor(private readonly limits: { maxSessions: number; idleMs: number }) {}

  /** True if the limit is reached and no session is idle, so that none could be evicted. */
  get isFull(): boolean {
    return this.#entries.size >= this.limits.maxSessions && this.#longestIdleKey() === undefined;
  }

  get(key: string): Stored | undefined {
    return this.#entries.get(key)?.stored;
  }

  /** Many clients never end their session, so at the limit this evicts the one that has been idle longest. */
  add(key: string, stored: Stored): void {
    const evicted = this.#entries.size >= this.limits.maxSessions ? this.#longestIdleKey() : undefined;
    if (evicted !== undefined) void this.end(evicted);
    this.#markUsed(key, { stored, holdCount: 0 });
  }

  /** Keeps a session from expiring or being evicted until the returned function is called. */
  hold(key: string): () => void {
    const entry = this.#entries.get(key);
    if (!entry) return () => undefined;
    clearTimeout(entry.expiry);
    entry.holdCount++;
    return () => {
      entry.holdCount--;
      if (this.#entries.get(key) === entry) this.#markUsed(key, entry);
    };
  }

  /** Every session ends here, whatever the cause. A key that is unknown or has already ended is ignored. */
  async end(key: string): Promise<void> {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    clearTimeout(entry.expiry);
    await Promise.all([entry.stored.disconnect(), entry.stored.session.end()]);
  }

  #markUsed(key: string, entry: Entry<Stored>): void {
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (entry.holdCount === 0) entry.expiry = setTimeout(() => this.end(key), this.limits.idleMs).unref();
  }

  #longestIdleKey(): string | undefined {
    return [...this.#entries].find(([, entry]) => entry.holdCount === 0)?.[0];
  }
}
