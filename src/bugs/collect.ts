import { ADD_DEVTOOLS, ToolError } from '../core/errors.ts';
import { rewriteStrings } from '../core/json.ts';
import { plural } from '../core/text.ts';
import type { Traffic } from '../drivers/capabilities.ts';
import { holdsAnything } from '../drivers/devtools/browser-state.ts';
import type { Exchange, RequestEntry } from '../drivers/log.ts';
import { type CallInTab, gatherEvidence } from '../flows/evidence.ts';
import { FLOW_VERSION, type Flow, MAX_STEPS, type Step } from '../flows/format.ts';
import type { FailedFlow } from '../flows/outcome.ts';
import { PasswordNames, seemsToBePassword } from '../flows/passwords.ts';
import { stepsFromJournal } from '../flows/recording.ts';
import { STEP_TOOLS } from '../flows/steps.ts';
import { NO_TAB } from '../flows/tabs.ts';
import { VARIABLE } from '../flows/variables.ts';
import { type JournalEntry, whatTookEffect } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { bugOf } from './capture.ts';
import { type Bug, type BugContent, COOKIE, type State, type UnredactedBug } from './format.ts';
import { keepUploads } from './uploads.ts';

const MAX_LOGGED = 500;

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

type Observed = Pick<BugContent, 'console' | 'exchanges' | 'state'> & UnredactedBug['about'];

/** The browser may hold cookies for all the person's sites, so keep only those of the hosts that the tabs contacted. */
function cookiesFor(exchanges: Exchange[], { cookies }: Traffic): State['cookies'] {
  const hosts = [...new Set(exchanges.map(({ url }) => new URL(url).hostname))];
  const isForAHost = (domain: string) =>
    hosts.some((host) => (domain.startsWith('.') ? `.${host}`.endsWith(domain) : host === domain));
  return cookies.filter(({ domain }) => isForAHost(domain)).map((cookie) => COOKIE.parse(cookie));
}

function storageOf(recorders: Traffic[]): State['storage'] {
  // The earliest tab saw an origin's starting storage, so its entry must win.
  const byOrigin = new Map(recorders.toReversed().flatMap((recorder) => [...recorder.storage]));
  return [...byOrigin.values()].filter((storage) => storage.origin.startsWith('http') && holdsAnything(storage));
}

function withMessagesBefore(until: number, exchange: Exchange): Exchange {
  if (!exchange.socket) return exchange;
  const { messages, closedAt = Infinity } = exchange.socket;
  const earlier = messages.filter(({ time }) => time < until);
  return { ...exchange, socket: { messages: earlier, closedAt: closedAt < until ? closedAt : undefined } };
}

async function fromRecorders(session: Session, first: Traffic, recorders: Traffic[], until: number): Promise<Observed> {
  const recorded = (await Promise.all(recorders.map((recorder) => recorder.exchanges.all())))
    .flat()
    .filter(({ time }) => time < until)
    .map((exchange) => withMessagesBefore(until, exchange));
  const isAllowed = (url: string) => !session.isRefused(url.replace(/^ws/, 'http'));
  const exchanges = recorded.filter(({ url }) => isAllowed(url)).sort((a, b) => a.time - b.time);
  const incomplete = new Set(recorders.flatMap((recorder) => [...recorder.incompleteOrigins]).filter(isAllowed));
  const messages = recorders
    .flatMap((recorder) => recorder.log.messages)
    .filter(({ source, time }) => time < until && !session.isRefused(source))
    .sort((a, b) => a.time - b.time);
  const bodiless = exchanges.filter(({ status, body, error }) => status && !body && !error).length;
  const missing = [
    recorded.length > exchanges.length &&
      `${plural(recorded.length - exchanges.length, 'request')} that the origin rules refuse.`,
    bodiless > 0 && `The bodies of ${plural(bodiless, 'response')}, which were too large, unfinished or not kept.`,
    recorders.some((recorder) => recorder.exchanges.isFull) && 'Requests past the most that are kept of one tab.',
    recorders.some((recorder) => recorder.exchanges.hasLostMessages) &&
      'WebSocket messages past the most that are kept of one tab.',
    ...[...incomplete].map(
      (origin) =>
        `Some of the storage or IndexedDB of ${origin}, which was too large, could not be copied or was not read in time.`,
    ),
  ];
  return {
    console: messages.map(({ level, text, count, stack, url }) => ({ level, text, count, stack, url })),
    exchanges,
    state: {
      cookies: cookiesFor(exchanges, first),
      storage: storageOf(recorders).filter(({ origin }) => !session.isRefused(origin)),
    },
    browser: { name: session.host.driver.name, version: first.browser },
    viewport: first.viewport?.width ? first.viewport : undefined,
    emulation: first.regionalSettings,
    startedAt: exchanges[0] && new Date(exchanges[0].time).toISOString(),
    replay: 'offline',
    missing: missing.filter((gap) => typeof gap === 'string'),
  };
}

/** Resource timing does not tell the method, so it may be empty. */
function exchangeOfLogged({ type, method = '', url, status, error, durationMs: waitMs = 0 }: RequestEntry): Exchange {
  return { time: Date.now(), type, method, url, requestHeaders: [], status, responseHeaders: [], waitMs, error };
}

/** Without a traffic recorder, a bug has only the messages and requests that the tools show. */
async function fromLogs(session: Session, call: CallInTab): Promise<Observed> {
  const { messages = [] } = (await call('console_messages', { limit: MAX_LOGGED })).result;
  const { result } = await call('network_requests', { limit: MAX_LOGGED, include_query: true });
  const { requests = [], coverage } = result;
  const hasDevTools = (coverage as { source?: string } | undefined)?.source === 'devtools';
  const remedy = session.trafficRecorders
    ? "They are kept only for the newest of a session's own tabs."
    : 'Run the flow with --bugs, or through run_flows.';
  const logged = (requests as RequestEntry[]).filter(({ url }) => URL.canParse(url));
  return {
    console: messages as BugContent['console'],
    exchanges: logged.map(exchangeOfLogged),
    state: { cookies: [], storage: [] },
    browser: { name: session.host.driver.name },
    replay: 'live',
    missing: [`Bodies, cookies and storage. ${hasDevTools ? remedy : ADD_DEVTOOLS}`],
  };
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

async function collectBug(capture: Capture): Promise<Bug> {
  const { failure, evidence, session, call, passwords, entries, inherited, setups = [], until = Infinity } = capture;
  const kept = await keepUploads([capture.flow, ...setups], session.host);
  const [flow = capture.flow, ...keptSetups] = kept.flows;
  const tabIds = [...new Set(entries.flatMap(({ tabId, newTabId }) => [tabId ?? [], newTabId ?? []].flat()))];
  const first = session.trafficRecorders?.of(tabIds[0] ?? '');
  const recorders = tabIds.flatMap((id) => session.trafficRecorders?.of(id) ?? []);
  const observed = await (first ? fromRecorders(session, first, recorders, until) : fromLogs(session, call));
  const { console: messages, exchanges, state, ...about } = withSentRequests(observed, capture);
  const { code, error, cause = {}, expected, actual } = failure;
  const { screenshot, outline, url } = evidence;
  const emulated = session.overrides.emulationOf(tabIds[0] ?? '');
  const secrets = [...session.host.secrets.byName].map(([name, { value }]) => [name, value] as const);
  const dropMargins = <Value>(value: Value) => rewriteStrings(value, (text) => session.host.secrets.dropMargins(text));
  return bugOf({
    content: {
      flow,
      setups: keptSetups.length > 0 ? keptSetups : undefined,
      uploads: kept.uploads,
      failure: dropMargins({
        failedIndex: flow.steps.length - 1,
        code,
        error,
        cause,
        expected,
        actual,
        url,
        fingerprint: '',
      }),
      console: dropMargins(messages),
      exchanges,
      state: { ...state, values: valuesUsedBy(flow, inherited?.values) },
      outline,
      screenshot,
    },
    known: {
      secrets: new Map(secrets),
      passwords,
      otherPasswords: [...session.passwords.values, ...session.savedCredentials, ...(inherited?.passwords ?? [])],
      // Where tabs share their cookies nothing is handed over, and what the tab started with is the setup's.
      inherited: inherited && [state, ...(inherited.state ? [inherited.state] : [])],
    },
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
  const evidence = failed.tabId
    ? await gatherEvidence(call)
    : { consoleErrors: [], failedRequests: [], missing: [] as string[] };
  evidence.missing.push(...leftOut.map((reason) => `A step: ${reason}`));
  if (next) evidence.missing.push('The page as it was at the failure: the outline and the screenshot are from later.');
  const flow: Flow = { version: FLOW_VERSION, name, steps };
  const until = next?.time;
  return collectBug({ flow, failure: failed.failure, evidence, session, call, passwords, entries: leadUp, until });
}
