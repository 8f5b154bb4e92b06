import { ignore, type Session } from './protocol.ts';

/** Makes a background tab take input and draw as if it were in front. */
export class Focus {
  #isKept = false;
  #wakers = 0;
  #isEmulated = false;
  #isRecording = false;

  constructor(
    private readonly session: Session,
    private readonly isSurelyInFront: () => boolean,
  ) {}

  /** A tab of ours has the focus for as long as it lives. */
  keep(): void {
    this.#isKept = true;
    this.review();
  }

  /** One of the person's is woken only for the moment. */
  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#wakers++;
    this.review();
    try {
      return await work();
    } finally {
      this.#wakers--;
      this.review();
    }
  }

  review(): void {
    const { session } = this;
    const enabled = this.#isKept || this.#wakers > 0;
    if (enabled !== this.#isEmulated) session.send('Emulation.setFocusEmulationEnabled', { enabled }).catch(ignore);
    this.#isEmulated = enabled;

    // With focus alone, a background tab draws about once a second. Recording cures that, at a copy of every frame.
    const records = enabled && !this.isSurelyInFront();
    if (records === this.#isRecording) return;
    this.#isRecording = records;
    if (records) session.send('Page.startScreencast', { format: 'jpeg', maxWidth: 16, maxHeight: 16 }).catch(ignore);
    else session.send('Page.stopScreencast').catch(ignore);
  }
}
