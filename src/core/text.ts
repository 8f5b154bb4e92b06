/** The space that `foldSpace` replaces. A single plain space is not matched, so that most text needs no copy. */
export const EXTRA_SPACE = /[\s\u200b]{2,}|[^\S ]|\u200b/g;
export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;

/** One pattern that matches whatever one of these does. */
export function anyOf(patterns: RegExp[], flags?: string): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

export function foldSpace(text: string): string {
  return text.replace(EXTRA_SPACE, ' ').trim();
}

export function withoutSpace(text: string): string {
  return text.replace(/\s+/g, '');
}

/** The first `maxChars` characters at most, never ending in half a surrogate pair. */
export function cut(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const splitsPair = (text.codePointAt(maxChars - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? maxChars - 1 : maxChars);
}

export function abbreviate(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${cut(text, maxChars)}…`;
}

/** Keeps both ends, for a message that quotes something long between its cause and its remedy. */
export function abbreviateMiddle(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const endChars = Math.floor((maxChars - 1) / 2);
  return `${cut(text, endChars)}…${text.slice(-endChars).replace(/^[\udc00-\udfff]/, '')}`;
}

export function includesIgnoringCase(text: string, part: string): boolean {
  return text.toLowerCase().includes(part.toLowerCase());
}

/** Gives nothing for text that is not a whole number in that range. */
export function wholeNumberIn(text: string, min: number, max: number): number | undefined {
  const number = Number(text);
  return /^\d+$/.test(text) && number >= min && number <= max ? number : undefined;
}

/** Gives nothing for text that is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON with every non-ASCII character escaped, so that no reader can split one. */
export function asciiJson(value: unknown): string {
  const toEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\u007f-\uffff]/g, toEscape);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Joins the notes that apply into a result's `note`. */
export function joinNotes(...notes: (string | false | undefined)[]): string | undefined {
  return notes.filter(Boolean).join(' ') || undefined;
}

/** A sentence, followed by the notes that apply. */
export function withNotes(sentence: string, ...notes: (string | false | undefined)[]): string {
  return joinNotes(sentence, ...notes) ?? '';
}

/** The first of `base`, `base_2`, `base_3` and so on that is not taken. */
export function unusedName(base: string, isTaken: (name: string) => boolean, separator = '_'): string {
  let name = base;
  for (let number = 2; isTaken(name); number++) name = `${base}${separator}${number}`;
  return name;
}

/** Shown in place of a password or a credential. */
export const MASK = '[hidden]';
