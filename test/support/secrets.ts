import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { tempFolder } from './server.ts';

/** Capitals that are no hexadecimal digits, and are rare in our own words. */
const LETTERS = 'GHJKQVWXYZ';
/** What Markdown, JSON, HTML, addresses and outlines escape or fold. */
const AWKWARD = [...'_*\\"&<>[]()|+%#?/=~é中😀', ' ', '  ', '\n', '\t', '%41', '&amp;', '[e1]', '\\t'];

const letters = (minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...LETTERS), minLength, maxLength, size: 'max' });

const secretOf = (minLength: number, maxLength: number) =>
  fc
    .tuple(
      fc.array(fc.tuple(letters(4, 6), fc.constantFrom(...AWKWARD)), { minLength, maxLength, size: 'max' }),
      letters(4, 4),
    )
    .map(([pairs, end]) => pairs.flat().join('') + end);

export const passwords = secretOf(1, 3);
export const passphrases = secretOf(6, 40);
export const tokens = letters(40, 500);

/** The first run of `length` letters of the secret that the text has, with any punctuation or escapes between them. */
export function leakIn(text: string, secret: string, length = 4): string | undefined {
  const lettersOf = (any: string) => [...any].filter((letter) => LETTERS.includes(letter)).join('');
  const sought = lettersOf(secret);
  const shown = text.split(/[a-z]{6}/).map(lettersOf);
  const runs = Array.from({ length: sought.length - length + 1 }, (_, start) => sought.slice(start, start + length));
  return runs.find((run) => shown.some((part) => part.includes(run)));
}

export function secretsFileOf(secrets: Record<string, string>): string {
  const path = join(tempFolder(), 'secrets.env');
  writeFileSync(
    path,
    Object.entries(secrets)
      .map(([name, value]) => `${name}='${value}'\n`)
      .join(''),
  );
  return path;
}
