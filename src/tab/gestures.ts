import type { Gesture, Point } from '../page/protocol.ts';
import type { Frame } from './frame.ts';

/** Converts points to the viewport that input is given in. With `mustReach`, no parent may cover the first. */
async function inInputViewport(frame: Frame, own: Point[], mustReach: boolean): Promise<Point[]> {
  let points = own;
  let inRootFrame = own;
  for (let inner = frame; inner.owner; inner = inner.owner.parent) {
    const { parent, index } = inner.owner;
    points = await parent.call('pointsInFrame', { frameIndex: index, points, mustReach });
    if (parent.link.input?.rootFrameId === frame.link.input?.rootFrameId) inRootFrame = points;
  }
  return inRootFrame;
}

/** A frame gives a gesture's points in its own viewport. This gives them as `Input.send` takes them. */
export async function toInputCoordinates(frame: Frame, gesture: Gesture): Promise<Gesture> {
  if (!('at' in gesture) || !frame.owner) return gesture;
  const isDrag = gesture.kind === 'drag';
  const own = isDrag ? [gesture.at, ...gesture.path] : [gesture.at];
  const [at = gesture.at, ...path] = await inInputViewport(frame, own, !isDrag || gesture.stage === 'press');
  return isDrag ? { ...gesture, at, path } : { ...gesture, at };
}
