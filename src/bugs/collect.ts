import { ToolError } from '../core/errors.ts';
import { rewriteStrings } from '../core/json.ts';
import { FLOW_VERSION, type Flow, MAX_STEPS, type Step } from '../flows/format.ts';
import { PasswordNames, seemsToBePassword } from '../flows/passwords.ts';
import { stepsFromJournal } from '../flows/recording.ts';
import { type CallInTab, gatherEvidence, noEvidence } from '../flows/runner/evidence.ts';
import type { FailedFlow } from '../flows/runner/outcome.ts';
import { NO_TAB } from '../flows/runner/tabs.ts';
import { STEP_TOOLS } from '../flows/steps.ts';
import { VARIABLE } from '../flows/variables.ts';
import { type JournalEntry, whatTookEffect } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { bugOf } from './capture.ts';
import type { Bug, BugContent, State, UnredactedBug } from './format.ts';
import { type Observed, observe } from './observed.ts';
import { keepUploads } from './uploads.ts';

interface Capture extends Omit<FailedFlow, 'failure'> {
  /** The failure of the flow's last step. */
  failure: Pick<BugContent['failure'], 'code' | 'error' | 'cause' | 'expected' | 'actual'>;
  /** The passwords that the flow enters, by the names that it uses for them. */
  passwords: ReadonlyMap<string, string>;
  setups?: Flow[];
  /** The calls that led to the failure. */
  entries: JournalEntry[];
  /** Epoch milliseconds. Anything that began later came after the failure, and is left out. */
  until?: number;
}

/** Adds what `http_request` sent. Steps that open no page need nothing else to be replayed offline. */
function withSentRequests(observed: Observed, { session, flow, until = Infinity }: Capture): Observed {
  const isRequest = ({ tool }: Step) => tool === 'http_request';
  if (!flow.steps.some(isRequest)) return observed;
  const sent = session.sentRequests.exchanges.filter(({ time }) => time < until);
  if (flow.steps.every(isRequest)) return { ...observed, console: [], exchanges: sent, replay: 'offline', missing: [] };
  return { ...observed, exchanges: [...observed.exchanges, ...sent].sort((a, b) => a.time - b.time) };
}

/** The values that a setup saved, as far as the steps use them. */
function valuesUsedBy({ steps }: Flow, saved: ReadonlyMap<string, string> = new Map()): State['values'] {
  const names = new Set([...JSON.stringify(steps).matchAll(VARIABLE)].map(([, , name]) => name));
  const used = [...saved].filter(([name]) => names.has(name));
  return used.length > 0 ? Object.fromEntries(used) : undefined;
}

function privateValuesOf(
  { session, passwords, inherited, statesToMask = [] }: Capture,
  state: State,
): UnredactedBug['known'] {
  // Where tabs share their cookies nothing is handed over, and what the tab started with is the setup's.
  const setupStates = [inherited && state, ...statesToMask].filter((each) => each !== undefined);
  return {
    secrets: new Map([...session.host.secrets.byName].map(([name, { value }]) => [name, value])),
    passwords,
    otherPasswords: [...session.passwords.values, ...session.savedCredentials, ...(inherited?.passwords ?? [])],
    inherited: setupStates.length > 0 ? setupStates : undefined,
  };
}

function failureOf({ flow, failure, evidence: { url } }: Capture): BugContent['failure'] {
  const { code, error, cause = {}, expected, actual } = failure;
  // The fingerprint is computed after redaction.
  return { failedIndex: flow.steps.length - 1, code, error, cause, expected, actual, url, fingerprint: '' };
}

async function collectBug(capture: Capture): Promise<Bug> {
  const { evidence, session, call, entries, inherited, setups = [], until = Infinity } = capture;
  const kept = await keepUploads([capture.flow, ...setups], session.host);
  const [flow = capture.flow, ...keptSetups] = kept.flows;
  const tabIds = [...new Set(entries.flatMap(({ tabId, newTabId }) => [tabId ?? [], newTabId ?? []].flat()))];
  const observed = await observe(session, call, tabIds, until);
  const { console: messages, exchanges, state, ...about } = withSentRequests(observed, capture);
  const emulated = session.overrides.emulationOf(tabIds[0] ?? '');
  const dropMargins = <Value>(value: Value) => rewriteStrings(value, (text) => session.host.secrets.dropMargins(text));
  return bugOf({
    content: {
      flow,
      setups: keptSetups.length > 0 ? keptSetups : undefined,
      uploads: kept.uploads,
      failure: dropMargins(failureOf(capture)),
      console: dropMargins(messages),
      exchanges,
      state: { ...state, values: valuesUsedBy(flow, inherited?.values) },
      outline: evidence.outline,
      screenshot: evidence.screenshot,
    },
    known: privateValuesOf(capture, state),
    about: {
      ...about,
      emulation: (about.emulation ?? emulated) && { ...about.emulation, ...emulated },
      unique: capture.unique,
      missing: [...about.missing, ...kept.missing, ...evidence.missing],
    },
  });
}

/** Keeps the flow up to its failure, and replaces each password that it holds in clear with a secret's name. */
export async function bugFromFlow(failed: FailedFlow): Promise<Bug> {
  const { failure, session, inherited } = failed;
  const names = new PasswordNames(session);
  for (const password of inherited?.passwords ?? []) names.typed.add(password);
  const flow = structuredClone({ ...failed.flow, steps: failed.flow.steps.slice(0, failure.failedIndex + 1) });
  const setups = structuredClone(inherited?.setups ?? []);
  for (const step of [flow, ...setups].flatMap(({ steps }) => steps)) names.conceal(step, seemsToBePassword);
  return collectBug({ ...failed, flow, setups, passwords: names.values, entries: session.journal.entries });
}

/** The calls that led to a failure: those on its tab, on the tabs that opened that tab, and on no tab. */
function leadUpTo(failed: JournalEntry, earlier: JournalEntry[]): JournalEntry[] {
  const tabIds = new Set([failed.tabId]);
  for (const { tabId, newTabId } of earlier.toReversed()) if (newTabId && tabIds.has(newTabId)) tabIds.add(tabId);
  const ledUp = ({ tabId }: JournalEntry) => tabId === undefined || tabIds.has(tabId);
  return [...whatTookEffect(earlier).filter(ledUp), failed];
}

/** Captures the session's newest failed call. It only reads the tabs, and repeats no action. */
export async function bugFromSession(session: Session, callTool: CallInTab, name: string): Promise<Bug> {
  const entries = session.journal.entries.filter(({ tool }) => STEP_TOOLS.has(tool));
  const index = entries.findLastIndex(({ failure }) => failure);
  const [failed, next] = [entries[index], entries[index + 1]];
  if (!failed?.failure) {
    const advice = 'Call expect with what should be true, so that it fails, and capture again. Or give a run_id.';
    throw new ToolError('not_found', `Nothing has failed in this session. ${advice}`);
  }
  const leadUp = leadUpTo(failed, entries.slice(0, index));
  const { steps, leftOut, passwords } = stepsFromJournal(leadUp, session);
  if (leftOut.length > stepsFromJournal(leadUp.slice(0, -1), session).leftOut.length) {
    const advice = 'Make it fail with a selector such as role= or text=, and capture again.';
    throw new ToolError('unsupported', `The failed call cannot be replayed: ${leftOut.at(-1)} ${advice}`);
  }
  if (steps.length > MAX_STEPS) {
    throw new ToolError('unsupported', `More than ${MAX_STEPS} steps led to the failure. Reach it in a new tab.`);
  }

  const call: CallInTab = (tool, args) => callTool(tool, { ...args, tab_id: failed.tabId ?? NO_TAB });
  const evidence = failed.tabId ? await gatherEvidence(call) : noEvidence();
  evidence.missing.push(...leftOut.map((reason) => `A step: ${reason}`));
  if (next) evidence.missing.push('The page as it was at the failure: the outline and the screenshot are from later.');
  // After a later action the tab may be anywhere, and a replay must not be compared with that page.
  if (entries.slice(index + 1).some(({ tool, tabId }) => tabId === failed.tabId && tool !== 'expect')) {
    evidence.url = undefined;
  }
  const flow: Flow = { version: FLOW_VERSION, name, steps };
  const until = next?.time;
  return collectBug({ flow, failure: failed.failure, evidence, session, call, passwords, entries: leadUp, until });
}
