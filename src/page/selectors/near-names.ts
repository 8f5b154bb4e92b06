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

/** These only spell out what a name implied. Any other word may tell a control from its sibling: "Send test". */
const GENERIC = new Set(
  (
    'change changes edits settings profile details item message comment order request form file results products ' +
    'filters dialog window step page address number'
  ).split(' '),
);

interface Leniency {
  isEnglish?: boolean;
  /** Something other than the name says that it is the same control, so an added word need not be a generic one. */
  isConfirmed?: boolean;
}

/** Symbols, and a hyphen that stands for a minus. */
const signsIn = (name: string) => name.match(/\p{S}|(?<!\S)-(?=\d|$)/gu)?.join('') ?? '';

/** A count in brackets changes by itself. A number anywhere else tells one record from another. */
function wordsIn(name: string): string[] {
  const plain = name.normalize('NFKC').toLowerCase();
  const withoutRemarks = plain
    .replace(/\((?:\d+\+?|required|optional)\)/g, '')
    .replace(/['’]|(?<=\p{L})-(?=\p{L})/gu, '');
  return withoutRemarks.replaceAll('&', ' and ').match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
}

/** Takes out a plural, and what differs between British and American spelling. */
function stemOf(word: string): string {
  return word.length < 5 ? word : word.replace(/s$/, '').replace(/our/, 'or').replaceAll('z', 's');
}

function isNearInEnglish(names: [string[], string[]], isConfirmed: boolean): boolean {
  const [shorter = [], longer = []] = names
    .map((words) => words.filter((word) => !FILLERS.has(word)))
    .sort((a, b) => a.length - b.length);
  const sharesStart = shorter.every((word, index) => stemOf(word) === stemOf(longer[index] ?? ''));
  const [added, ...more] = longer.slice(shorter.length);
  if (shorter.length === 0 || !sharesStart || more.length > 0) return false;
  if (added === undefined) return true;
  if (longer.some((word) => RISKY.has(word))) return false;
  return isConfirmed ? !QUALIFIERS.has(added) && !/\d/.test(added) : GENERIC.has(added);
}

/**
 * Whether two names plainly belong to one control. Case, spacing and punctuation may differ. In English so may a
 * filler, a plural or one harmless word at the end, as in "Save" and "Save changes".
 */
export function areNearNames(
  before: string,
  now: string,
  { isEnglish = true, isConfirmed = false }: Leniency = {},
): boolean {
  // A symbol may come or go as decoration, but "Zoom +" is not "Zoom −".
  if (signsIn(before) && signsIn(now) && signsIn(before) !== signsIn(now)) return false;
  const [first, second] = [wordsIn(before), wordsIn(now)];
  if (first.length === 0) return before.trim() !== '' && before.trim() === now.trim();
  const joined = (words: string[]) => words.join(' ').replace(/(?<!\d) | (?!\d)/g, '');
  return joined(first) === joined(second) || (isEnglish && isNearInEnglish([first, second], isConfirmed));
}
