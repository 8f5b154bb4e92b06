import { IS_WEBKIT } from '../dom/engine.ts';
import { isTextField, rawValueOf } from '../dom/fields.ts';
import { documentOf, is, isAttached, isHtml, viewOf } from '../dom/nodes.ts';
import { hasEditContext } from '../dom/roles.ts';
import { focusedElement } from '../dom/roots.ts';
import { editInContext } from './edit-context.ts';
import { hasManyLines, writeLines } from './many-lines.ts';

export function isEditable(element: Element): boolean {
  if (is(element, 'textarea') || isTextField(element)) return !element.readOnly && !element.disabled;
  return (isHtml(element) && element.isContentEditable === true) || hasEditContext(element);
}

export function fireBubbling(element: Element, type: 'input' | 'change'): void {
  element.dispatchEvent(new (viewOf(element).Event)(type, { bubbles: true, composed: type === 'input' }));
}

export function fireInputAndChange(element: Element): void {
  fireBubbling(element, 'input');
  fireBubbling(element, 'change');
}

/** It bypasses any setter that a framework has put on the element, which shows where there is no isolated world. */
export function setValue(element: Element, value: string): void {
  if (is(element, 'input') || is(element, 'textarea'))
    Reflect.set(Object.getPrototypeOf(element), 'value', value, element);
  else element.textContent = value;
  fireBubbling(element, 'input');
}

let repeatedChange: AbortController | undefined;

/**
 * Fires the `change` that leaving the field would, and keeps the browser from firing it a second time. That comes after
 * the action, whenever the field is left, so the listener lasts until anyone edits the page again.
 */
export function commitChange(element: Element): void {
  const value = rawValueOf(element);
  const view = viewOf(element);
  repeatedChange?.abort();
  const watch = new AbortController();
  repeatedChange = watch;
  const dropRepeat = (event: Event) => {
    if (event.isTrusted && event.target === element && rawValueOf(element) === value) event.stopImmediatePropagation();
  };
  const options = { capture: true, signal: watch.signal };
  view.addEventListener('change', dropRepeat, options);
  view.addEventListener('input', (event) => event.isTrusted && watch.abort(), options);
  fireBubbling(element, 'change');
}

const COMMANDS = {
  insertText: 'insertText',
  insertParagraph: 'insertParagraph',
  insertLineBreak: 'insertLineBreak',
  deleteContentBackward: 'delete',
  deleteContentForward: 'forwardDelete',
  deleteWordBackward: 'delete',
  deleteWordForward: 'forwardDelete',
  deleteSoftLineBackward: 'delete',
  historyUndo: 'undo',
  historyRedo: 'redo',
};

/** `execCommand` deletes one character or the selection, so these first select what they delete. */
const DELETED_RANGES: Partial<Record<keyof typeof COMMANDS, [direction: string, granularity: string]>> = {
  deleteWordBackward: ['backward', 'word'],
  deleteWordForward: ['forward', 'word'],
  deleteSoftLineBackward: ['backward', 'lineboundary'],
};

function fireInputEvent(element: Element, type: 'beforeinput' | 'input', inputType: string, data?: string): boolean {
  const init = { inputType, data, bubbles: true, cancelable: type === 'beforeinput', composed: true };
  return element.dispatchEvent(new (viewOf(element).InputEvent)(type, init));
}

/** Edits at the caret as the keyboard would. Chromium's `execCommand` fires no `beforeinput`, which editors need. */
export function edit(element: Element, inputType: keyof typeof COMMANDS, data?: string): void {
  if (!isEditable(element)) return;
  if (!IS_WEBKIT && !fireInputEvent(element, 'beforeinput', inputType, data)) return;
  // The command would edit whatever the page has focused in answer to the event.
  if (focusedElement() !== element) return;
  if (hasEditContext(element)) {
    editInContext(element, inputType, data);
    return;
  }
  const selection = documentOf(element).getSelection();
  const range = DELETED_RANGES[inputType];
  if (range && selection?.type === 'Caret') selection.modify('extend', ...range);
  documentOf(element).execCommand(COMMANDS[inputType], false, data);
}

/** Replaces a field's content, which is selected. Only a paste is sure to respect an editor's own selection. */
export function insert(element: Element, text: string): void {
  if (!isTextField(element)) {
    const { ClipboardEvent, DataTransfer } = viewOf(element);
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
    // An editor that was rebuilt meanwhile has lost its selection.
    if (!element.dispatchEvent(paste) || !isAttached(element)) return;
  }
  const receiver = focusedElement();
  if (!hasManyLines(text) || hasEditContext(receiver)) {
    edit(receiver, 'insertText', text);
  } else if (isEditable(receiver) && fireInputEvent(receiver, 'beforeinput', 'insertText', text)) {
    writeLines(receiver, text);
    fireInputEvent(receiver, 'input', 'insertText', text);
  }
}

/** Editors learn of the caret from this event, which the browser would send only later. */
export function fireSelectionChange(element: Element): void {
  documentOf(element).dispatchEvent(new Event('selectionchange'));
}

export function selectContent(element: Element): void {
  if (is(element, 'textarea') || isTextField(element)) element.select();
  else if (isEditable(element)) documentOf(element).getSelection()?.selectAllChildren(element);
  else documentOf(element).execCommand('selectAll');
  fireSelectionChange(element);
}

export function moveCaretToEnd(element: Element): void {
  documentOf(element).getSelection()?.modify('move', 'forward', 'documentboundary');
  fireSelectionChange(element);
}
