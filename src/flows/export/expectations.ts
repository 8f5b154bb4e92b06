import type { TargetHint } from '../../page/protocol.ts';
import { callCode, objectCode, textCode } from './code.ts';
import { locateAll, locateOne, type Query, visible, wholeTextCode } from './locators.ts';

export interface Expected extends Partial<Query> {
  text?: string;
  value?: string;
  count?: number;
  state?: string;
  title_contains?: string;
  timeout_ms?: number;
}

const STATE_MATCHERS: Record<string, string> = {
  enabled: 'toBeEnabled',
  disabled: 'toBeDisabled',
  checked: 'toBeChecked',
  unchecked: 'not.toBeChecked',
};

/** Playwright takes a timeout of 0 as no limit, and a very short one can end before its first check. */
const MIN_TIMEOUT_MS = 500;

export function timeoutOf({ timeout_ms }: { timeout_ms?: number }): number | undefined {
  return timeout_ms === undefined ? undefined : Math.max(timeout_ms, MIN_TIMEOUT_MS);
}

/** One assertion for each thing that is expected. `urlPart` is code. */
export function assertionsOf(expected: Expected, hint: TargetHint | undefined, urlPart?: string): string[] {
  const { selector = 'body', nth, exact, text, value, count, title_contains } = expected;
  const timeout = timeoutOf(expected);
  const lines: string[] = [];
  const add = (subject: string, matcher: string, wanted?: string, more = {}) =>
    lines.push(`await ${callCode(`expect(${subject}).${matcher}`, wanted, objectCode({ ...more, timeout }))};`);
  const all = locateAll({ selector, exact });
  const subjects = nth === undefined ? all : `${all}.nth(${nth})`;
  const one = () => locateOne({ selector, nth, exact }, hint, { mayBeHidden: true });

  if (text === '') add(one(), 'toHaveText', "''", { useInnerText: true });
  if (text) {
    const wanted = exact ? wholeTextCode(text, '') : textCode(text);
    const candidates = expected.selector === undefined ? subjects : visible(subjects);
    add(candidates, 'toContainText', `[${wanted}]`, { useInnerText: true, ignoreCase: exact ? undefined : true });
  }
  if (value !== undefined) add(one(), 'toHaveValue', textCode(value));
  if (count !== undefined) add(all, 'toHaveCount', `${count}`);

  const hasOnlySelector = expected.selector !== undefined && (text ?? value ?? count) === undefined;
  const state = expected.state ?? (hasOnlySelector ? 'visible' : undefined);
  if (state === 'visible') add(`${visible(subjects)}.first()`, 'toBeVisible');
  else if (state === 'hidden') add(visible(subjects), 'toHaveCount', '0');
  else if (state === 'present') add(`${subjects}.first()`, 'toBeAttached');
  else if (state === 'absent') add(subjects, 'toHaveCount', '0');
  else if (state) add(one(), STATE_MATCHERS[state] as string);

  if (urlPart !== undefined) add('page', 'toHaveURL', `(url) => url.href.includes(${urlPart})`);
  if (title_contains !== undefined) {
    const title = callCode('expect.poll', '() => page.title()', objectCode({ timeout }));
    lines.push(`await ${title}.toContain(${textCode(title_contains)});`);
  }
  return lines;
}
