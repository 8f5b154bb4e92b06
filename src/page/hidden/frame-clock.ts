const FRAME_MS = 16;
/** This many frames may follow each other with no pause, for each command or timer that comes in. */
const BURST_FRAMES = 4;

/**
 * Decides when a frame that is wanted runs. A hidden tab's timers fire once a second and its messages at once, so
 * frames go by message, in short bursts that keep a page's endless loop from taking the whole processor.
 */
export class FrameClock {
  readonly #channel = new MessageChannel();
  #burstLeft = 0;
  #lastFrameAt = 0;
  #isWanted = false;
  #isPosted = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(runFrame: () => void) {
    this.#channel.port1.onmessage = () => {
      // What the frame itself asks for is timed from its end, or one slow frame would always be due after another.
      this.#isWanted = false;
      runFrame();
      this.#lastFrameAt = performance.now();
      this.#isPosted = false;
      if (this.#isWanted) this.request();
    };
  }

  startBurst(): void {
    this.stop();
    this.#burstLeft = BURST_FRAMES;
    this.request();
  }

  request(): void {
    this.#isWanted = true;
    if (this.#isPosted) return;
    const isDue = performance.now() - this.#lastFrameAt >= FRAME_MS;
    if (!isDue && this.#burstLeft === 0) {
      this.#timer ??= setTimeout(() => this.startBurst(), FRAME_MS * BURST_FRAMES);
      return;
    }
    this.#burstLeft = Math.max(0, this.#burstLeft - 1);
    this.#isPosted = true;
    this.#channel.port2.postMessage(null);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
