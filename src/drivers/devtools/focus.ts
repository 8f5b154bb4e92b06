import { ignore } from '../../core/errors.ts';
import type { Size } from '../../page/pictures.ts';
import type { Session } from './puppeteer.ts';

/** The pixels that a screencast's frames have on their longer side, and at least on their shorter one. */
const LONG_SIDE = 16;
const SHORT_SIDE = 2;

/** Makes a background tab take input and draw as if it were in front. */
export class Focus {
  #isAlwaysOn = false;
  #users = 0;
  #isEmulated = false;
  #neededSide = LONG_SIDE;
  /** The longer side of the screencast that is running. */
  #screencastSide: number | undefined;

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

  /** A capture gives the tab its own shape. If a screencast scales a thin one to nothing, the tab stops drawing. */
  async duringCapture<Result>({ width, height }: Size, capture: () => Promise<Result>): Promise<Result> {
    const aspectRatio = Math.max(width, height) / Math.max(Math.min(width, height), 1);
    this.#neededSide = Math.max(LONG_SIDE, Math.ceil(SHORT_SIDE * aspectRatio));
    try {
      return await this.during(capture);
    } finally {
      this.#neededSide = LONG_SIDE;
      this.update();
    }
  }

  update(): void {
    const { session } = this;
    const enabled = this.#isAlwaysOn || this.#users > 0;
    if (enabled !== this.#isEmulated) session.send('Emulation.setFocusEmulationEnabled', { enabled }).catch(ignore);
    this.#isEmulated = enabled;

    // With focus alone, a background tab draws about once a second. A screencast makes it draw every frame.
    const side = enabled && !this.isSurelyInFront() ? this.#neededSide : undefined;
    if (side === this.#screencastSide) return;
    if (this.#screencastSide) session.send('Page.stopScreencast').catch(ignore);
    if (side) session.send('Page.startScreencast', { format: 'jpeg', maxWidth: side, maxHeight: side }).catch(ignore);
    this.#screencastSide = side;
  }
}
