import { messageOf, ToolError } from './errors.ts';

/** Code that walks a value recurses, and a few thousand levels overflow the stack. */
export const MAX_DEPTH = 100;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `key` is the name that the text, or the list that holds it, has in its object. */
export type Rewrite = (text: string, key: string) => string;

/** Copies JSON data, rewriting every string in it. */
export function rewriteStrings<Value>(value: Value, rewrite: Rewrite, key = ''): Value {
  if (typeof value === 'string') return rewrite(value, key) as Value;
  if (Array.isArray(value)) return value.map((item) => rewriteStrings(item, rewrite, key)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([name, inner]) => [name, rewriteStrings(inner, rewrite, name)]);
  return Object.fromEntries(entries);
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export function isNestedTooDeeply(value: unknown, levelsLeft = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isNestedTooDeeply(inner, levelsLeft - 1));
}

/** By the name that jsonc-parser gives a mistake. */
const MISTAKES: Record<string, string> = {
  InvalidSymbol: 'this is not a JSON value, and text needs double quotes',
  InvalidNumberFormat: 'this number is malformed',
  UnexpectedEndOfNumber: 'this number is malformed',
  PropertyNameExpected: 'a key in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'more text follows the end of the JSON',
  UnexpectedEndOfComment: 'this comment is not closed',
  UnexpectedEndOfString: 'this string is not closed',
  InvalidUnicode: 'this string has a \\u without four hexadecimal digits',
  InvalidEscapeCharacter: 'this string has a backslash that must be doubled',
  InvalidCharacter: 'this string has a tab or another control character that must be escaped',
};

function commonMistakeAt(text: string, offset: number): string | undefined {
  const [before, rest] = [text.slice(0, offset), text.slice(offset)];
  if (/^\/[/*]/.test(rest)) return 'JSON allows no comments';
  return before.trimEnd().endsWith(',') && /^[\]}]/.test(rest) ? 'remove the comma before this bracket' : undefined;
}

/** JSON.parse names no place for most mistakes on Node 20, so another parser looks for the first. */
export async function throwFirstMistake(text: string, fileName: string, { isJsonc = false } = {}): Promise<void> {
  const { visit, printParseErrorCode } = await import('jsonc-parser');
  let depth = 0;
  const enter = () => {
    if (++depth > MAX_DEPTH) throw nestedTooDeeply(fileName);
  };
  const leave = () => void depth--;
  const visitor: import('jsonc-parser').JSONVisitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onError(code, offset) {
      const lines = text.slice(0, offset).split('\n');
      const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
      const name = printParseErrorCode(code);
      const reason = (!isJsonc && commonMistakeAt(text, offset)) || MISTAKES[name] || name;
      throw new ToolError('invalid_file', `${fileName} is not valid JSON at ${place}: ${reason}.`);
    },
  };
  visit(text, visitor, { disallowComments: !isJsonc, allowTrailingComma: isJsonc, allowEmptyContent: isJsonc });
}

function nestedTooDeeply(fileName: string): ToolError {
  return new ToolError('invalid_file', `${fileName} cannot be used. It is nested more than ${MAX_DEPTH} levels deep.`);
}

/** Parses JSON that a person may have written; a mistake is `invalid_file`, with its line and column. */
export async function parseJson(text: string, fileName: string): Promise<unknown> {
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (error) {
    await throwFirstMistake(text, fileName);
    throw new ToolError('invalid_file', `${fileName} is not valid JSON: ${messageOf(error)}.`);
  }
  if (isNestedTooDeeply(content)) throw nestedTooDeeply(fileName);
  return content;
}
