import type { Key, Modifier } from '../../core/keys.ts';
import type { Gesture, Point } from '../../page/protocol.ts';
import { ignore, type Protocol, type Session } from './protocol.ts';

const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const MODIFIER_CODES: Record<Modifier, number> = { Alt: 18, Control: 17, Meta: 91, Shift: 16 };
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

type MouseEvent = Protocol.Input.DispatchMouseEventRequest;
type KeyEvent = Protocol.Input.DispatchKeyEventRequest;

/** Lets a gesture of many steps end with its call, and tells how far it came. */
export interface Sending {
  isWanted(): boolean;
  hasStepsLeft: boolean;
}

/** Sent together: awaited one by one, each would wait for a frame. */
async function sendMouse(session: Session, events: MouseEvent[]): Promise<void> {
  await Promise.all(events.map((event) => session.send('Input.dispatchMouseEvent', event)));
}

function click(session: Session, { at, button, count }: Extract<Gesture, { kind: 'click' }>): Promise<void> {
  const presses = Array.from({ length: count }, (_, index): MouseEvent[] => [
    { type: 'mousePressed', ...at, button, buttons: BUTTON_BITS[button], clickCount: index + 1, force: 0.5 },
    { type: 'mouseReleased', ...at, button, buttons: 0, clickCount: index + 1 },
  ]);
  return sendMouse(session, [{ type: 'mouseMoved', ...at }, ...presses.flat()]);
}

/** Once HTML drag and drop starts the system takes the mouse over, so from then on its events are sent instead. */
async function drag(session: Session, at: Point, path: Point[], sending: Sending): Promise<void> {
  let data: Protocol.Input.DragData | undefined;
  const intercept = (event: Protocol.Input.DragInterceptedEvent) => {
    data = event.data;
  };
  session.on('Input.dragIntercepted', intercept);
  await session.send('Input.setInterceptDrags', { enabled: true });
  try {
    const held = { button: 'left', buttons: 1, force: 0.5 } as const;
    await sendMouse(session, [
      { type: 'mouseMoved', ...at },
      { type: 'mousePressed', ...at, ...held, clickCount: 1 },
    ]);
    let hasEntered = false;
    const dragTo = async (point: Point, dragged: Protocol.Input.DragData) => {
      if (!hasEntered) await session.send('Input.dispatchDragEvent', { type: 'dragEnter', ...point, data: dragged });
      hasEntered = true;
      await session.send('Input.dispatchDragEvent', { type: 'dragOver', ...point, data: dragged });
    };
    sending.hasStepsLeft = true;
    for (const point of path) {
      if (!sending.isWanted()) return;
      await (data ? dragTo(point, data) : sendMouse(session, [{ type: 'mouseMoved', ...point, ...held }]));
    }
    if (!sending.isWanted()) return;
    sending.hasStepsLeft = false;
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
    if (!sending.isWanted()) return;
    sending.hasStepsLeft = index < keys.length - 1;
    await Promise.all(keyEventsOf(key).map((event) => session.send('Input.dispatchKeyEvent', event)));
  }
}

/** Sends a gesture as real input. Its points are in the viewport of the session's own root frame. */
export async function sendInput(
  session: Session,
  gesture: Exclude<Gesture, { kind: 'files' }>,
  sending: Sending,
): Promise<void> {
  switch (gesture.kind) {
    case 'click':
      return click(session, gesture);
    case 'move':
      return sendMouse(session, [{ type: 'mouseMoved', ...gesture.at }]);
    case 'drag':
      return drag(session, gesture.at, gesture.path, sending);
    case 'keys':
      return pressKeys(session, gesture.keys, sending);
    case 'insert':
      await session.send('Input.insertText', { text: gesture.text });
  }
}
