import { interceptor } from '../interception/interceptor-link.ts';
import type { Gesture, Point, UploadedFile } from '../protocol.ts';
import type { Action, Steps } from './action.ts';
import type { Activity } from './activity.ts';

type Phase = Extract<Gesture, { kind: 'fileDrag' }>['phase'];

/** Drags files to a point, and drops them if the page offers to take them there. Gives whether it did. */
export function* dropFiles(
  action: Action,
  activity: Activity,
  { element, at }: { element: Element; at: Point },
  files: UploadedFile[],
  resultOnceDropped: object,
): Steps<boolean> {
  const heard: { dragover?: DragEvent; drop?: DragEvent } = {};
  let isRefused = false;
  activity.on('dragover', (event) => {
    heard.dragover = event;
  });
  // A page that only keeps the browser from opening a dropped file may say so in this way.
  const noteEffect = ({ isTrusted, dataTransfer }: DragEvent) => {
    isRefused = isTrusted && dataTransfer?.dropEffect === 'none';
  };
  activity.on('dragover', noteEffect, false);
  activity.on('drop', (event) => {
    heard.drop = event;
  });
  const drag = (phase: Phase) => action.perform({ kind: 'fileDrag', phase, at, files }, element);

  yield* drag('dragEnter');
  // Many pages now show an overlay, and that takes the drop.
  yield* action.settle();
  yield* drag('dragOver');
  yield* drag('dragOver');
  if (!heard.dragover?.defaultPrevented || isRefused) {
    yield* drag('dragCancel');
    return false;
  }

  // The browser would open a file that the page does not take, in the page's place.
  let isLeftToBrowser = false;
  const keepFromBrowser = (event: DragEvent) => {
    isLeftToBrowser = !event.defaultPrevented;
    event.preventDefault();
  };
  activity.on('drop', keepFromBrowser, false);
  const mutationsBefore = activity.mutationCount;
  action.partialResult = resultOnceDropped;
  if (!action.options.isNative) interceptor.cover(activity.views, ['droppedFiles']);
  yield* drag('drop');
  yield* action.settle();
  if (!heard.drop || (isLeftToBrowser && activity.mutationCount === mutationsBefore)) return false;
  if (activity.mutationCount === mutationsBefore) {
    action.markUnverified('The files were dropped, but the page has not shown that it took them.');
  }
  return true;
}
