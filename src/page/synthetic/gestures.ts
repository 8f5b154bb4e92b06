import { elementAt } from '../dom/geometry.ts';
import { viewOf } from '../dom/nodes.ts';
import { focusedElement } from '../dom/roots.ts';
import type { Gesture, UploadedFile } from '../protocol.ts';
import { fireInputAndChange, insert } from './editing.ts';
import { pressKey } from './keyboard.ts';
import { dispatchClick, dispatchDrag, dispatchMove } from './mouse.ts';

function giveFiles(input: HTMLInputElement, files: UploadedFile[]): void {
  const { DataTransfer, File } = viewOf(input);
  const transfer = new DataTransfer();
  for (const { name, type, base64 = '' } of files) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    transfer.items.add(new File([bytes], name, { type }));
  }
  input.files = transfer.files;
  fireInputAndChange(input);
}

/** Performs a gesture with synthetic events. Yields wherever the page needs to run its microtasks. */
export function* dispatchSynthetic(gesture: Gesture, subject: Element): Generator<void> {
  switch (gesture.kind) {
    case 'click':
      dispatchClick(elementAt(gesture.at) ?? subject, gesture.at, gesture.button, gesture.count);
      break;
    case 'move':
      dispatchMove(elementAt(gesture.at) ?? subject, gesture.at);
      break;
    case 'drag':
      yield* dispatchDrag(gesture.at, gesture.path);
      break;
    case 'insert':
      insert(focusedElement(), gesture.text);
      break;
    case 'keys':
      for (const [index, key] of gesture.keys.entries()) {
        if (index > 0) yield;
        pressKey(key);
      }
      break;
    case 'files':
      giveFiles(subject as HTMLInputElement, gesture.files);
  }
  yield;
}
