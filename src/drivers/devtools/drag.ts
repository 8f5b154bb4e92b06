import { ignore } from '../../core/errors.ts';
import { OUR_PRESSURE } from '../../core/gestures.ts';
import type { Point } from '../../page/protocol.ts';
import type { Protocol, Session } from './puppeteer.ts';

const HELD = { button: 'left', buttons: 1, force: OUR_PRESSURE } as const;
const RELEASED = { type: 'mouseReleased', button: 'left', buttons: 0, clickCount: 1 } as const;

/** The events are sent together, because each would wait for a frame if they were awaited one by one. */
export async function sendMouse(session: Session, events: Protocol.Input.DispatchMouseEventRequest[]): Promise<void> {
  await Promise.all(events.map((event) => session.send('Input.dispatchMouseEvent', event)));
}

/** One drag. Once HTML drag and drop starts, Chromium ignores mouse events, so drag events are sent from then on. */
export class Drag {
  #data: Protocol.Input.DragData | undefined;
  #hasEntered = false;
  #isOver = false;
  /** The latest step, which a cancellation must not overtake. */
  #step: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly session: Session,
    private readonly start: Point,
    private readonly hasNavigated: () => boolean,
  ) {}

  readonly #intercept = (event: Protocol.Input.DragInterceptedEvent) => {
    this.#data = event.data;
  };

  press(): Promise<unknown> {
    const { session, start } = this;
    session.on('Input.dragIntercepted', this.#intercept);
    this.#step = session.send('Input.setInterceptDrags', { enabled: true }).then(() =>
      sendMouse(session, [
        { type: 'mouseMoved', ...start },
        { type: 'mousePressed', ...start, ...HELD, clickCount: 1 },
      ]),
    );
    return this.#step;
  }

  async #moveTo(point: Point): Promise<void> {
    const { session } = this;
    const data = this.#data;
    if (!data) return sendMouse(session, [{ type: 'mouseMoved', ...point, ...HELD }]);
    if (!this.#hasEntered) await session.send('Input.dispatchDragEvent', { type: 'dragEnter', ...point, data });
    this.#hasEntered = true;
    await session.send('Input.dispatchDragEvent', { type: 'dragOver', ...point, data });
  }

  async moveAlong(path: Point[], isLeaving: () => boolean): Promise<void> {
    for (const point of path) {
      if (this.#isOver || this.hasNavigated() || isLeaving()) return;
      this.#step = this.#moveTo(point);
      await this.#step;
    }
  }

  release(at: Point): Promise<void> {
    return this.#end(async (data) => {
      if (!data) return sendMouse(this.session, [{ ...RELEASED, ...at }]);
      await this.#moveTo(at);
      await this.session.send('Input.dispatchDragEvent', { type: 'drop', ...at, data });
    });
  }

  /** Lets go where the drag began, so that nothing is dropped half-way. */
  cancel(): Promise<void> {
    const { session, start } = this;
    return this.#end(async (data) => {
      if (data) return session.send('Input.dispatchDragEvent', { type: 'dragCancel', ...start, data });
      await sendMouse(session, [
        { type: 'mouseMoved', ...start, ...HELD },
        { ...RELEASED, ...start },
      ]);
    });
  }

  async #end(letGo: (data?: Protocol.Input.DragData) => Promise<void>): Promise<void> {
    if (this.#isOver) return;
    this.#isOver = true;
    try {
      await this.#step;
      if (!this.hasNavigated()) await letGo(this.#data);
    } finally {
      this.session.off('Input.dragIntercepted', this.#intercept);
      this.session.send('Input.setInterceptDrags', { enabled: false }).catch(ignore);
    }
  }
}
