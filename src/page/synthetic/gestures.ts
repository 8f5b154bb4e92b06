import type { Key } from '../../core/keys.ts';
import { elementAt } from '../dom/geometry.ts';
import { focusedElement } from '../dom/roots.ts';
import type { Gesture } from '../protocol.ts';
import { dispatchDrag } from './drag.ts';
import { insert } from './editing.ts';
import { dispatchFileDrag, giveFiles } from './files.ts';
import { fireKey, pressKey } from './keyboard.ts';
import { whileHolding } from './modifiers.ts';
import { dispatchClick, dispatchMove, dispatchWheel } from './mouse.ts';

function holding({ modifiers = [] }: { modifiers?: Key[] }, gesture: () => void): void {
  whileHolding(modifiers, (type, key) => fireKey(focusedElement(), type, key), gesture);
}

/** Performs a gesture with synthetic events. Yields wherever the page needs to run its microtasks. */
export function* dispatchSynthetic(gesture: Gesture, subject: Element): Generator<void> {
  switch (gesture.kind) {
    case 'click':
      holding(gesture, () =>
        dispatchClick(elementAt(gesture.at) ?? subject, gesture.at, gesture.button, gesture.count),
      );
      break;
    case 'move':
      holding(gesture, () => dispatchMove(elementAt(gesture.at) ?? subject, gesture.at));
      break;
    case 'drag':
      yield* dispatchDrag(gesture);
      break;
    case 'wheel': {
      const hit = elementAt(gesture.at) ?? subject;
      dispatchMove(hit, gesture.at);
      dispatchWheel(hit, gesture.at, gesture.deltaY);
      break;
    }
    case 'insert':
      insert(focusedElement(), gesture.text);
      break;
    case 'keys':
      for (const [index, key] of gesture.keys.entries()) {
        if (index > 0) yield;
        pressKey(key);
      }
      break;
    case 'fileDrag':
      dispatchFileDrag(gesture, subject);
      break;
    case 'files':
      giveFiles(subject as HTMLInputElement, gesture.files);
  }
  yield;
}
