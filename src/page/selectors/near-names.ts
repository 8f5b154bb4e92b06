const FILLERS = new Set('a an the my your our this now here please'.split(' '));
/** With one of these added or taken away, a name means something else. */
const QUALIFIERS = new Set(
  (
    'all everything every selected other another more less next previous back again later instead only anyway as ' +
    'not no never dont without in out up down on off new old draft copy template confirmation'
  ).split(' '),
);
/** What these act on matters too much for any word to be added: "Delete" is not "Delete account". */
const RISKY = new Set(
  (
    'delete remove erase destroy discard clear reset cancel close revoke deactivate disable block ban leave ' +
    'archive unsubscribe reject decline pay buy transfer publish'
  ).split(' '),
);

/** A count in brackets changes by itself. A number anywhere else tells one record from another. */
function wordsIn(name: string): string[] {
  const plain = name.normalize('NFKC').toLowerCase();
  const withoutRemarks = plain
    .replace(/\((?:\d+\+?|required|optional)\)/g, '')
    .replace(/['’]|(?<=\p{L})-(?=\p{L})/gu, '');
  return withoutRemarks.replaceAll('&', ' and ').match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Takes out a plural, and what differs between British and American spelling. */
function stemOf(word: string): string {
  return word.length < 5 ? word : word.replace(/s$/, '').replace(/our/, 'or').replaceAll('z', 's');
}

function isNearInEnglish(...names: [string[], string[]]): boolean {
  const [shorter = [], longer = []] = names
    .map((words) => words.filter((word) => !FILLERS.has(word)))
    .sort((a, b) => a.length - b.length);
  const sharesStart = shorter.every((word, index) => stemOf(word) === stemOf(longer[index] ?? ''));
  const [added, ...more] = longer.slice(shorter.length);
  if (shorter.length === 0 || !sharesStart || more.length > 0) return false;
  if (added === undefined) return true;
  return !QUALIFIERS.has(added) && !/\d/.test(added) && !longer.some((word) => RISKY.has(word));
}

/**
 * Whether two names plainly belong to one control. Case, spacing and punctuation may differ. In English so may a
 * filler, a plural or one harmless word at the end, as in "Save" and "Save changes".
 */
export function areNearNames(before: string, now: string, isEnglish = true): boolean {
  const [first, second] = [wordsIn(before), wordsIn(now)];
  if (first.length === 0) return before.trim() !== '' && before.trim() === now.trim();
  const joined = (words: string[]) => words.join(' ').replace(/(?<!\d) | (?!\d)/g, '');
  return joined(first) === joined(second) || (isEnglish && isNearInEnglish(first, second));
}
