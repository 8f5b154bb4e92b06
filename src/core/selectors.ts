import { ToolError } from './errors.ts';

type WordingEngine = 'text' | 'row' | 'label' | 'placeholder';

/** One link of a selector; links are joined by ` >> `, and each is looked for inside the one before. */
export type SelectorPart =
  | { engine: 'css' | 'ref' | 'testid' | 'frame'; value: string }
  | { engine: WordingEngine; value: string; isQuoted: boolean }
  | { engine: 'role'; value: string; name?: string; isSubstring: boolean };

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const ROLE = new RegExp(String.raw`^([a-z]+)\s*(?:\[\s*name\s*([~*]?)=\s*(${QUOTED}|[^\]"']*?)\s*\])?$`, 'is');
const WHOLLY_QUOTED = new RegExp(`^(?:${QUOTED})$`, 's');
const CHAIN_TOKENS = /"(?:[^"\\]|\\.)*"|\s+>>\s+(?=\S)|./gs;

function unquote(text: string): string {
  return WHOLLY_QUOTED.test(text) ? text.slice(1, -1).replace(/\\(.)/gs, '$1') : text;
}

export function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

/** What `testid=` looks in. The first is the one that Playwright uses. */
export const TEST_ID_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test'];

/** `frame=1.0` is the first frame inside the second. Gives nothing for a frame that is named by its address. */
export function framePositionsIn(value: string): number[] | undefined {
  return /^\d+(?:\.\d+)*$/.test(value) ? value.split('.').map(Number) : undefined;
}

function parsePart(text: string): SelectorPart {
  const bareRef = /^(?:\[(e\d+)\]|(e\d+))$/.exec(text);
  if (bareRef) return { engine: 'ref', value: bareRef[1] ?? text };
  const [, engine, rest = ''] = /^(text|row|ref|role|label|placeholder|testid|frame|css)\s*=\s*(.*)$/s.exec(text) ?? [];
  if (engine === undefined) return { engine: 'css', value: text };
  const value = unquote(rest);
  if (!value.trim()) throw new ToolError('invalid_selector', `The selector "${text}" needs something after the =.`);

  switch (engine) {
    case 'role': {
      const [, role, operator, name] = ROLE.exec(rest) ?? [];
      if (!role) {
        throw new ToolError(
          'invalid_selector',
          `"${text}" is not a valid role selector. Write it like role=button, role=button[name="Save"] or role=row[name~="Alice"].`,
        );
      }
      return { engine, value: role.toLowerCase(), name: name && unquote(name), isSubstring: Boolean(operator) };
    }
    case 'ref':
      return { engine, value: value.replace(/^\[|\]$/g, '') };
    case 'frame':
      if (framePositionsIn(value) || /^https?:\/\//.test(value)) return { engine, value };
      throw new ToolError(
        'invalid_selector',
        `"${text}" is not a valid frame selector. Write it like frame=0, frame=1.0 or frame=https://pay.example/.`,
      );
    case 'css':
    case 'testid':
      return { engine, value };
    default:
      return { engine: engine as WordingEngine, value, isQuoted: value !== rest };
  }
}

export function splitSelector(selector: string): string[] {
  const parts = [''];
  for (const [token] of selector.trim().matchAll(CHAIN_TOKENS)) {
    if (/^\s+>>/.test(token)) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
}

export function parseSelector(selector: string): SelectorPart[] {
  return splitSelector(selector).map(parsePart);
}

const MAX_SOUGHT_CHARS = 200;

/** For text that is expected anywhere in the page: the selector that finds it, and the key of its hint. */
export function selectorOfPageText({ text, exact }: { text?: unknown; exact?: unknown }) {
  if (typeof text !== 'string' || text.length > MAX_SOUGHT_CHARS || exact) return undefined;
  const needsQuotes = /^\s*(?:'|$)|"|>>/.test(text);
  if (needsQuotes) return undefined;
  return { wording: `text=${text}`, key: `body >> text=${text}` };
}

/** Stands for the field of a `type` that names none, wherever a field is known by its selector. */
export const FOCUSED = ':focus';
