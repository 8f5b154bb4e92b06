import { ADD_DEVTOOLS } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import type { Traffic } from '../drivers/capabilities.ts';
import type { Exchange } from '../drivers/log.ts';
import type { CallInTab, Evidence } from '../flows/evidence.ts';
import type { Flow } from '../flows/format.ts';
import type { Session } from '../session/session.ts';
import { bugOf } from './capture.ts';
import { type Bug, type BugContent, COOKIE, type State, type UnredactedBug } from './format.ts';
import { exchangeOfLogged } from './har.ts';

const MAX_LOGGED = 500;

interface FailureDetails {
  /** Its last step is the one that failed. */
  flow: Flow;
  failure: Pick<BugContent['failure'], 'code' | 'error' | 'cause' | 'expected' | 'actual'>;
  evidence: Evidence;
  /** The passwords that the flow enters, by the names that it uses for them. */
  passwords: ReadonlyMap<string, string>;
}

interface CaptureScope {
  /** The tabs that the steps used, in the order of opening. */
  tabIds: string[];
  /** Epoch milliseconds. Anything that began later came after the failure, and is left out. */
  until?: number;
  call: CallInTab;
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
  return [...byOrigin.values()].filter(
    ({ origin, localStorage, sessionStorage }) =>
      origin.startsWith('http') && Object.keys({ ...localStorage, ...sessionStorage }).length > 0,
  );
}

async function fromRecorders(session: Session, first: Traffic, recorders: Traffic[], until: number): Promise<Observed> {
  const recorded = (await Promise.all(recorders.map((recorder) => recorder.exchanges.all())))
    .flat()
    .filter(({ time }) => time < until);
  const exchanges = recorded.filter(({ url }) => !session.isRefused(url)).sort((a, b) => a.time - b.time);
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
    recorders.some((recorder) => recorder.exchanges.hasSockets) &&
      'WebSocket messages. Offline, a socket does not connect.',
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
    replay: 'offline',
    missing: missing.filter((gap) => typeof gap === 'string'),
  };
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
  const logged = (requests as Evidence['failedRequests']).filter(({ url }) => URL.canParse(url));
  return {
    console: messages as BugContent['console'],
    exchanges: logged.map((request) => exchangeOfLogged(request, Date.now())),
    state: { cookies: [], storage: [] },
    browser: { name: session.host.driver.name },
    replay: 'live',
    missing: [`Bodies, cookies and storage. ${hasDevTools ? remedy : ADD_DEVTOOLS}`],
  };
}

export async function collectBug(session: Session, details: FailureDetails, scope: CaptureScope): Promise<Bug> {
  const { flow, failure, evidence, passwords } = details;
  const { tabIds, until = Infinity, call } = scope;
  const first = session.trafficRecorders?.of(tabIds[0] ?? '');
  const recorders = tabIds.flatMap((id) => session.trafficRecorders?.of(id) ?? []);
  const observed = await (first ? fromRecorders(session, first, recorders, until) : fromLogs(session, call));
  const { console: messages, exchanges, state, ...about } = observed;
  const { code, error, cause = {}, expected, actual } = failure;
  const { screenshot, outline, url } = evidence;
  const secrets = [...session.host.secrets.byName].map(([name, { value }]) => [name, value] as const);
  return bugOf({
    content: {
      flow,
      failure: { failedIndex: flow.steps.length - 1, code, error, cause, expected, actual, url, fingerprint: '' },
      console: messages,
      exchanges,
      state,
      outline,
      screenshot: screenshot && {
        content: Buffer.from(screenshot.data, 'base64'),
        type: screenshot.mimeType === 'image/png' ? 'png' : 'jpeg',
      },
    },
    known: { secrets: new Map(secrets), passwords, otherPasswords: session.passwords.values },
    about: { ...about, missing: [...about.missing, ...evidence.missing] },
  });
}
