import { viewOf } from '../dom/nodes.ts';

/** TypeScript's own types for the DOM lack these. */
interface EditContext extends EventTarget {
  text: string;
  selectionStart: number;
  selectionEnd: number;
  updateText(start: number, end: number, text: string): void;
  updateSelection(start: number, end: number): void;
}
type TextUpdateEventClass = new (type: string, init: object) => Event;

/** Does what the browser does for an element with an `EditContext`: it changes that text, and tells the page. */
export function editInContext(element: Element, inputType: string, text = ''): void {
  const { editContext: context } = element as Element & { editContext: EditContext };
  let start = Math.min(context.selectionStart, context.selectionEnd);
  let end = Math.max(context.selectionStart, context.selectionEnd);
  if (inputType === 'deleteContentBackward') {
    if (start === end) start -= /.?$/su.exec(context.text.slice(0, start).slice(-2))?.[0].length ?? 0;
  } else if (inputType === 'deleteContentForward') {
    if (start === end) end += /^.?/su.exec(context.text.slice(end))?.[0].length ?? 0;
  } else if (inputType !== 'insertText') {
    return;
  }
  const caret = start + text.length;
  context.updateText(start, end, text);
  context.updateSelection(caret, caret);
  const TextUpdateEvent: TextUpdateEventClass = Reflect.get(viewOf(element), 'TextUpdateEvent');
  const update = { text, updateRangeStart: start, updateRangeEnd: end, selectionStart: caret, selectionEnd: caret };
  context.dispatchEvent(new TextUpdateEvent('textupdate', update));
}
