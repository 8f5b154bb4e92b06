import type { Key } from '../../core/keys.ts';
import { IS_WEBKIT } from '../dom/engine.ts';
import { defaultButtonOf, submitsOnEnter } from '../dom/forms.ts';
import { documentOf, findUp, fire, is, matches, rootOf, selectAll, viewOf } from '../dom/nodes.ts';
import { focusedElement, selectEverywhere } from '../dom/roots.ts';
import { isPane, mainPane, scrollPane } from '../dom/scrolling.ts';
import { edit, fireInputAndChange, fireSelectionChange, isEditable, selectContent } from './editing.ts';
import { focus, nextTabStop } from './focus.ts';
import { modifierInit } from './modifiers.ts';

/** What the browser does by default for a key. A synthetic event has no such effect, so we supply it. */
type Effect = (element: Element, key: Key) => void;

const BUTTONS = 'button, summary, input:is([type=button], [type=submit], [type=reset], [type=image])';
const LINE_PX = 40;

const hasModifier = (key: Key, modifier: Key['modifiers'][number]) => key.modifiers.includes(modifier);

/** Applies an arrow key to a select, radio, range or number input. Returns false for any other element. */
function stepControl(element: Element, by: number, isVertical: boolean): boolean {
  if (is(element, 'select')) {
    const options = [...element.options].filter((option) => !option.disabled);
    const next = options[options.findIndex((option) => option.selected) + by];
    if (next) {
      element.selectedIndex = next.index;
      fireInputAndChange(element);
    }
    return true;
  }
  if (!is(element, 'input')) return false;
  if (element.type === 'radio') {
    const group = selectAll<HTMLInputElement>(rootOf(element), 'input[type=radio]:enabled').filter(
      (radio) => radio.name === element.name && radio.form === element.form,
    );
    const next = group.at((group.indexOf(element) + by) % group.length);
    focus(next);
    next?.click();
    return true;
  }
  const isStepped = element.type === 'range' || (element.type === 'number' && isVertical);
  if (!isStepped || element.readOnly || element.step === 'any') return false;
  element.stepUp(isVertical ? -by : by);
  fireInputAndChange(element);
  return true;
}

type Unit = 'character' | 'line' | 'lineboundary' | 'documentboundary' | 'page';

const isByWord = (key: Key) => hasModifier(key, 'Control') || hasModifier(key, 'Alt');

function moveCaret(element: Element, key: Key, direction: string, granularity: string): void {
  const selection = documentOf(element).getSelection();
  selection?.modify(hasModifier(key, 'Shift') ? 'extend' : 'move', direction, granularity);
  fireSelectionChange(element);
}

function move(by: 1 | -1, unit: Unit): Effect {
  return (element, key) => {
    if ((unit === 'character' || unit === 'line') && stepControl(element, by, unit === 'line')) return;
    if (isEditable(element) && unit !== 'page') {
      const wider = unit === 'character' ? 'word' : 'documentboundary';
      moveCaret(element, key, by > 0 ? 'forward' : 'backward', isByWord(key) ? wider : unit);
      return;
    }
    const pane = findUp(element, isPane) ?? mainPane();
    const distances: Partial<Record<Unit, number>> = { character: 0, line: LINE_PX, page: pane.clientHeight * 0.875 };
    scrollPane(pane, { top: pane.scrollTop + by * (distances[unit] ?? pane.scrollHeight) });
  };
}

function moveToEndOfLine(side: 'left' | 'right'): Effect {
  return (element, key) => {
    if (isEditable(element)) moveCaret(element, key, side, 'lineboundary');
  };
}

function moveFocus(element: Element, key: Key): void {
  const next = nextTabStop(element, hasModifier(key, 'Shift'));
  focus(next);
  if (next && is(next, 'input') && isEditable(next)) next.select();
}

function closeTopLayer(): void {
  const top = selectEverywhere<HTMLElement>('[popover]:not([popover=manual]):popover-open, dialog:modal').at(-1);
  if (!top) return;
  if (!is(top, 'dialog')) top.hidePopover();
  else if (top.dispatchEvent(new Event('cancel', { cancelable: true }))) top.close();
}

const ON_KEY_DOWN = new Map<string, Effect>([
  ['Tab', moveFocus],
  ['Escape', closeTopLayer],
  ['Backspace', (element, key) => edit(element, isByWord(key) ? 'deleteWordBackward' : 'deleteContentBackward')],
  ['Delete', (element, key) => edit(element, isByWord(key) ? 'deleteWordForward' : 'deleteContentForward')],
  ['ArrowLeft', move(-1, 'character')],
  ['ArrowRight', move(1, 'character')],
  ['ArrowUp', move(-1, 'line')],
  ['ArrowDown', move(1, 'line')],
  ['Home', move(-1, 'lineboundary')],
  ['End', move(1, 'lineboundary')],
  ['PageUp', move(-1, 'page')],
  ['PageDown', move(1, 'page')],
]);

/** By editing command. One that extends the selection is listed under its plain name, as its key has Shift. */
const SHORTCUTS: Record<string, Effect> = {
  selectAll: selectContent,
  moveToLeftEndOfLine: moveToEndOfLine('left'),
  moveToRightEndOfLine: moveToEndOfLine('right'),
  moveToBeginningOfDocument: move(-1, 'documentboundary'),
  moveToEndOfDocument: move(1, 'documentboundary'),
  deleteToBeginningOfLine: (element) => edit(element, 'deleteSoftLineBackward'),
  undo: (element) => edit(element, 'historyUndo'),
  redo: (element) => edit(element, 'historyRedo'),
};

function enter(element: Element, key: Key): void {
  // WebKit has done this already, in answer to the `keypress`.
  if (IS_WEBKIT && matches(element, `${BUTTONS}, input`)) return;
  if (matches(element, `${BUTTONS}, a[href]`)) {
    (element as HTMLElement).click();
  } else if (is(element, 'input')) {
    const button = element.form && defaultButtonOf(element.form);
    if (button) button.click();
    else if (submitsOnEnter(element)) HTMLFormElement.prototype.requestSubmit.call(element.form);
  } else {
    edit(element, is(element, 'textarea') || hasModifier(key, 'Shift') ? 'insertLineBreak' : 'insertParagraph');
  }
}

function afterKeyPress(element: Element, key: Key): void {
  if (key.key === 'Enter') enter(element, key);
  else if (isEditable(element)) edit(element, 'insertText', key.text);
  else if (key.key === ' ' && !matches(element, `${BUTTONS}, input, select`)) move(1, 'page')(element, key);
}

function afterKeyUp(element: Element, key: Key): void {
  const isPressable = matches(element, `${BUTTONS}, input:is([type=checkbox], [type=radio])`);
  if (key.key === ' ' && isPressable) (element as HTMLElement).click();
}

/** Returns false if the page cancelled the event. Legacy codes reach the page's world only through the constructor. */
export function fireKey(element: Element, type: string, { key, code, keyCode, text, modifiers }: Key): boolean {
  const charCode = type === 'keypress' ? (text?.codePointAt(0) ?? keyCode) : 0;
  const event = new (viewOf(element).KeyboardEvent)(type, {
    key,
    code,
    charCode,
    keyCode: charCode || keyCode,
    which: charCode || keyCode,
    ...modifierInit(modifiers),
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  return fire(element, event);
}

/** One press on whatever has the focus, with the key's default effect unless the page cancels it. */
export function pressKey(key: Key): void {
  const isAllowed = fireKey(focusedElement(), 'keydown', key);
  if (isAllowed) {
    const effect = key.command ? SHORTCUTS[key.command.replace('AndModifySelection', '')] : ON_KEY_DOWN.get(key.key);
    effect?.(focusedElement(), key);
    if (key.text && fireKey(focusedElement(), 'keypress', key)) afterKeyPress(focusedElement(), key);
  }
  if (fireKey(focusedElement(), 'keyup', key) && isAllowed) afterKeyUp(focusedElement(), key);
}
