import { Mutex } from 'async-mutex';

interface Checked {
  written?: 'created' | 'replaced';
  note?: string;
}

/** Lets the steps of one run write their pictures, and keeps the list of what they wrote. */
export class PictureUpdates {
  readonly written: { path: string; was: NonNullable<Checked['written']> }[] = [];
  readonly #locks = new Map<string, Mutex>();
  readonly #settled = new Set<string>();

  /** The first step that passes with a picture settles it. Steps that disagree would otherwise replace it in turn. */
  during(path: string, check: (mayWrite: boolean) => Promise<Checked>): Promise<Checked> {
    const lock = this.#locks.get(path) ?? new Mutex();
    this.#locks.set(path, lock);
    return lock.runExclusive(async () => {
      const checked = await check(!this.#settled.has(path));
      this.#settled.add(path);
      if (checked.written) this.written.push({ path, was: checked.written });
      return checked;
    });
  }

  get summary(): string {
    const lines = this.written.map(({ path, was }) => `${was === 'created' ? 'Created' : 'Replaced'} ${path}.`);
    return lines.join('\n') || 'No picture was written.';
  }
}
