import { tryParseJson } from './text.ts';

/** Writes a value so that it stays text at the place that follows `before`. */
export type Escape = (value: string, before: string) => string;

export const FORM_TYPE = 'application/x-www-form-urlencoded';

const asItIs: Escape = (value) => value;
const inForm: Escape = (value) => encodeURIComponent(value.toWellFormed());
const inXml: Escape = (value) => value.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);

export function isInsideQuotes(before: string): boolean {
  return before.replace(/\\./gs, '').split('"').length % 2 === 0;
}

export const isPastOrigin = (before: string) => /[/?#]/.test(before.replace(/^\w+:\/\//, ''));

/** A value may be the start of an address, or a whole path. Anywhere else it is one segment or one parameter. */
const inAddress: Escape = (value, before) => {
  const isWholePath = value.startsWith('/') && !/[?#]|\/$/.test(before);
  return isPastOrigin(before) && !isWholePath ? inForm(value, before) : value;
};

const inJson: Escape = (value, before) => {
  if (isInsideQuotes(before)) return JSON.stringify(value).slice(1, -1);
  return /number|boolean/.test(typeof tryParseJson(value)) ? value : JSON.stringify(value);
};

/** The type that the headers name, or else the one that the body looks like. */
export function contentTypeOf({ headers, body }: { headers?: unknown; body?: unknown }): string {
  const named = Object.entries(Object(headers)).find(([name]) => name.toLowerCase() === 'content-type');
  if (named) return String(named[1]);
  return typeof body !== 'string' || /^\s*(?:\[|\{\s*["}])/.test(body)
    ? 'application/json'
    : 'text/plain;charset=UTF-8';
}

/** How to write a value into one of the arguments of `http_request`. A body that is an object is encoded later. */
export function escapeFor(argument: string, args: { headers?: unknown; body?: unknown }): Escape {
  if (argument === 'url') return inAddress;
  if (argument !== 'body' || typeof args.body !== 'string') return asItIs;
  const type = contentTypeOf(args).toLowerCase();
  if (type.includes('json')) return inJson;
  if (type.includes('xml')) return inXml;
  return type.startsWith(FORM_TYPE) ? inForm : asItIs;
}
