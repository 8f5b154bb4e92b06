import { selectorOfPageText } from '../../core/selectors.ts';
import { wasSeen } from '../hints.ts';
import { callCode, hasVariable, objectCode, textCode } from './code.ts';
import type { Args, StepContext } from './context.ts';
import { isPlainlyUnique, locateAll, visible, wholeText } from './locators.ts';

interface Expected extends Args {
  text?: string;
  value?: string;
  count?: number;
  state?: string;
}

const STATE_MATCHERS: Record<string, string> = {
  enabled: 'toBeEnabled',
  disabled: 'toBeDisabled',
  checked: 'toBeChecked',
  unchecked: 'not.toBeChecked',
};

export const urlCondition = (context: StepContext) =>
  `(url) => url.href.includes(${context.address(context.args.url_contains)})`;

/** Text that was seen in one element is looked for as that element. Any other is looked for in the whole page. */
function pageTextAssertion(context: StepContext, expected: Expected): string | undefined {
  const sought = expected.selector === undefined ? selectorOfPageText(expected) : undefined;
  const hint = sought && context.hintFor(sought.key);
  if (!sought || !wasSeen(hint)) return undefined;
  const all = locateAll(context.page, { selector: sought.wording }, hint);
  return context.act(`expect(${visible(all)}.first())`, 'toBeVisible');
}

/** One assertion for each thing that is expected. */
export function assertionsOf(context: StepContext, expected: Expected): string[] {
  const { selector = 'body', nth, exact, text, value, count } = expected;
  const { page, timeout } = context;
  const hint = expected.selector === undefined ? {} : context.hintFor(selector);
  const lines: string[] = [];
  const add = (subject: string, matcher: string, wanted?: string, options = {}) =>
    lines.push(context.act(`expect(${subject})`, matcher, wanted, options));
  const all = locateAll(page, { selector, exact }, hint);
  const subjects = nth === undefined ? all : `${all}.nth(${nth})`;
  const isOnly = hint.unique && !nth;
  const only = locateAll(page, { selector, exact }, hint, isPlainlyUnique(selector, hint));
  const one = () => context.one({ ...expected, selector }, true);

  const ofPageText = pageTextAssertion(context, expected);
  if (ofPageText) lines.push(ofPageText);
  else if (text === '') add(one(), 'toHaveText', "''", { useInnerText: true });
  else if (text) {
    const options = { useInnerText: true, ignoreCase: exact ? undefined : true };
    const matcher = exact ? 'toHaveText' : 'toContainText';
    if (expected.selector === undefined) add(all, matcher, textCode(text), options);
    else if (isOnly || (exact && hasVariable(text)))
      add(visible(isOnly ? only : subjects), matcher, textCode(text), options);
    else
      add(visible(subjects), 'toContainText', `[${exact ? wholeText(text, '\\s*', '')[0] : textCode(text)}]`, options);
  }
  if (value !== undefined) add(one(), 'toHaveValue', textCode(value));
  if (count !== undefined) add(all, 'toHaveCount', `${count}`);

  const hasOnlySelector = expected.selector !== undefined && (text ?? value ?? count) === undefined;
  const state = expected.state ?? (hasOnlySelector ? 'visible' : undefined);
  if (state === 'visible') add(isOnly ? only : `${visible(subjects)}.first()`, 'toBeVisible');
  else if (state === 'hidden') add(visible(subjects), 'toHaveCount', '0');
  else if (state === 'present') add(isOnly ? only : `${subjects}.first()`, 'toBeAttached');
  else if (state === 'absent') add(subjects, 'toHaveCount', '0');
  else if (state) add(one(), STATE_MATCHERS[state] as string);

  if (expected.url_contains !== undefined) add(page, 'toHaveURL', urlCondition(context));
  if (expected.title_contains !== undefined) {
    const title = callCode('expect.poll', `() => ${page}.title()`, objectCode({ timeout }));
    lines.push(`await ${title}.toContain(${textCode(expected.title_contains)});`);
  }
  return lines;
}
