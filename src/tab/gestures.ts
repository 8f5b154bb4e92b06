import type { DevToolsFrame } from '../drivers/devtools/frame.ts';
import { type Sending, sendInput } from '../drivers/devtools/input.ts';
import { REPLY_TIMEOUT_MS } from '../drivers/devtools/protocol.ts';
import type { Gesture, Point } from '../page/protocol.ts';
import type { Frame } from './frame.ts';

const MS_A_STEP = 40;

/** Where a point of a frame lies for the process that takes its input. Each frame above checks that it is not covered. */
async function offsetOf(frame: Frame, at: Point): Promise<Point> {
  let point = at;
  let forInput = at;
  for (let inner = frame; inner.place; inner = inner.place.parent) {
    const { parent, index } = inner.place;
    point = await parent.call('pointInFrame', { frameIndex: index, point });
    if (parent.devtools?.worlds === frame.devtools?.worlds) forInput = point;
  }
  return { x: forInput.x - at.x, y: forInput.y - at.y };
}

async function placed(frame: Frame, gesture: Gesture): Promise<Gesture> {
  if (!('at' in gesture) || !frame.place) return gesture;
  const offset = await offsetOf(frame, gesture.at);
  const shift = ({ x, y }: Point) => ({ x: x + offset.x, y: y + offset.y });
  const at = shift(gesture.at);
  return gesture.kind === 'drag' ? { ...gesture, at, path: gesture.path.map(shift) } : { ...gesture, at };
}

function patienceFor(gesture: Gesture): number {
  if (gesture.kind === 'keys') return REPLY_TIMEOUT_MS + gesture.keys.length * MS_A_STEP;
  if (gesture.kind === 'drag') return REPLY_TIMEOUT_MS + gesture.path.length * MS_A_STEP;
  return REPLY_TIMEOUT_MS + (gesture.kind === 'insert' ? gesture.text.length / 25 : 0);
}

/** Makes ready to send a gesture that the page asked for. Until `send` is called, nothing is sent. */
export async function prepareGesture(frame: Frame, devtools: DevToolsFrame, asked: Gesture) {
  const gesture = await placed(frame, asked);
  const { tab } = devtools;
  const { session } = devtools.worlds;
  const { commits } = tab.state;
  let isOver = false;
  const sending: Sending = { isWanted: () => !isOver && tab.state.commits === commits, hasStepsLeft: false };
  const dispatch = async () => {
    if (gesture.kind !== 'files') return sendInput('at' in gesture ? session : tab.session, gesture, sending);
    const files = gesture.files.map((file) => file.path);
    const give = (objectId: string) => session.send('DOM.setFileInputFiles', { objectId, files });
    await devtools.withElement(await frame.expressionFor('uploadInput()'), give);
  };
  const send = async () => {
    try {
      await tab.ask(dispatch, frame.tab.deadline, { changesPage: true, replyTimeoutMs: patienceFor(gesture) });
    } finally {
      isOver = true;
    }
  };
  const blockingError = tab.blockingError();
  if (blockingError) throw blockingError;
  return { send, sending };
}
