import type { Gesture, Point } from '../page/protocol.ts';
import type { Frame } from './frame.ts';

/** How far a frame's viewport lies from the one that input is given in. Each parent checks that it is not covered. */
async function offsetOf(frame: Frame, at: Point): Promise<Point> {
  let point = at;
  let inRootFrame = at;
  for (let inner = frame; inner.owner; inner = inner.owner.parent) {
    const { parent, index } = inner.owner;
    point = await parent.call('pointInFrame', { frameIndex: index, point });
    if (parent.link.input?.rootFrameId === frame.link.input?.rootFrameId) inRootFrame = point;
  }
  return { x: inRootFrame.x - at.x, y: inRootFrame.y - at.y };
}

/** A frame gives a gesture's points in its own viewport. This gives them as `Input.send` takes them. */
export async function toInputCoordinates(frame: Frame, gesture: Gesture): Promise<Gesture> {
  if (!('at' in gesture) || !frame.owner) return gesture;
  const offset = await offsetOf(frame, gesture.at);
  const shift = ({ x, y }: Point) => ({ x: x + offset.x, y: y + offset.y });
  const at = shift(gesture.at);
  return gesture.kind === 'drag' ? { ...gesture, at, path: gesture.path.map(shift) } : { ...gesture, at };
}
