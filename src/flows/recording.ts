import { ToolError } from '../core/errors.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { PLACEMENT_ARGUMENTS, type Step } from './format.ts';
import { PasswordNames, seemsToBePassword, typedPasswordsIn } from './passwords.ts';
import { ACTIONS, refIn, STEP_TOOLS, targetsOf } from './steps.ts';
import { escapeVariables, rewriteStep } from './variables.ts';

/** Arguments that only shape a reply, which nobody reads in a replay. */
const REPLY_ARGUMENTS = ['snapshot', 'verbose'];

export interface Recorded {
  steps: Step[];
  /** Each call that could not become a step, and why. */
  leftOut: string[];
  /** The passwords that became secrets, by name, in clear. They must never be written. */
  passwords: ReadonlyMap<string, string>;
}

function bareStep({ tool, args }: Pick<Step, 'tool' | 'args'>): Step {
  const dropped = [...PLACEMENT_ARGUMENTS, ...REPLY_ARGUMENTS];
  const kept = Object.entries(structuredClone(args)).filter(([name]) => !dropped.includes(name));
  return { tool, args: Object.fromEntries(kept) };
}

/** Changes the step, putting selectors that outlive the page in place of refs. Gives a ref that has none. */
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

function checksPassword({ tool, args }: Step, typed: Set<string>, selectors: string[]): boolean {
  if (tool !== 'expect') return false;
  if (args.value && selectors.includes(String(args.selector))) return true;
  const said = [args.value, args.text, args.title_contains].filter((text) => typeof text === 'string');
  return said.flatMap((text) => [text, ...text.split(/\s+/)]).some((text) => typed.has(text));
}

function masked(step: Step, session: Session): Step {
  return rewriteStep(step, (text, key) =>
    key === 'code' ? session.passwords.maskAnywhere(session.mask(text)) : session.mask(text),
  );
}

/** Follows which of the flow's tabs each call went to. */
class TabOrder {
  readonly #ids: string[] = [];
  #currentId: string | undefined;

  has(id: string | undefined): boolean {
    return id !== undefined && this.#ids.includes(id);
  }

  open(id = ''): void {
    this.#ids.push(id);
    this.#currentId = id;
  }

  /** The tab's number, if the step before was in another. */
  turnTo(id = ''): number | undefined {
    const isTurn = id !== this.#currentId;
    this.#currentId = id;
    return isTurn ? this.#ids.indexOf(id) + 1 : undefined;
  }
}

/** Makes steps of all the given entries of a session's journal, failed or not: the caller chooses them. */
export function stepsFromJournal(entries: JournalEntry[], session: Session): Recorded {
  const whole = session.journal.entries;
  const typed = typedPasswordsIn(whole);
  const names = new PasswordNames(session.host.secrets);
  const tabs = new TabOrder();
  const steps: Step[] = [];
  const leftOut: string[] = [];

  const add = (entry: JournalEntry): string | undefined => {
    const { tool, tabId, newTabId, urlBefore } = entry;
    const step = bareStep(entry);
    if (checksPassword(step, typed, entry.passwordSelectors)) return 'it holds the value of a password field';
    names.conceal(step, (_, value) => typed.has(value));
    const earlier = whole.filter((other) => other.tabId === tabId && other.time <= entry.time);
    const lostRef = replaceRefs(step, [entry, ...earlier.reverse()]);
    if (lostRef) return `no lasting selector is known for ${lostRef}`;

    if (tabs.has(tabId)) {
      step.tab = tabs.turnTo(tabId);
    } else if (tool === 'open_url') {
      delete step.args.new_tab;
      tabs.open(tabId);
    } else {
      if (urlBefore === undefined) return 'it was on a tab whose address before it is not known';
      steps.push({ tool: 'open_url', args: { url: urlBefore } });
      tabs.open(tabId);
    }
    if (newTabId !== undefined && tool !== 'open_url') {
      step.opensTab = true;
      tabs.open(newTabId);
    }
    steps.push(step);
    return undefined;
  };

  for (const entry of entries.filter(({ tool }) => STEP_TOOLS.has(tool))) {
    const reason = add(entry);
    if (reason) leftOut.push(`${entry.tool} after step ${steps.length - 1}: ${reason}.`);
  }
  return { steps: steps.map((step) => escapeVariables(masked(step, session))), leftOut, passwords: names.values };
}

/** Makes written steps fit to keep, with what the session learnt of their refs and fields when it tried them. */
export function stepsFromDraft(draft: Step[], session: Session): Recorded {
  const newestFirst = session.journal.entries.reverse();
  const typed = typedPasswordsIn(newestFirst);
  const passwordFields = newestFirst.flatMap((entry) => entry.passwordSelectors);
  const names = new PasswordNames(session.host.secrets);

  const steps = draft.map((given, index) => {
    const refuse = (why: string) => new ToolError('invalid_arguments', `Step ${index}: ${why}. Nothing was saved.`);
    const step = { ...given, ...bareStep(given) };
    if (checksPassword(step, typed, passwordFields)) throw refuse('it holds the value of a password field');
    names.conceal(step, (selector, value) => {
      const isPasswordField = passwordFields.includes(selector);
      return typed.has(value) || seemsToBePassword(isPasswordField ? 'password' : selector, value);
    });
    const lostRef = replaceRefs(step, newestFirst);
    if (lostRef) {
      throw refuse(`no lasting selector is known for ${lostRef}. Run the step first, or use role= or label=`);
    }
    return masked(step, session);
  });
  return { steps, leftOut: [], passwords: names.values };
}
