import { Deadline } from '../../core/deadline.ts';
import { ignore } from '../../core/errors.ts';
import { extraTimeFor, OUR_PRESSURE } from '../../core/gestures.ts';
import type { Key, Modifier } from '../../core/keys.ts';
import type { DragGesture, Gesture } from '../../page/protocol.ts';
import type { Input, InputDelivery } from '../capabilities.ts';
import { Drag, sendMouse } from './drag.ts';
import { REPLY_TIMEOUT_MS } from './errors.ts';
import { waitForFirstFrame } from './first-frame.ts';
import type { DevToolsFrame } from './frame.ts';
import type { Protocol, Session } from './puppeteer.ts';

const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const MODIFIER_CODES: Record<Modifier, number> = { Alt: 18, Control: 17, Meta: 91, Shift: 16 };
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const COPY_OPERATION = 1;
/** How long a call that was cancelled waits for its input to end. */
const RELEASE_MS = 500;

type MouseEvent = Protocol.Input.DispatchMouseEventRequest;
type KeyEvent = Protocol.Input.DispatchKeyEventRequest;

interface Sending {
  hasCallEnded(): boolean;
  /** Stops a gesture of many steps. A commit comes too late for that: by then the new page already takes input. */
  isLeaving(): boolean;
  hasNavigated(): boolean;
  delivery: InputDelivery;
}

const bitsOf = (held: Modifier[]) => held.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);

function clickEventsOf({ at, button, count }: Extract<Gesture, { kind: 'click' }>): MouseEvent[] {
  const presses = Array.from({ length: count }, (_, index): MouseEvent[] => [
    { type: 'mousePressed', ...at, button, buttons: BUTTON_BITS[button], clickCount: index + 1, force: OUR_PRESSURE },
    { type: 'mouseReleased', ...at, button, buttons: 0, clickCount: index + 1 },
  ]);
  return [{ type: 'mouseMoved', ...at }, ...presses.flat()];
}

/** The events that put modifier keys down in order, and those that let them go again. */
function modifierEventsOf(modifiers: Modifier[]): { down: KeyEvent[]; up: KeyEvent[] } {
  const eventOf = (type: KeyEvent['type'], modifier: Modifier, heldCount: number): KeyEvent => ({
    type,
    key: modifier,
    code: `${modifier}Left`,
    windowsVirtualKeyCode: MODIFIER_CODES[modifier],
    modifiers: bitsOf(modifiers.slice(0, heldCount)),
  });
  return {
    down: modifiers.map((modifier, index) => eventOf('rawKeyDown', modifier, index + 1)),
    up: modifiers.map((modifier, index) => eventOf('keyUp', modifier, index)).reverse(),
  };
}

/** Some pages read a mouse event's flags, and others follow the keys themselves, so both are given. */
async function sendMouseHolding(frame: DevToolsFrame, events: MouseEvent[], keys: Key[] = []): Promise<void> {
  const held = keys.at(-1)?.modifiers ?? [];
  const { down, up } = modifierEventsOf(held);
  const flagged = events.map((event) => ({ ...event, modifiers: bitsOf(held) }));
  for (const event of down) await frame.tab.session.send('Input.dispatchKeyEvent', event);
  try {
    await sendMouse(frame.worlds.session, flagged);
  } finally {
    for (const event of up) await frame.tab.session.send('Input.dispatchKeyEvent', event);
  }
}

/** The drag that each frame's button is down for. */
const drags = new WeakMap<DevToolsFrame, Drag>();

async function drag(frame: DevToolsFrame, { stage, at, path }: DragGesture, sending: Sending): Promise<void> {
  if (stage === 'press') drags.set(frame, new Drag(frame.worlds.session, at, sending.hasNavigated));
  const held = drags.get(frame);
  if (stage === 'press') await held?.press();
  if (stage === 'move') await held?.moveAlong(path, sending.isLeaving);
  if (stage === 'release') await held?.release(path.at(-1) ?? at);
}

/** The page may be too busy to take this now, and then takes it as soon as it can. */
async function cancelDrag(frame: DevToolsFrame): Promise<void> {
  const cancelling = drags.get(frame)?.cancel().catch(ignore);
  if (cancelling) await new Deadline(RELEASE_MS).race(cancelling);
}

function keyEventsOf({ key, code, keyCode, text, modifiers, command }: Key): KeyEvent[] {
  const { down, up } = modifierEventsOf(modifiers);
  const press = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf(modifiers) };
  return [
    ...down,
    { ...press, type: text ? 'keyDown' : 'rawKeyDown', text, unmodifiedText: text, commands: command ? [command] : [] },
    { ...press, type: 'keyUp' },
    ...up,
  ];
}

async function pressKeys(session: Session, keys: Key[], sending: Sending): Promise<void> {
  for (const [index, key] of keys.entries()) {
    if (sending.isLeaving() || sending.hasCallEnded()) return;
    sending.delivery.isPartial = index < keys.length - 1;
    await Promise.all(keyEventsOf(key).map((event) => session.send('Input.dispatchKeyEvent', event)));
  }
}

/** The mouse goes to the frame's own process. The keyboard goes to the tab, which knows where the focus is. */
function dispatch(frame: DevToolsFrame, gesture: Gesture, sending: Sending): Promise<unknown> {
  const { session } = frame.worlds;
  switch (gesture.kind) {
    case 'click':
      return sendMouseHolding(frame, clickEventsOf(gesture), gesture.modifiers);
    case 'move':
      return sendMouseHolding(frame, [{ type: 'mouseMoved', ...gesture.at }], gesture.modifiers);
    case 'drag':
      return drag(frame, gesture, sending);
    case 'wheel':
      return sendMouse(session, [
        { type: 'mouseMoved', ...gesture.at },
        { type: 'mouseWheel', ...gesture.at, deltaX: 0, deltaY: gesture.deltaY },
      ]);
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
    if (gesture.kind === 'drag' && gesture.stage === 'cancel') return cancelDrag(frame);
    const activity = tab.events.watch();
    tab.originGuard.noteOurInput();
    let hasEnded = false;
    const sending = {
      hasCallEnded: () => hasEnded,
      isLeaving: () => tab.events.state.pendingUrl !== undefined || activity.hasCommitted,
      hasNavigated: () => activity.hasCommitted,
      delivery,
    };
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
  return {
    send,
    rootFrameId: frame.worlds.rootFrameId,
    withFocus: (work) => tab.focus.during(work),
    waitUntilAccepted: (deadline) => waitForFirstFrame(tab, deadline),
  };
}
