import escapeForRegExp from 'escape-string-regexp';
import { MASK } from '../core/text.ts';

const HTML_ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Matches one character as it is, or as a URL, JSON or HTML would write it. */
function spellingsOf(character: string): string {
  const hex = (code: number, digits: number) =>
    code
      .toString(16)
      .padStart(digits, '0')
      .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const bytes = [...Buffer.from(character)];
  const literals = [
    character,
    JSON.stringify(character).slice(1, -1),
    HTML_ENTITIES[character],
    character === ' ' && '+',
  ];
  const spellings = [
    ...literals.filter((literal) => typeof literal === 'string').map(escapeForRegExp),
    bytes.map((byte) => `%(?:25)?${hex(byte, 2)}`).join(''),
    character.replace(/[\s\S]/g, (unit) => `\\\\u${hex(unit.charCodeAt(0), 4)}`),
    ...(character === '/' ? ['\\\\/'] : []),
  ];
  return `(?:${[...new Set(spellings)].sort((a, b) => b.length - a.length).join('|')})`;
}

/** A pattern that matches a value in any mix of those spellings, since each encoder escapes different characters. */
export function patternOf(value: string): string {
  return [...value].map(spellingsOf).join('');
}

/** Returns a function that takes the values out of text. */
export function maskerFor(values: string[], { before = '', after = '' } = {}): (text: string) => string {
  const longestFirst = values.filter(Boolean).sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return (text) => text;
  const pattern = new RegExp(`${before}(?:${longestFirst.map(patternOf).join('|')})${after}`, 'g');
  return (text) => text.replace(pattern, MASK);
}
