import type { Key } from '../../core/keys.ts';

const IS_MAC = navigator.platform.startsWith('Mac');
const SHORTCUT = IS_MAC ? 'Meta' : 'Control';

const named = (key: string, keyCode: number): Key => ({ key, code: key, keyCode, modifiers: [] });

export const ENTER: Key = { ...named('Enter', 13), text: '\r' };
export const ESCAPE = named('Escape', 27);
export const DELETE = named('Backspace', 8);
export const DELETE_FORWARD = named('Delete', 46);
export const LEFT = named('ArrowLeft', 37);
export const RIGHT = named('ArrowRight', 39);
export const TO_START: Key = IS_MAC
  ? { ...named('ArrowUp', 38), modifiers: ['Meta'], command: 'moveToBeginningOfDocument' }
  : { ...named('Home', 36), modifiers: ['Control'] };
export const TO_END: Key = IS_MAC
  ? { ...named('ArrowDown', 40), modifiers: ['Meta'], command: 'moveToEndOfDocument' }
  : { ...named('End', 35), modifiers: ['Control'] };
export const SELECT_ALL: Key = { key: 'a', code: 'KeyA', keyCode: 65, modifiers: [SHORTCUT], command: 'selectAll' };
export const UNDO: Key = { key: 'z', code: 'KeyZ', keyCode: 90, modifiers: [SHORTCUT], command: 'undo' };

export const withShift = (key: Key): Key => ({ ...key, modifiers: [...key.modifiers, 'Shift'] });
