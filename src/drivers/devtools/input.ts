import { Deadline } from '../../core/deadline.ts';
import { ignore } from '../../core/errors.ts';
import { extraTimeFor, OUR_PRESSURE } from '../../core/gestures.ts';
import type { Key, Modifier } from '../../core/keys.ts';
import type { Gesture, Point } from '../../page/protocol.ts';
import type { Input, InputDelivery } from '../capabilities.ts';
import { REPLY_TIMEOUT_MS } from './errors.ts';
import type { DevToolsFrame } from './frame.ts';
import type { Protocol, Session } from './puppeteer.ts';

const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const MODIFIER_CODES: Record<Modifier, number> = { Alt: 18, Control: 17, Meta: 91, Shift: 16 };
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const COPY_OPERATION = 1;
const HELD = { button: 'left', buttons: 1, force: OUR_PRESSURE } as const;
/** How long a call that was cancelled waits for its drag to let go. */
const RELEASE_MS = 500;

type MouseEvent = Protocol.Input.DispatchMouseEventRequest;
type KeyEvent = Protocol.Input.DispatchKeyEventRequest;

interface Sending {
  /** Either of these stops a gesture of many steps. */
  hasCallEnded(): boolean;
  hasNavigated(): boolean;
  delivery: InputDelivery;
}

const isWanted = (sending: Sending) => !sending.hasCallEnded() && !sending.hasNavigated();

/** The events are sent together, because each would wait for a frame if they were awaited one by one. */
async function sendMouse(session: Session, events: MouseEvent[]): Promise<void> {
  await Promise.all(events.map((event) => session.send('Input.dispatchMouseEvent', event)));
}

function click(session: Session, { at, button, count }: Extract<Gesture, { kind: 'click' }>): Promise<void> {
  const presses = Array.from({ length: count }, (_, index): MouseEvent[] => [
    { type: 'mousePressed', ...at, button, buttons: BUTTON_BITS[button], clickCount: index + 1, force: OUR_PRESSURE },
    { type: 'mouseReleased', ...at, button, buttons: 0, clickCount: index + 1 },
  ]);
  return sendMouse(session, [{ type: 'mouseMoved', ...at }, ...presses.flat()]);
}

/** Lets go where the drag began, so that nothing is dropped half-way. */
async function abandonDrag(session: Session, at: Point, data?: Protocol.Input.DragData): Promise<void> {
  if (data) return session.send('Input.dispatchDragEvent', { type: 'dragCancel', ...at, data });
  await sendMouse(session, [
    { type: 'mouseMoved', ...at, ...HELD },
    { type: 'mouseReleased', ...at, button: 'left', buttons: 0, clickCount: 1 },
  ]);
}

/** Once HTML drag and drop starts, Chromium ignores mouse events, so drag events are sent from then on. */
async function drag(session: Session, at: Point, path: Point[], sending: Sending): Promise<void> {
  let data: Protocol.Input.DragData | undefined;
  const intercept = (event: Protocol.Input.DragInterceptedEvent) => {
    data = event.data;
  };
  session.on('Input.dragIntercepted', intercept);
  await session.send('Input.setInterceptDrags', { enabled: true });
  try {
    await sendMouse(session, [
      { type: 'mouseMoved', ...at },
      { type: 'mousePressed', ...at, ...HELD, clickCount: 1 },
    ]);
    let hasEntered = false;
    const dragTo = async (point: Point, dragged: Protocol.Input.DragData) => {
      if (!hasEntered) await session.send('Input.dispatchDragEvent', { type: 'dragEnter', ...point, data: dragged });
      hasEntered = true;
      await session.send('Input.dispatchDragEvent', { type: 'dragOver', ...point, data: dragged });
    };
    sending.delivery.isPartial = true;
    for (const point of path) {
      if (!isWanted(sending)) break;
      await (data ? dragTo(point, data) : sendMouse(session, [{ type: 'mouseMoved', ...point, ...HELD }]));
    }
    if (sending.hasNavigated()) return;
    if (sending.hasCallEnded()) return await abandonDrag(session, at, data);
    sending.delivery.isPartial = false;
    const end = path.at(-1) ?? at;
    if (data) {
      await dragTo(end, data);
      await session.send('Input.dispatchDragEvent', { type: 'drop', ...end, data });
    } else {
      await sendMouse(session, [{ type: 'mouseReleased', ...end, button: 'left', buttons: 0, clickCount: 1 }]);
    }
  } finally {
    session.off('Input.dragIntercepted', intercept);
    session.send('Input.setInterceptDrags', { enabled: false }).catch(ignore);
  }
}

function keyEventsOf({ key, code, keyCode, text, modifiers, command }: Key): KeyEvent[] {
  const bitsOf = (held: Modifier[]) => held.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
  const modifierEvent = (type: KeyEvent['type'], modifier: Modifier, held: Modifier[]): KeyEvent => ({
    type,
    key: modifier,
    code: `${modifier}Left`,
    windowsVirtualKeyCode: MODIFIER_CODES[modifier],
    modifiers: bitsOf(held),
  });
  const press = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf(modifiers) };
  return [
    ...modifiers.map((modifier, index) => modifierEvent('rawKeyDown', modifier, modifiers.slice(0, index + 1))),
    { ...press, type: text ? 'keyDown' : 'rawKeyDown', text, unmodifiedText: text, commands: command ? [command] : [] },
    { ...press, type: 'keyUp' },
    ...modifiers.map((modifier, index) => modifierEvent('keyUp', modifier, modifiers.slice(0, index))).reverse(),
  ];
}

async function pressKeys(session: Session, keys: Key[], sending: Sending): Promise<void> {
  for (const [index, key] of keys.entries()) {
    if (!isWanted(sending)) return;
    sending.delivery.isPartial = index < keys.length - 1;
    await Promise.all(keyEventsOf(key).map((event) => session.send('Input.dispatchKeyEvent', event)));
  }
}

/** The mouse goes to the frame's own process. The keyboard goes to the tab, which knows where the focus is. */
function dispatch(frame: DevToolsFrame, gesture: Gesture, sending: Sending): Promise<unknown> {
  const { session } = frame.worlds;
  switch (gesture.kind) {
    case 'click':
      return click(session, gesture);
    case 'move':
      return sendMouse(session, [{ type: 'mouseMoved', ...gesture.at }]);
    case 'drag':
      return drag(session, gesture.at, gesture.path, sending);
    case 'keys':
      return pressKeys(frame.tab.session, gesture.keys, sending);
    case 'insert':
      return frame.tab.session.send('Input.insertText', { text: gesture.text });
    case 'fileDrag': {
      const data = { items: [], files: gesture.files.map((file) => file.path), dragOperationsMask: COPY_OPERATION };
      return session.send('Input.dispatchDragEvent', { type: gesture.phase, ...gesture.at, data });
    }
    case 'files': {
      const files = gesture.files.map((file) => file.path);
      const setFiles = (objectId: string) => session.send('DOM.setFileInputFiles', { objectId, files });
      return frame.withElement(sending.delivery.fileInput, setFiles);
    }
  }
}

export function inputOf(frame: DevToolsFrame): Input {
  const { tab } = frame;
  async function send(gesture: Gesture, delivery: InputDelivery, deadline: Deadline): Promise<void> {
    const activity = tab.events.watch();
    tab.originGuard.noteOurInput();
    let hasEnded = false;
    const sending = { hasCallEnded: () => hasEnded, hasNavigated: () => activity.hasCommitted, delivery };
    const options = { changesPage: true, replyTimeoutMs: REPLY_TIMEOUT_MS + extraTimeFor(gesture) };
    let dispatched: Promise<unknown> = Promise.resolve();
    const start = () => {
      dispatched = dispatch(frame, gesture, sending);
      return dispatched;
    };
    try {
      await frame.awaitReply(start, deadline, options);
    } finally {
      hasEnded = true;
      if (deadline.signal.aborted) await new Deadline(RELEASE_MS).race(dispatched.catch(ignore));
    }
  }
  return { send, rootFrameId: frame.worlds.rootFrameId, withFocus: (work) => tab.focus.during(work) };
}
