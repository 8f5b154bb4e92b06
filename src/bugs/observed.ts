import { ADD_DEVTOOLS } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import type { Traffic } from '../drivers/capabilities.ts';
import { holdsAnything } from '../drivers/devtools/browser-state.ts';
import type { Exchange, RequestEntry } from '../drivers/log.ts';
import type { CallInTab } from '../flows/runner/evidence.ts';
import type { Session } from '../session/session.ts';
import { type BugContent, COOKIE, type State, type UnredactedBug } from './format.ts';

const MAX_LOGGED = 500;

export type Observed = Pick<BugContent, 'console' | 'exchanges' | 'state'> & UnredactedBug['about'];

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
    recorders.some((recorder) => recorder.exchanges.isFull) && 'Requests beyond the limit for one tab.',
    recorders.some((recorder) => recorder.exchanges.hasLostMessages) &&
      'WebSocket messages beyond the limit for one tab.',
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

/** What the tabs did before `until`, as fully as it was kept. The first tab is the one that the steps began in. */
export function observe(session: Session, call: CallInTab, tabIds: string[], until: number): Promise<Observed> {
  const first = session.trafficRecorders?.of(tabIds[0] ?? '');
  const recorders = tabIds.flatMap((id) => session.trafficRecorders?.of(id) ?? []);
  return first ? fromRecorders(session, first, recorders, until) : fromLogs(session, call);
}
