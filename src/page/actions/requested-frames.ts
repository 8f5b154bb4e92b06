import { isPageHidden, type View } from '../dom/nodes.ts';
import { awaitsSuppliedFrame } from '../hidden/supply.ts';

/** A page that goes on asking for frames is playing an animation, which may never end. */
const MAX_DRAWN_FRAMES = 4;
const MAX_WAIT_MS = 400;

/** A document numbers the requests of all its worlds in one sequence, so a gap in ours shows that the page made one. */
function nextRequestId(view: View): number {
  const id = view.requestAnimationFrame(() => {});
  view.cancelAnimationFrame(id);
  return id;
}

/** Tells whether the page is waiting for a frame that it asked for during an action, as it may to open a menu. */
export class RequestedFrames {
  readonly #lastIds = new Map<Document, number>();
  /** The page was asking for one frame after another before the action. */
  readonly #wasLooping = awaitsSuppliedFrame();
  #endsAt = 0;
  #framesLeft = 0;
  #isWaiting = false;

  constructor(private readonly documents: Document[]) {
    if (!isPageHidden()) this.#hasNewRequests();
  }

  #hasNewRequests(): boolean {
    const gaps = this.documents.map((owner) => {
      if (!owner.defaultView) return false;
      const [lastId, id] = [this.#lastIds.get(owner), nextRequestId(owner.defaultView)];
      this.#lastIds.set(owner, id);
      return lastId !== undefined && id > lastId + 1;
    });
    return gaps.includes(true);
  }

  noteInputEnded(): void {
    this.#endsAt = Date.now() + MAX_WAIT_MS;
    this.#framesLeft = MAX_DRAWN_FRAMES;
  }

  isAwaited(): boolean {
    if (Date.now() >= this.#endsAt) return false;
    if (isPageHidden()) return !this.#wasLooping && awaitsSuppliedFrame();
    if (this.#isWaiting || this.#framesLeft === 0 || !this.#hasNewRequests()) return this.#isWaiting;
    this.#isWaiting = true;
    this.#framesLeft--;
    const id = requestAnimationFrame(() => {
      this.#isWaiting = false;
    });
    this.#lastIds.set(document, id);
    return true;
  }
}
