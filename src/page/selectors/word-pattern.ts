import escapeForRegExp from 'escape-string-regexp';
import { foldSpace } from '../../core/text.ts';

/** The source of a pattern for a wording. Blocks and line breaks leave no space in textContent, so spaces are optional. */
export function patternOfText(wording: string): string {
  return foldSpace(wording).split(' ').map(escapeForRegExp).join('\\s*');
}
