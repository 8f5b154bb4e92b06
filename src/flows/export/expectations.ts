import { whole } from './helpers.ts';
import { type Aim, allOf, oneOf, visible } from './locators.ts';
import { method, optionsOf, type Source } from './source.ts';

export interface Expected extends Partial<Aim> {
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

/** To Playwright a timeout of 0 means for ever, and a very short one ends before it has looked once. */
const MIN_TIMEOUT_MS = 500;

export function timeoutOf({ timeout_ms }: { timeout_ms?: number }): number | undefined {
  return timeout_ms === undefined ? undefined : Math.max(timeout_ms, MIN_TIMEOUT_MS);
}

/** One assertion for each thing that is expected. `urlPart` is code. */
export function assertionsOf(source: Source, expected: Expected, urlPart?: string): string[] {
  const { selector = 'body', nth, exact, text, value, count, title_contains } = expected;
  const timeout = timeoutOf(expected);
  const lines: string[] = [];
  const add = (subject: string, matcher: string, wanted?: string, more = {}) =>
    lines.push(`await ${method(`expect(${subject})`, matcher, wanted, optionsOf({ ...more, timeout }))};`);
  const all = allOf(source, { selector, exact });
  const subjects = nth === undefined ? all : `${all}.nth(${nth})`;
  const one = () => oneOf(source, { selector, nth, exact }, { mayBeHidden: true });

  if (text === '') add(one(), 'toHaveText', '""', { useInnerText: true });
  if (text) {
    const wanted = exact ? source.call(whole, source.text(text), '""') : source.text(text);
    const holders = expected.selector === undefined ? subjects : visible(subjects);
    add(holders, 'toContainText', `[${wanted}]`, { useInnerText: true, ignoreCase: exact ? undefined : true });
  }
  if (value !== undefined) add(one(), 'toHaveValue', source.text(value));
  if (count !== undefined) add(all, 'toHaveCount', `${count}`);

  const isBare = expected.selector !== undefined && (text ?? value ?? count) === undefined;
  const state = expected.state ?? (isBare ? 'visible' : undefined);
  if (state === 'visible') add(`${visible(subjects)}.first()`, 'toBeVisible');
  else if (state === 'hidden') add(visible(subjects), 'toHaveCount', '0');
  else if (state === 'present') add(`${subjects}.first()`, 'toBeAttached');
  else if (state === 'absent') add(subjects, 'toHaveCount', '0');
  else if (state) add(one(), STATE_MATCHERS[state] as string);

  if (urlPart !== undefined) add('page', 'toHaveURL', `(url) => url.href.includes(${urlPart})`);
  if (title_contains !== undefined) {
    const title = method('expect', 'poll', '() => page.title()', optionsOf({ timeout }));
    lines.push(`await ${title}.toContain(${source.text(title_contains)});`);
  }
  return lines;
}
