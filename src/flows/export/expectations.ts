import { selectorOfPageText } from '../../core/selectors.ts';
import { wasSeen } from '../hints.ts';
import { callCode, hasVariable, listCode, type Options, objectCode, textCode } from './code.ts';
import type { Args, StepContext } from './context.ts';
import { isPlainlyUnique, locateAll, visible, wholeText } from './locators.ts';

interface Expected extends Args {
  text?: string;
  value?: string;
  count?: number;
  state?: string;
}

type Assertion = [subject: string, matcher: string, wanted?: string, options?: Options];

const STATE_MATCHERS: Record<string, string> = {
  enabled: 'toBeEnabled',
  disabled: 'toBeDisabled',
  checked: 'toBeChecked',
  unchecked: 'not.toBeChecked',
};

export const urlCondition = (context: StepContext) =>
  `(url) => url.href.includes(${context.address(context.args.url_contains)})`;

/** Text that was seen in one element is looked for as that element. Any other is looked for in the whole page. */
function pageTextAssertion(context: StepContext, expected: Expected): Assertion | undefined {
  const sought = expected.selector === undefined ? selectorOfPageText(expected) : undefined;
  const hint = sought && context.hintFor(sought.key);
  if (!sought || !wasSeen(hint)) return undefined;
  const all = locateAll(context.page, { selector: sought.wording }, hint);
  return [`${visible(all)}.first()`, 'toBeVisible'];
}

/** The locators that an expectation's assertions are made on. */
function subjectsOf(context: StepContext, expected: Expected) {
  const { selector = 'body', nth, exact } = expected;
  const { page } = context;
  const hint = expected.selector === undefined ? {} : context.hintFor(selector);
  const all = locateAll(page, { selector, exact }, hint);
  const isOnlyMatch = hint.unique && !nth;
  return {
    all,
    /** All the matches, or the nth. */
    chosen: nth === undefined ? all : `${all}.nth(${nth})`,
    /** Set if the element was seen to be the only match. */
    only: isOnlyMatch ? locateAll(page, { selector, exact }, hint, isPlainlyUnique(selector, hint)) : undefined,
    one: () => context.one({ ...expected, selector }, true),
  };
}

type Subjects = ReturnType<typeof subjectsOf>;

function textAssertion(text: string, { selector, exact }: Expected, { all, chosen, only, one }: Subjects): Assertion {
  if (text === '') return [one(), 'toHaveText', "''", { useInnerText: true }];
  const options = { useInnerText: true, ignoreCase: exact ? undefined : true };
  const matcher = exact ? 'toHaveText' : 'toContainText';
  if (selector === undefined) return [all, matcher, textCode(text), options];
  if (only || (exact && hasVariable(text))) return [visible(only ?? chosen), matcher, textCode(text), options];
  // Given a list, Playwright accepts the text in any one of the matches.
  const wanted = exact ? wholeText(text, '\\s*', '')[0] : textCode(text);
  return [visible(chosen), 'toContainText', listCode([wanted]), options];
}

function stateAssertion(state: string, { chosen, only, one }: Subjects): Assertion {
  switch (state) {
    case 'visible':
      return [only ?? `${visible(chosen)}.first()`, 'toBeVisible'];
    case 'hidden':
      return [visible(chosen), 'toHaveCount', '0'];
    case 'present':
      return [only ?? `${chosen}.first()`, 'toBeAttached'];
    case 'absent':
      return [chosen, 'toHaveCount', '0'];
    default:
      return [one(), STATE_MATCHERS[state] as string];
  }
}

/** One assertion for each thing that is expected. */
export function assertionsOf(context: StepContext, expected: Expected): string[] {
  const { selector, text, value, count } = expected;
  const { page, timeout } = context;
  const subjects = subjectsOf(context, expected);
  const lines: string[] = [];
  const add = (...[subject, ...rest]: Assertion) => lines.push(context.act(`expect(${subject})`, ...rest));

  const ofPageText = pageTextAssertion(context, expected);
  if (ofPageText) add(...ofPageText);
  else if (text !== undefined) add(...textAssertion(text, expected, subjects));
  if (value !== undefined) add(subjects.one(), 'toHaveValue', textCode(value));
  if (count !== undefined) add(subjects.all, 'toHaveCount', `${count}`);

  const hasOnlySelector = selector !== undefined && (text ?? value ?? count) === undefined;
  const state = expected.state ?? (hasOnlySelector ? 'visible' : undefined);
  if (state) add(...stateAssertion(state, subjects));

  if (expected.url_contains !== undefined) add(page, 'toHaveURL', urlCondition(context));
  if (expected.title_contains !== undefined) {
    const title = callCode('expect.poll', `() => ${page}.title()`, objectCode({ timeout }));
    lines.push(`await ${title}.toContain(${textCode(expected.title_contains)});`);
  }
  return lines;
}
