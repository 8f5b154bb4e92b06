import { ignore } from '../../core/errors.ts';
import type { Session } from './puppeteer.ts';

const SMALLEST_SCREENCAST = { format: 'jpeg', maxWidth: 16, maxHeight: 16 } as const;

/** Makes a background tab take input and draw as if it were in front. */
export class Focus {
  #isAlwaysOn = false;
  #users = 0;
  #isEmulated = false;
  #isScreencasting = false;

  constructor(
    private readonly session: Session,
    private readonly isSurelyInFront: () => boolean,
  ) {}

  /** For a tab of ours, which has the focus until `release`. */
  keepOn(): void {
    this.#isAlwaysOn = true;
    this.update();
  }

  release(): void {
    this.#isAlwaysOn = false;
    this.update();
  }

  /** For a tab of the person's, which has the focus only while `work` runs. */
  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#users++;
    this.update();
    try {
      return await work();
    } finally {
      this.#users--;
      this.update();
    }
  }

  update(): void {
    const { session } = this;
    const enabled = this.#isAlwaysOn || this.#users > 0;
    if (enabled !== this.#isEmulated) session.send('Emulation.setFocusEmulationEnabled', { enabled }).catch(ignore);
    this.#isEmulated = enabled;

    // With focus alone, a background tab draws about once a second. A screencast makes it draw every frame.
    const needsScreencast = enabled && !this.isSurelyInFront();
    if (needsScreencast === this.#isScreencasting) return;
    this.#isScreencasting = needsScreencast;
    if (needsScreencast) session.send('Page.startScreencast', SMALLEST_SCREENCAST).catch(ignore);
    else session.send('Page.stopScreencast').catch(ignore);
  }
}
