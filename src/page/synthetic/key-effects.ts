import type { Key } from '../../core/keys.ts';
import { defaultButtonOf, submitsOnEnter } from '../dom/forms.ts';
import { documentOf, is, matches, rootOf, selectAll } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { paneAround, scrollPane } from '../dom/scrolling.ts';
import { edit, fireInputAndChange, fireSelectionChange, isEditable, moveCaretToEnd, selectContent } from './editing.ts';
import { focus, nextTabStop } from './focus.ts';

type Effect = (element: Element, key: Key) => void;

const BUTTONS = 'button, summary, input:is([type=button], [type=submit], [type=reset], [type=image])';
const LINE_PX = 40;

const has = (key: Key, modifier: Key['modifiers'][number]) => key.modifiers.includes(modifier);

/** Applies an arrow key to a select, radio, range or number input. Returns false for any other element. */
function step(element: Element, by: number, isVertical: boolean): boolean {
  if (is(element, 'select')) {
    const options = [...element.options].filter((option) => !option.disabled);
    const next = options[options.findIndex((option) => option.selected) + by];
    if (next) element.selectedIndex = next.index;
    if (next) fireInputAndChange(element);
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

function move(by: 1 | -1, unit: 'character' | 'line' | 'lineboundary' | 'page'): Effect {
  return (element, key) => {
    if ((unit === 'character' || unit === 'line') && step(element, by, unit === 'line')) return;
    if (isEditable(element) && unit !== 'page') {
      const wider = unit === 'character' ? 'word' : 'documentboundary';
      const granularity = has(key, 'Control') || has(key, 'Alt') ? wider : unit;
      const selection = documentOf(element).getSelection();
      selection?.modify(has(key, 'Shift') ? 'extend' : 'move', by > 0 ? 'forward' : 'backward', granularity);
      fireSelectionChange(element);
      return;
    }
    const pane = paneAround(element);
    const distances = { character: 0, line: LINE_PX, page: pane.clientHeight * 0.875, lineboundary: pane.scrollHeight };
    scrollPane(pane, pane.scrollTop + by * distances[unit]);
  };
}

function moveFocus(element: Element, key: Key): void {
  const next = nextTabStop(element, has(key, 'Shift'));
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
  ['Backspace', (element) => edit(element, 'deleteContentBackward')],
  ['Delete', (element) => edit(element, 'deleteContentForward')],
  ['ArrowLeft', move(-1, 'character')],
  ['ArrowRight', move(1, 'character')],
  ['ArrowUp', move(-1, 'line')],
  ['ArrowDown', move(1, 'line')],
  ['Home', move(-1, 'lineboundary')],
  ['End', move(1, 'lineboundary')],
  ['PageUp', move(-1, 'page')],
  ['PageDown', move(1, 'page')],
]);

const SHORTCUTS: Record<string, Effect> = {
  selectAll: selectContent,
  moveToEndOfDocument: moveCaretToEnd,
  undo: (element) => edit(element, 'historyUndo'),
  redo: (element) => edit(element, 'historyRedo'),
};

export function afterKeyDown(element: Element, key: Key): void {
  const effect = key.command ? SHORTCUTS[key.command] : ON_KEY_DOWN.get(key.key);
  effect?.(element, key);
}

function enter(element: Element, key: Key): void {
  if (matches(element, `${BUTTONS}, a[href]`)) {
    (element as HTMLElement).click();
  } else if (is(element, 'input')) {
    const button = element.form && defaultButtonOf(element.form);
    if (button) button.click();
    else if (submitsOnEnter(element)) HTMLFormElement.prototype.requestSubmit.call(element.form);
  } else {
    edit(element, is(element, 'textarea') || has(key, 'Shift') ? 'insertLineBreak' : 'insertParagraph');
  }
}

export function afterKeyPress(element: Element, key: Key): void {
  if (key.key === 'Enter') enter(element, key);
  else if (isEditable(element)) edit(element, 'insertText', key.text);
  else if (key.key === ' ' && !matches(element, `${BUTTONS}, input, select`)) move(1, 'page')(element, key);
}

export function afterKeyUp(element: Element, key: Key): void {
  const isPressable = matches(element, `${BUTTONS}, input:is([type=checkbox], [type=radio])`);
  if (key.key === ' ' && isPressable) (element as HTMLElement).click();
}
