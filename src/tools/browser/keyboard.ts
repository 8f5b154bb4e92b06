import { ToolError } from '../../core/errors.ts';
import { FOCUSED } from '../../core/selectors.ts';
import { keysToType, parseChord } from '../../tab/keyboard.ts';
import { actionOptions, count, flag, name, selector, target } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { act } from './acting.ts';
import { rememberPasswords } from './forms.ts';

const MAX_TYPING_MS = 40_000;

const pressKey = defineTabTool({
  name: 'press_key',
  description:
    'Press a key or a chord (Enter, Tab, Escape, ArrowDown, ControlOrMeta+A) on an element, or on whatever has the focus, with its usual effect.',
  kind: 'act',
  shape: { key: name(), ...target, selector: selector.optional(), ...actionOptions },
  check: ({ key }) => parseChord(key),
  async handler(args, tab, call) {
    const report = await act(call, tab, 'press', { ...args, key: parseChord(args.key) }, args);
    return { key: args.key, ...report };
  },
});

const type = defineTabTool({
  name: 'type',
  description:
    'Type key by key where fill is not enough, as in an autocomplete. Text goes at the end of selector, or else at the caret. clear empties the field first.',
  kind: 'act',
  shape: {
    ...target,
    selector: selector.optional(),
    text: name().max(2_000),
    clear: flag(),
    delay_ms: count().max(250).default(0),
    ...actionOptions,
  },
  check({ text, delay_ms }) {
    if (text.length * delay_ms <= MAX_TYPING_MS) return;
    throw new ToolError(
      'invalid_arguments',
      `That text at that delay_ms takes over ${MAX_TYPING_MS / 1_000} s. Type it in parts.`,
    );
  },
  async handler(args, tab, call) {
    const { selector = FOCUSED, nth, exact, clear, text } = args;
    const entry = call.session.host.secrets.entryFor(text);
    if (entry.secrets && /[\t\r\n]/.test(text.trimEnd())) {
      throw new ToolError(
        'blocked',
        'A tab or a line break could carry a secret into another field. Type it on its own.',
      );
    }
    const request = {
      selector,
      nth,
      exact,
      clear,
      entry,
      keys: keysToType(entry.text),
      delayMs: args.delay_ms,
      atFocus: !args.selector,
    };
    return rememberPasswords(call, tab, [{ selector, value: text }], act(call, tab, 'type', request, args));
  },
});

export const KEYBOARD_TOOLS = [pressKey, type];
