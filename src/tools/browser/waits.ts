import { z } from 'zod/v3';
import { errorNameIn } from '../../core/cause.ts';
import { hasCode, ToolError, tolerate } from '../../core/errors.ts';
import { joinNotes, MASK, withNotes } from '../../core/text.ts';
import type { Expectation, State } from '../../page/reading/expectations.ts';
import { isStillLoading } from '../../tab/early-shims.ts';
import type { ArgsOf, CommandName } from '../../tab/frame.ts';
import { type LoadState, readLoadState } from '../../tab/navigation.ts';
import { type Found, search, unsearchedNote } from '../../tab/search.ts';
import type { Tab } from '../../tab/tab.ts';
import { count, exact, name, selector, timeout, verbose } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { checkVisualArguments, expectVisual, isVisual, VISUAL_SHAPE } from '../visual/expectation.ts';
import { hiddenFailureNote } from './hidden-note.ts';

const STATES = [
  'present',
  'visible',
  'hidden',
  'absent',
  'enabled',
  'disabled',
  'checked',
  'unchecked',
] as const satisfies State[];
const ALWAYS_LOADING_NOTE = 'The tab was loading during the whole wait. Call wait_for_load or stop_loading.';
const NOT_YET_THERE = 'It is not in the part of the page that has loaded so far. Call wait_for_load or stop_loading.';

function absenceUnproven(found: Found<unknown>, waitedMs: number): ToolError {
  const error = withNotes(
    'The element is not visible in the page itself, but it may be in a frame.',
    unsearchedNote(found),
    'To ask about one part of the page alone, start the selector with its ref, as in "ref=e5 >> .spinner".',
  );
  return new ToolError(found.unsearched.includes('refused') ? 'blocked' : 'unsupported', error, { waitedMs });
}

/** Asks the page until it says that a condition is met. A page that is loading is simply asked again. */
async function pollPage<Name extends Extract<CommandName, 'presence' | 'check'>>(
  tab: Tab,
  command: Name,
  argsFor: (isLastTry: boolean) => ArgsOf<Name>,
  timeoutMs: number,
) {
  const wait = tab.deadline.within(timeoutMs);
  const look = () => search(tab.mainFrame, command, argsFor(wait.expired), { failIfLoading: true });
  let last: Awaited<ReturnType<typeof look>> | undefined;
  let noReply: ToolError | undefined;
  const holdsWhereSearched = () => (last?.envelope.value as { isMet: boolean } | undefined)?.isMet;
  const { state, count }: { state?: State; count?: number } = argsFor(false);
  const asksForAbsence = state === 'absent' || state === 'hidden' || count === 0;
  const mayYetArrive = () => asksForAbsence && tab.page?.readyState === 'loading';
  await wait.poll(async () => {
    try {
      last = await look();
      noReply = undefined;
    } catch (error) {
      if (hasCode(error, 'tab_unresponsive') && tab.wasReached) noReply = error;
      else tolerate('tab_loading')(error);
      return undefined;
    }
    if (last.envelope.failure) throw ToolError.from(last.envelope.failure);
    return (holdsWhereSearched() && last.unsearched.length === 0 && !mayYetArrive()) || undefined;
  }, tab.nextEvent);
  if (noReply) throw noReply;
  if (holdsWhereSearched() && mayYetArrive()) {
    throw new ToolError('tab_loading', NOT_YET_THERE, { waitedMs: wait.elapsedMs });
  }
  if (last?.unsearched.length && holdsWhereSearched()) throw absenceUnproven(last, wait.elapsedMs);
  const hidden = tab.page?.hidden || undefined;
  const note = last ? unsearchedNote(last) : ALWAYS_LOADING_NOTE;
  const failureNote = joinNotes(note, hiddenFailureNote(tab));
  return { seen: last?.envelope.value, waitedMs: wait.elapsedMs, hidden, note, failureNote };
}

const waitForLoad = defineTabTool({
  name: 'wait_for_load',
  description: 'Wait until a tab has loaded. With url_contains, also wait until its URL matches.',
  kind: 'read',
  queueing: 'follow',
  shape: { url_contains: name().optional(), timeout_ms: timeout(15_000) },
  async handler({ url_contains = '', timeout_ms }, tab) {
    const wait = tab.deadline.within(timeout_ms);
    let now: LoadState | undefined;
    const isLoaded = async () => {
      const isLoading = await isStillLoading(tab);
      now = isLoading && !(wait.expired && tab.link.events) ? undefined : await readLoadState(tab);
      return !isLoading && now?.ready === 'complete' && now.url.includes(url_contains);
    };
    const hasLoaded = await wait.until(isLoaded, tab.nextEvent);
    const seen = { ready: now?.ready ?? null, url: now?.url ?? null, status: now?.status, waitedMs: wait.elapsedMs };
    if (now?.failure) {
      const { reason } = now.failure;
      const error = new ToolError('navigation_failed', `The page could not be loaded: ${reason}.`, seen);
      throw error.because({ code: 'load_failed', text: errorNameIn(reason) });
    }
    if (hasLoaded) return seen;
    if (!now) tab.invalidatePage();
    const note =
      now?.ready === 'complete'
        ? `The page has loaded, but its URL does not contain "${url_contains}".`
        : 'The page is still loading. Wait again, or call stop_loading to use it as it is.';
    throw new ToolError('timed_out', note, { timedOut: true, ...seen, note });
  },
});

const waitForSelector = defineTabTool({
  name: 'wait_for_selector',
  description: 'Wait until an element is in a state. absent means gone from the DOM, and hidden means gone or unseen.',
  kind: 'read',
  queueing: 'follow',
  shape: { selector, state: z.enum(STATES).default('visible'), timeout_ms: timeout(10_000), exact, verbose },
  async handler(args, tab) {
    const { seen, waitedMs, hidden, note, failureNote } = await pollPage(tab, 'presence', () => args, args.timeout_ms);
    const { isMet = false, ...found } = seen ?? { count: 0, visible: 0, first: null };
    const report = { state: args.state, waitedMs, ...found, matched: found.count };
    if (isMet) return { ...report, note };
    const error = withNotes(`${args.selector} was not ${args.state} within ${args.timeout_ms} ms.`, failureNote);
    throw new ToolError('timed_out', error, { timedOut: true, ...report, hidden, note: error });
  },
});

interface Conditions extends Omit<Expectation, 'urlContains' | 'titleContains'> {
  url_contains?: string;
  title_contains?: string;
  timeout_ms: number;
}

async function expectConditions(args: Conditions, tab: Tab) {
  const { selector, exact, nth, text, value, count, url_contains, title_contains } = args;
  const state =
    args.state ?? (selector !== undefined && (text ?? value ?? count) === undefined ? 'visible' : undefined);
  const wanted = {
    selector,
    exact,
    nth,
    text,
    value,
    count,
    state,
    urlContains: url_contains,
    titleContains: title_contains,
  };
  const argsFor = (isLastTry: boolean) => ({ ...wanted, isLastTry });
  const { seen, waitedMs, hidden, note, failureNote } = await pollPage(tab, 'check', argsFor, args.timeout_ms);
  const matched = selector === undefined ? undefined : (seen?.matched ?? 0);
  if (seen?.isSensitive && selector) tab.passwordSelectors.add(selector);
  if (seen?.isMet) return { matched, waitedMs, note };

  const shownValue = seen?.isSensitive && value ? MASK : value;
  const expected = { text, value: shownValue, count, state, url_contains, title_contains };
  const error = withNotes(`${selector ?? 'The page'} was not as expected after ${args.timeout_ms} ms.`, failureNote);
  const { actual = null, candidates } = seen ?? {};
  throw new ToolError('expectation_failed', error, { expected, actual, matched, candidates, waitedMs, hidden });
}

const expect = defineTabTool({
  name: 'expect',
  description:
    'Wait until every condition that you give holds. text, value, count and state are about selector. text matches part of the visible text (all of it with exact), in the whole page if there is no selector. A failure shows expected and actual.',
  kind: 'read',
  queueing: 'follow',
  shape: {
    selector: selector.optional(),
    text: z.string().optional(),
    value: z.string().optional(),
    count: count().optional(),
    state: z.enum(STATES).optional(),
    url_contains: name().optional(),
    title_contains: name().optional(),
    nth: count().optional(),
    exact,
    timeout_ms: timeout(5_000),
    ...VISUAL_SHAPE,
  },
  argumentsNeed: Object.fromEntries(Object.keys(VISUAL_SHAPE).map((argument) => [argument, 'testing' as const])),
  check({ selector, text, value, count, state, url_contains, title_contains, ...others }) {
    checkVisualArguments({ selector, state, count, ...others });
    if (selector === undefined && (value ?? count ?? state) !== undefined) {
      throw new ToolError('invalid_arguments', 'value, count and state need a selector.');
    }
    if ((selector ?? text ?? url_contains ?? title_contains) === undefined && !isVisual(others)) {
      throw new ToolError('invalid_arguments', 'Give a selector, text, url_contains or title_contains.');
    }
  },
  async handler(args, tab, call) {
    const wait = tab.deadline.within(args.timeout_ms);
    const { selector, text, url_contains, title_contains } = args;
    const hasCondition = (selector ?? text ?? url_contains ?? title_contains) !== undefined;
    const met = hasCondition ? await expectConditions(args, tab) : undefined;
    if (met && !isVisual(args)) return met;
    const notes = await expectVisual(args, tab, wait, call);
    return { matched: met?.matched, waitedMs: wait.elapsedMs, note: joinNotes(met?.note, ...notes) };
  },
});

export const WAIT_TOOLS = [waitForLoad, waitForSelector, expect];
