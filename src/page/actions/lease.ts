/** Adds listeners or observers to the page, and removes them when the signal is aborted. */
type Installer = (signal: AbortSignal) => void;

/**
 * Owns what we put in a page, and takes it out again unless it is renewed in time. A server that is killed therefore
 * leaves nothing behind. A server that was only slow renews the lease late, which puts everything back.
 */
export class Lease {
  readonly #installers: Installer[] = [];
  #term: AbortController | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  hold(install: Installer): void {
    this.#installers.push(install);
    if (this.#term) install(this.#term.signal);
  }

  /** A timer ends it, and not the clock, so that it outlasts a long script or a dialog that our own input started. */
  renew(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end(), ms);
    if (this.#term) return;
    this.#term = new AbortController();
    for (const install of this.#installers) install(this.#term.signal);
  }

  /** Calls `listener` each time that the lease ends. */
  onEnd(listener: () => void): void {
    this.hold((signal) => signal.addEventListener('abort', listener));
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#term?.abort();
    this.#term = undefined;
  }
}
