import { pathBelow } from '../variables.ts';

/** Surrounds a variable's identifier in a step's text. No flow can contain it, and no escaping changes it. */
const MARK = `mark${crypto.randomUUID().replaceAll('-', '')}`;

/** Thrown for a step that has no equivalent in Playwright. */
export class NotExportable extends Error {}

export const markVariable = (identifier: string) => `${MARK}${identifier}${MARK}`;
export const hasVariable = (text: string) => text.includes(MARK);
/** The parts of a text that are around its variables. */
export const literalPartsOf = (text: string) => text.split(MARK).filter((_, index) => index % 2 === 0);
export const withoutMarks = (text: string) => text.replaceAll(MARK, '');
/** Unlike escape-string-regexp, this escapes the slash, since the result goes into a literal. */
export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** As `pathBelow`, for an address whose variables are marked. */
export function markedPathBelow(start: URL | undefined, address: string): string | undefined {
  const pieces = address.split(MARK);
  const written = pieces.map((piece, index) => (index % 2 === 1 ? `{{${piece}}}` : piece)).join('');
  const path = start && pathBelow(start, written);
  return path === undefined ? undefined : address.slice(written.length - path.length);
}

export function stringLiteral(text: string): string {
  return `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

/** The code for a step's text, with its variables. */
export function textCode(value: unknown): string {
  return escapedTextCode(String(value), (identifier) => identifier);
}

/** `write` gives the code for a variable, which may depend on the text before it. */
export function escapedTextCode(text: string, write: (identifier: string, before: string) => string): string {
  const pieces = text.split(MARK);
  const codeOf = (piece: string, index: number) =>
    index % 2 === 1 ? write(piece, pieces.slice(0, index).join('')) : piece && stringLiteral(piece);
  return pieces.map(codeOf).filter(Boolean).join(' + ') || "''";
}

export function propertyCode(owner: string, key: string): string {
  if (/^(?:0|[1-9]\d*)$/.test(key)) return `${owner}[${key}]`;
  return /^[A-Za-z_]\w*$/.test(key) ? `${owner}.${key}` : `${owner}[${stringLiteral(key)}]`;
}

export const listCode = (items: string[]) => `[${items.join(', ')}]`;

export type Options = Record<string, string | number | boolean | undefined>;

/** An object literal of the entries that are set, or nothing if none is. The values must be code already. */
export function objectCode(entries: Options): string | undefined {
  const set = Object.entries(entries).filter(([, value]) => value !== undefined);
  return set.length > 0 ? `{ ${set.map(([name, value]) => `${name}: ${value}`).join(', ')} }` : undefined;
}

export function callCode(callee: string, ...args: (string | undefined)[]): string {
  return `${callee}(${args.filter((arg) => arg !== undefined).join(', ')})`;
}

export const awaited = (callee: string, ...args: (string | undefined)[]) => `await ${callCode(callee, ...args)};`;
export const indented = (lines: string[]) => lines.map((line) => `  ${line}`);
