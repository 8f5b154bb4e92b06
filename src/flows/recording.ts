import { ToolError } from '../core/errors.ts';
import { rewriteStrings } from '../core/json.ts';
import type { TargetHint } from '../page/protocol.ts';
import { SECRET_REFERENCE } from '../privacy/secrets.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { type Flow, type Inclusion, isInclusion, PLACEMENT_ARGUMENTS, type Step } from './format.ts';
import { type HintedStep, hintKeysOf, hintsSeenBy, mergeHints } from './hints.ts';
import { PasswordNames, seemsToBePassword } from './passwords.ts';
import { ACTIONS, refIn, STEP_TOOLS, targetsOf } from './steps.ts';
import { escapeVariables, rewriteStep } from './variables.ts';

const NO_STEP = 'a flow has no such step, so the page may behave otherwise in a replay';

/** Of the calls that cannot be steps, those that leave the tab as it was. */
function onlyReads({ tool, args }: JournalEntry): boolean {
  if (tool === 'storage') return args.action !== 'clear';
  return tool === 'save_page' || tool === 'bug' || args.action === 'list';
}

/** These arguments only shape a reply, which nobody reads in a replay. */
const REPLY_ARGUMENTS = ['snapshot', 'verbose'];

export interface Recorded<Item = Step> extends Pick<Flow, 'hints'> {
  steps: Item[];
  /** Each call that could not become a step, and why. */
  leftOut: string[];
  /** The passwords that became secrets, by name, in clear. They must never be written. */
  passwords: ReadonlyMap<string, string>;
}

function portableStep({ tool, args }: Step): Step {
  const dropped = [...PLACEMENT_ARGUMENTS, ...REPLY_ARGUMENTS];
  const kept = Object.entries(structuredClone(args)).filter(([name]) => !dropped.includes(name));
  return { tool, args: Object.fromEntries(kept) };
}

/** Replaces the step's refs with selectors that outlive the page. Returns the first ref that has no such selector. */
function replaceRefs(step: Step, newestFirst: JournalEntry[]): string | undefined {
  const isAction = ACTIONS.has(step.tool);
  const fallbacks: Record<string, string[]> = {};
  for (const { holder, key, nthKey, selector } of targetsOf(step)) {
    if (!refIn(selector)) continue;
    const known = newestFirst.map((entry) => entry.durableSelectors[selector]).find((found) => found?.length);
    const [best, ...others] = known ?? [];
    if (best === undefined) return selector;
    holder[key] = best;
    if (isAction) delete holder[nthKey];
    if (isAction && others.length > 0) fallbacks[best] = others;
  }
  if (Object.keys(fallbacks).length > 0) step.fallbacks = fallbacks[String(step.args.selector)] ?? fallbacks;
  return undefined;
}

/** A `fill` that was written and never tried is taken to mean a text field, or a checkbox if its value is a boolean. */
function assumedHint({ tool, args }: Step): TargetHint | undefined {
  if (tool !== 'fill') return undefined;
  const mayMatchOthers = args.nth || args.exact || /^label\s*=\s*["']/.test(String(args.selector));
  return { field: /^(?:true|false)$/.test(String(args.value)) ? 'checkbox' : 'text', unique: !mayMatchOthers };
}

/** Turns a fill of a drop-down into `select_option`, unless it submits or enters a secret, which only `fill` can do. */
function asSelectOption(step: Step, hint: TargetHint | undefined): Step {
  const { value, submit, ...args } = step.args;
  const isDropdown = hint?.field === 'select' || hint?.field === 'dropdown';
  if (step.tool !== 'fill' || !isDropdown || submit || String(value).includes('{{')) return step;
  return { ...step, tool: 'select_option', args: { ...args, option: String(value) } };
}

function expectsPassword({ tool, args }: Step, passwords: Set<string>, passwordSelectors: string[]): boolean {
  if (tool !== 'expect') return false;
  if (args.value && passwordSelectors.includes(String(args.selector))) return true;
  const texts = [args.value, args.text, args.title_contains].filter((text) => typeof text === 'string');
  return texts.flatMap((text) => [text, ...text.split(/\s+/)]).some((text) => passwords.has(text));
}

function masked(step: Step, session: Session): Step {
  return rewriteStep(step, (text, key) => {
    if (key === 'url') return session.maskAddress(text);
    const hidden = session.mask(text, SECRET_REFERENCE);
    return key === 'code' ? session.passwords.maskAnywhere(hidden) : hidden;
  });
}

/** Makes steps of the given journal entries, including any that failed. */
export function stepsFromJournal(entries: JournalEntry[], session: Session): Recorded {
  const journal = session.journal.entries;
  const names = new PasswordNames(session);
  /** In the order of opening. */
  const tabIds: (string | undefined)[] = [];
  let currentTabId: string | undefined;
  const hinted: HintedStep[] = [];
  const leftOut: string[] = [];
  const push = (step: Step, hints: HintedStep['hints'] = []) =>
    hinted.push({ step: escapeVariables(masked(step, session)), hints });

  /** Returns the reason if the entry cannot become a step. */
  const add = (entry: JournalEntry): string | undefined => {
    const { tool, tabId, newTabId, urlBefore } = entry;
    if (entry.args.little_arc) return 'a flow cannot work in Little Arc';
    if (tool === 'close_tab' && !tabIds.includes(tabId)) return 'no step before it uses that tab';
    const step = portableStep(entry);
    if (expectsPassword(step, names.typed, entry.passwordSelectors)) return 'it holds the value of a password field';
    names.conceal(step);
    const earlier = journal.filter((other) => other.tabId === tabId && other.time <= entry.time);
    const lostRef = replaceRefs(step, [entry, ...earlier.reverse()]);
    if (lostRef) return `no lasting selector is known for ${lostRef}`;

    if (tool === 'http_request') {
      push(step);
      return undefined;
    }
    if (entry.isDownload) step.downloads = true;
    const hasClosedItsTab = entry.isDownload && !tabIds.includes(tabId);
    if (hasClosedItsTab) {
      delete step.args.new_tab;
      push(step);
      return undefined;
    }
    if (tabIds.includes(tabId)) {
      if (tabId !== currentTabId) step.tab = tabIds.indexOf(tabId) + 1;
    } else {
      if (tool === 'open_url') delete step.args.new_tab;
      else if (urlBefore === undefined) return 'it was on a tab whose address before it is not known';
      else push({ tool: 'open_url', args: { url: urlBefore } });
      tabIds.push(tabId);
    }
    currentTabId = tabId;
    if (newTabId !== undefined && tool !== 'open_url') {
      step.opensTab = true;
      tabIds.push(newTabId);
      currentTabId = newTabId;
    }
    const hints = hintsSeenBy(entry);
    // A bug file must repeat the very call that failed.
    push(entry.failure ? step : asSelectOption(step, hints[0]), hints);
    return undefined;
  };

  for (const entry of entries) {
    if (onlyReads(entry)) continue;
    const reason = STEP_TOOLS.has(entry.tool) ? add(entry) : NO_STEP;
    if (reason) leftOut.push(`${entry.tool} after step ${hinted.length - 1}: ${reason}.`);
  }
  return {
    steps: hinted.map(({ step }) => step),
    hints: mergeHints(hinted, session),
    leftOut,
    passwords: names.values,
  };
}

/** Prepares written steps for saving, using what the session learnt about their refs and fields if it tried them. */
export function stepsFromDraft(draft: (Step | Inclusion)[], session: Session): Recorded<Step | Inclusion> {
  const newestFirst = session.journal.entries.reverse();
  const passwordFields = newestFirst.flatMap((entry) => entry.passwordSelectors);
  const names = new PasswordNames(session);
  const isPassword = (selector: string, value: string) =>
    seemsToBePassword(passwordFields.includes(selector) ? 'password' : selector, value);
  const lastHint = ({ tool, args }: Step, key: string) =>
    newestFirst
      .filter((entry) => entry.tool === tool && entry.args.nth === args.nth)
      .map((entry) => entry.hints?.get(key))
      .find(Boolean);

  const hinted: HintedStep[] = [];
  const steps = draft.map((given, index) => {
    if (isInclusion(given))
      return { ...given, with: rewriteStrings(given.with, (text) => session.mask(text, SECRET_REFERENCE)) };
    const refuse = (why: string) => new ToolError('invalid_arguments', `Step ${index}: ${why}. Nothing was saved.`);
    const step = { ...given, ...portableStep(given) };
    if (expectsPassword(step, names.typed, passwordFields)) throw refuse('it holds the value of a password field');
    names.conceal(step, isPassword);
    const lostRef = replaceRefs(step, newestFirst);
    if (lostRef) {
      throw refuse(`no lasting selector is known for ${lostRef}. Run the step first, or use role= or label=`);
    }
    const hints = hintKeysOf(given).map((key) => lastHint(given, key) ?? assumedHint(given));
    const saved = masked(asSelectOption(step, hints[0]), session);
    hinted.push({ step: saved, hints });
    return saved;
  });
  return { steps, hints: mergeHints(hinted, session), leftOut: [], passwords: names.values };
}
