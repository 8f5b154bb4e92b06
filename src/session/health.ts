const MAX_TIMES = 500;

/** How the server itself is doing. */
export class Health {
  #calls = 0;
  #failures = 0;
  readonly #recentMs: number[] = [];

  count(isOk: boolean, durationMs: number): void {
    this.#recentMs[this.#calls++ % MAX_TIMES] = durationMs;
    if (!isOk) this.#failures++;
  }

  report() {
    const sorted = this.#recentMs.toSorted((a, b) => a - b);
    return {
      uptimeMs: Math.round(performance.now()),
      calls: this.#calls,
      failures: this.#failures,
      medianMs: sorted[Math.floor(sorted.length / 2)] ?? 0,
    };
  }
}
