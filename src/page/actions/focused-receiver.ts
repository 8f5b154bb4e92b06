import { ToolError } from '../../core/errors.ts';
import { fieldKindOf, isReadOnly } from '../dom/fields.ts';
import { matches } from '../dom/nodes.ts';
import { crossOriginFrames, focusedElement, isFrame } from '../dom/roots.ts';
import { needsDevTools, notActionable, wrongKind } from '../errors.ts';
import { extras } from '../result-extras.ts';
import type { Action } from './action.ts';
import type { FieldEntry } from './text-input.ts';

/** The element that keys would reach. Where that is in another document, the host is told to look in the frames. */
export function focusedReceiver({ options }: Action, { entry }: FieldEntry): Element {
  const focused = focusedElement();
  if (isFrame(focused) && !options.isNative) throw needsDevTools('The focus is in a cross-origin frame.');
  if (isFrame(focused) || (window !== top && !document.hasFocus())) {
    extras.unsearchedFrames = crossOriginFrames().length;
    throw new ToolError('no_match', 'The focus is in a frame that cannot be entered. Give a selector.');
  }
  if (isReadOnly(focused)) throw notActionable(focused, 'read_only');
  // A space would press a button, and a secret would go to whatever listens.
  if (!fieldKindOf(focused) && (entry.secrets || matches(focused, 'button, a[href], summary, [role=button]'))) {
    throw wrongKind(focused, 'not a field, and it has the focus. Give a selector, or click a field first');
  }
  return focused;
}
