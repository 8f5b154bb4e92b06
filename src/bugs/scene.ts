import { ADD_DEVTOOLS } from '../core/errors.ts';
import type { Result } from '../core/result.ts';
import { plural } from '../core/text.ts';
import type { Traffic } from '../drivers/capabilities.ts';
import type { Exchange } from '../drivers/log.ts';
import type { Evidence } from '../flows/evidence.ts';
import type { Flow } from '../flows/format.ts';
import type { Session } from '../session/session.ts';
import type { About, Incident, State } from './format.ts';
import { exchangeOfLogged } from './har.ts';
import type { Known } from './redaction/redact.ts';

const MAX_LOGGED = 500;

/** A failure and all that surrounds it, with nothing masked yet. It never leaves memory. */
export interface Scene {
  incident: Incident;
  known: Known;
  about: Pick<About, 'browser' | 'viewport' | 'replay' | 'missing'>;
}

export interface Account {
  /** Its last step is the one that failed. */
  flow: Flow;
  failure: Pick<Incident['failure'], 'code' | 'error' | 'cause' | 'expected' | 'actual'>;
  evidence: Evidence;
  /** Those that the flow enters, by the names that it has for them. */
  passwords: ReadonlyMap<string, string>;
}

type Observed = Pick<Incident, 'console' | 'exchanges' | 'state'> & Scene['about'];

/** The browser's jar may hold all the person's sites, of which only those that the tabs talked to belong here. */
function cookiesFor(exchanges: Exchange[], { cookies }: Traffic): State['cookies'] {
  const hosts = [...new Set(exchanges.map(({ url }) => new URL(url).hostname))];
  const isForAHost = (domain: string) =>
    hosts.some((host) => (domain.startsWith('.') ? `.${host}`.endsWith(domain) : host === domain));
  return cookies
    .filter(({ domain }) => isForAHost(domain))
    .map(({ name, value, domain, path, httpOnly, secure, sameSite }) => ({
      name,
      value,
      domain,
      path,
      httpOnly,
      secure,
      sameSite,
    }));
}

function storageOf(tapes: Traffic[]): State['storage'] {
  // An earlier tab's view of an origin is the starting one, so it is written last.
  const byOrigin = new Map(tapes.toReversed().flatMap((tape) => [...tape.storage]));
  return [...byOrigin.values()].filter(
    ({ origin, localStorage, sessionStorage }) =>
      origin.startsWith('http') && Object.keys({ ...localStorage, ...sessionStorage }).length > 0,
  );
}

async function fromTapes(session: Session, first: Traffic, tapes: Traffic[], until: number): Promise<Observed> {
  const taped = (await Promise.all(tapes.map((tape) => tape.exchanges.all())))
    .flat()
    .filter(({ time }) => time < until);
  const exchanges = taped.filter(({ url }) => !session.isRefused(url)).sort((a, b) => a.time - b.time);
  const messages = tapes
    .flatMap((tape) => tape.log.messages)
    .filter(({ source, time }) => time < until && !session.isRefused(source))
    .sort((a, b) => a.time - b.time);
  const bodiless = exchanges.filter(({ status, body, error }) => status && !body && !error).length;
  const missing = [
    taped.length > exchanges.length &&
      `${plural(taped.length - exchanges.length, 'request')} that the origin rules refuse.`,
    bodiless > 0 && `The bodies of ${plural(bodiless, 'response')}, which were too large, unfinished or not kept.`,
    tapes.some((tape) => tape.exchanges.isFull) && 'Requests past the most that are kept of one tab.',
    tapes.some((tape) => tape.exchanges.hasSockets) && 'WebSocket messages. Offline, a socket does not connect.',
  ];
  return {
    console: messages.map(({ level, text, count, stack, url }) => ({ level, text, count, stack, url })),
    exchanges,
    state: {
      cookies: cookiesFor(exchanges, first),
      storage: storageOf(tapes).filter(({ origin }) => !session.isRefused(origin)),
    },
    browser: { name: session.host.driver.name, version: first.browser },
    viewport: first.viewport?.width ? first.viewport : undefined,
    replay: 'offline',
    missing: missing.filter((gap) => typeof gap === 'string'),
  };
}

export interface Whereabouts {
  /** The tabs of the steps, in the order of opening. */
  tabIds: string[];
  /** Epoch milliseconds: what began later came after the failure. */
  until?: number;
  /** Calls a tool on the tab of the failure. */
  ask(tool: string, args: object): Promise<Result>;
}

/** What is left where no tape ran: messages and requests as the tools show them. */
async function fromLogs(session: Session, ask: Whereabouts['ask']): Promise<Observed> {
  const { messages = [] } = await ask('console_messages', { limit: MAX_LOGGED });
  const { requests = [], coverage } = await ask('network_requests', { limit: MAX_LOGGED, include_query: true });
  const hasDevTools = (coverage as { source?: string } | undefined)?.source === 'devtools';
  const remedy = session.trafficRecorders
    ? "They are kept only for the newest of a session's own tabs."
    : 'Run the flow with --bugs, or through run_flows.';
  const logged = (requests as Evidence['failedRequests']).filter(({ url }) => URL.canParse(url));
  return {
    console: messages as Incident['console'],
    exchanges: logged.map((request) => exchangeOfLogged(request, Date.now())),
    state: { cookies: [], storage: [] },
    browser: { name: session.host.driver.name },
    replay: 'live',
    missing: [`Bodies, cookies and storage. ${hasDevTools ? remedy : ADD_DEVTOOLS}`],
  };
}

export function observe(session: Session, { tabIds, until = Infinity, ask }: Whereabouts): Promise<Observed> {
  const first = session.trafficRecorders?.of(tabIds[0] ?? '');
  const tapes = tabIds.flatMap((id) => session.trafficRecorders?.of(id) ?? []);
  return first ? fromTapes(session, first, tapes, until) : fromLogs(session, ask);
}

export function sceneOf(session: Session, { flow, failure, evidence, passwords }: Account, observed: Observed): Scene {
  const { console: messages, exchanges, state, ...about } = observed;
  const { code, error, cause = {}, expected, actual } = failure;
  const { screenshot, outline, url } = evidence;
  const secrets = [...session.host.secrets.byName].map(([name, { value }]) => [name, value] as const);
  return {
    incident: {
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
  };
}
