import { ToolError } from '../core/errors.ts';
import { type Key, MODIFIERS, type Modifier } from '../core/keys.ts';
import { type KeyDefinition, US_KEYBOARD } from '../drivers/devtools/puppeteer.ts';

const IS_MAC = process.platform === 'darwin';
const LAYOUT = new Map<string, KeyDefinition>(Object.entries(US_KEYBOARD));

const ALIASES = new Map([
  ['ctrl', 'Control'],
  ['cmd', 'Meta'],
  ['command', 'Meta'],
  ['option', 'Alt'],
  ['esc', 'Escape'],
  ['return', 'Enter'],
  ['del', 'Delete'],
  ['up', 'ArrowUp'],
  ['down', 'ArrowDown'],
  ['left', 'ArrowLeft'],
  ['right', 'ArrowRight'],
]);

/** Chromium binds these on every platform. */
const EDITING_COMMANDS = {
  'ControlOrMeta+A': 'selectAll',
  'ControlOrMeta+C': 'copy',
  'ControlOrMeta+X': 'cut',
  'ControlOrMeta+V': 'paste',
  'ControlOrMeta+Shift+V': 'pasteAndMatchStyle',
  'ControlOrMeta+Z': 'undo',
  'ControlOrMeta+Shift+Z': 'redo',
  'Control+Insert': 'copy',
  'Shift+Delete': 'cut',
  'Shift+Insert': 'paste',
};

/** macOS binds these outside the page's process, so a key that DevTools sends has to name its command. */
const MAC_EDITING_COMMANDS = {
  'Meta+ArrowLeft': 'moveToLeftEndOfLine',
  'Meta+ArrowRight': 'moveToRightEndOfLine',
  'Meta+ArrowUp': 'moveToBeginningOfDocument',
  'Meta+ArrowDown': 'moveToEndOfDocument',
  'Meta+Shift+ArrowLeft': 'moveToLeftEndOfLineAndModifySelection',
  'Meta+Shift+ArrowRight': 'moveToRightEndOfLineAndModifySelection',
  'Meta+Shift+ArrowUp': 'moveToBeginningOfDocumentAndModifySelection',
  'Meta+Shift+ArrowDown': 'moveToEndOfDocumentAndModifySelection',
  'Meta+Backspace': 'deleteToBeginningOfLine',
  'Meta+Shift+Backspace': 'deleteToBeginningOfLine',
};

function isOneCharacter(text: string): boolean {
  return [...text].length === 1;
}

function canonicalName(name: string, isMac: boolean): string | undefined {
  if (isOneCharacter(name)) return name;
  const lower = name.toLowerCase();
  if (lower === 'controlormeta') return isMac ? 'Meta' : 'Control';
  return ALIASES.get(lower) ?? [...LAYOUT.keys()].find((known) => known.toLowerCase() === lower);
}

/** The press for a key's canonical name, or for any one character. */
function keyNamed(name: string, modifiers: Modifier[] = []): Key {
  const definition = LAYOUT.get(name) ?? { key: name };
  const isShortcut = modifiers.some((modifier) => modifier !== 'Shift');
  const hasShift = modifiers.includes('Shift');
  let key = definition.key ?? name;
  if (hasShift) key = LAYOUT.get(definition.code ?? '')?.shiftKey ?? key;
  // `Control+A` means the A key, not a capital letter.
  else if (isShortcut && isOneCharacter(key)) key = key.toLowerCase();
  const text = isOneCharacter(key) ? key : definition.text;
  return {
    key,
    code: definition.code ?? '',
    keyCode: definition.keyCode ?? 0,
    text: isShortcut ? undefined : text,
    modifiers,
  };
}

function readChord(chord: string, isMac: boolean): Key {
  const parts = chord.split(/\+(?!$)/).map((part) => canonicalName(part.trim() || part, isMac));
  const name = parts.pop();
  const modifiers = MODIFIERS.filter((modifier) => parts.includes(modifier));
  if (name === undefined || modifiers.length !== parts.length) {
    throw new ToolError(
      'invalid_arguments',
      `"${chord}" is not a key. Give one character or a name such as Enter, Tab, Escape, Backspace, Space or ArrowDown, ` +
        'after any of Control+, Shift+, Alt+, Meta+ and ControlOrMeta+. To enter text, call type.',
    );
  }
  return keyNamed(name, modifiers);
}

/** Browsers bind a command to a key code, so `Shift+Numpad0` pastes as `Shift+Insert` does. */
function commandOf({ keyCode, modifiers }: Key, isMac: boolean): string | undefined {
  const bindings = Object.entries({ ...EDITING_COMMANDS, ...(isMac ? MAC_EDITING_COMMANDS : {}) });
  const binding = bindings.find(([chord]) => {
    const bound = readChord(chord, isMac);
    return bound.keyCode === keyCode && bound.modifiers.join() === modifiers.join();
  });
  return binding?.[1];
}

/** Reads `Enter`, `a`, `Control+Shift+A` or `ControlOrMeta++`. */
export function parseChord(chord: string, isMac = IS_MAC): Key {
  const key = readChord(chord, isMac);
  const command = commandOf(key, isMac);
  return command ? { ...key, text: undefined, command } : key;
}

/** The presses that hold these modifiers down. Each has the earlier ones and itself as its `modifiers`. */
export function keysToHold(names: string[]): Key[] {
  const held = MODIFIERS.filter((modifier) => names.some((name) => canonicalName(name, IS_MAC) === modifier));
  return held.map((modifier, index) => keyNamed(modifier, held.slice(0, index + 1)));
}

export function keysToType(text: string): Key[] {
  return [...text.replace(/\r\n?/g, '\n')].map((character) => keyNamed(character === '\t' ? 'Tab' : character));
}
