import { tolerate } from '../../core/errors.ts';
import { originOf } from '../../core/origins.ts';
import { abbreviate } from '../../core/text.ts';
import type { Unwatched } from '../../drivers/capabilities.ts';
import type { ConsoleEntry, RequestEntry, TabLog } from '../../drivers/log.ts';
import { maskCredentials, maskHeaders, withoutQueries } from '../../privacy/credentials.ts';
import type { Session } from '../../session/session.ts';
import { Recording } from '../../tab/recording.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';

const MAX_URL_CHARS = 300;

type Topic = 'console' | 'network';

interface Coverage {
  source: 'devtools' | 'recorder' | 'timing';
  missing: string[];
}

const TIMING_GAPS = 'methods, headers, the status of cross-origin requests, and requests that got no response';

const UNWATCHED: Record<Unwatched, Partial<Record<Topic, string>>> = {
  workers: {
    console: 'Console output and errors of shared workers and service workers.',
    network: 'The scripts, requests and sockets of workers, service workers included.',
  },
  socketMessages: { network: 'The messages on WebSockets and event streams.' },
  webTransport: { network: 'WebTransport sessions.' },
};
const NEVER_TIMED = 'WebSockets, WebTransport, WebRTC, and the requests of frames and workers.';

function whyNoRecorder(recording: Recording, call: Call): string {
  if (recording.recorder === 'blocked') return "the page's Content Security Policy blocks the recorder";
  if (call.session.host.settings.readOnly) return 'read-only mode puts no recorder into a page';
  return "the recorder goes only into a tab that is this session's or is named by tab_id";
}

function coverageOf(tab: Tab, recording: Recording | undefined, call: Call, topics: Topic[]): Coverage {
  const about = (gaps: Record<Topic, string>) => topics.map((topic) => gaps[topic]);
  const unwatched = [...(tab.link.events?.unwatched ?? [])].flatMap((kind) =>
    topics.flatMap((topic) => UNWATCHED[kind][topic] ?? []),
  );
  if (!recording) return { source: 'devtools', missing: unwatched };
  const overflow =
    recording.hasTimingGap && topics.includes('network') ? ['Requests past the first 250 of the page.'] : [];
  if (tab.link.events) {
    const gaps = {
      console: 'Console output of pages that the tab left before it was first used here.',
      network: `Of requests from before the tab was first used here: ${TIMING_GAPS}; and the sockets and workers that were started before then.`,
    };
    return { source: 'devtools', missing: [...about(gaps), ...unwatched, ...overflow] };
  }
  const untimed = topics.includes('network') ? [NEVER_TIMED] : [];
  if (recording.recorder === 'running') {
    const gaps = {
      console:
        'Console output, exceptions and rejections from before the recorder started, and from frames and workers. It starts with the first diagnosis of a tab, and after each page load.',
      network: `Response headers, and those that the browser adds. Of requests from before the recorder started, and of all but fetch and XHR: ${TIMING_GAPS}.`,
    };
    return { source: 'recorder', missing: [...about(gaps), ...untimed, ...overflow] };
  }
  const reason = whyNoRecorder(recording, call);
  const gaps = {
    console: `All console output, exceptions and rejections: ${reason}.`,
    network: `Of all requests: ${TIMING_GAPS}; ${reason}.`,
  };
  return { source: 'timing', missing: [...about(gaps), ...untimed, ...overflow] };
}

/** The tab's recording, started if need be. One that began before DevTools was attached gives way to a new one. */
function recordingOf({ state, link: { events } }: Tab): Recording {
  const isOutdated = events && state.recording?.log !== events.log;
  if (!state.recording || isOutdated) state.recording = new Recording(events?.log, events?.attachedAt);
  return state.recording;
}

/** Brings a tab's log up to date, starting to record if that is needed and allowed, and says what it cannot hold. */
export async function observe(tab: Tab, call: Call, topics: Topic[]): Promise<{ log: TabLog; coverage: Coverage }> {
  const { events } = tab.link;
  const { session, given } = call;
  const recording = events?.hasCompleteLog ? undefined : recordingOf(tab);
  const isOursOrNamed = session.tabs.has(tab.id) || given.tab_id !== undefined;
  if (!events && isOursOrNamed && !session.host.settings.readOnly) await recording?.allowRecorder();

  // The page's reply brings what it has recorded.
  const options = { isNewDocument: recording !== undefined, failIfLoading: Boolean(events) };
  const ping = tab.mainFrame.call('ping', undefined, options);
  // A log that events fill can be read while the page is stuck too, which is when it is most wanted.
  const reply = await (events ? ping.catch(tolerate('dialog_open', 'tab_loading', 'tab_unresponsive')) : ping);
  if (reply === undefined) await tab.checkAddress();
  const log = recording?.log ?? (events?.log as TabLog);
  return { log, coverage: coverageOf(tab, recording, call, topics) };
}

/** Secrets go first, because `shorten` could cut through one. */
function safeText(session: Session, text: string, shorten = (whole: string) => whole): string {
  return maskCredentials(shorten(session.passwords.maskAnywhere(session.mask(text))));
}

/** The messages that the agent may see. */
export function visibleMessages(session: Session, log: TabLog): ConsoleEntry[] {
  return log.messages.filter(({ source }) => !session.isRefused(source));
}

export function presentMessage(session: Session, { level, text, count, stack, url }: ConsoleEntry) {
  return {
    level,
    text: safeText(session, text),
    count: count > 1 ? count : undefined,
    stack: stack && safeText(session, stack, withoutQueries),
    url: url && (session.isRefused(url) ? originOf(url) : safeText(session, url, withoutQueries)),
  };
}

export function visibleRequests(session: Session, log: TabLog): RequestEntry[] {
  return log.requests
    .filter(({ source }) => !session.isRefused(source))
    .map(({ requestHeaders, responseHeaders, ...entry }) =>
      session.isRefused(entry.url)
        ? { ...entry, url: originOf(entry.url) }
        : { ...entry, requestHeaders, responseHeaders },
    )
    .sort((a, b) => a.time - b.time);
}

/** Requests as they are shown, with those that would read alike folded into the latest. */
export function presentRequests(session: Session, entries: RequestEntry[], shows = { query: false, headers: false }) {
  const headersOf = (headers: Record<string, string> | undefined) => {
    if (!shows.headers || !headers) return undefined;
    const shown = Object.entries(headers).map(([name, value]) => {
      const masked = session.mask(value);
      return [name, name === 'referer' && !shows.query ? withoutQueries(masked) : masked];
    });
    return maskHeaders(Object.fromEntries(shown));
  };
  const urlOf = (url: string) =>
    safeText(session, url, (whole) => (shows.query ? whole : whole.replace(/[?#].*/s, '')));
  const shown = entries.map((entry) => ({
    method: entry.method,
    url: abbreviate(urlOf(entry.url), shows.query ? 2_000 : MAX_URL_CHARS),
    type: entry.type,
    status: entry.status,
    error: entry.error,
    durationMs: entry.durationMs,
    pending: entry.durationMs === undefined || undefined,
    requestHeaders: headersOf(entry.requestHeaders),
    responseHeaders: headersOf(entry.responseHeaders),
  }));
  const folded = new Map<string, (typeof shown)[number] & { count?: number }>();
  for (const request of shown) {
    const key = JSON.stringify([request.method, request.url, request.status, request.error, request.pending]);
    const earlier = folded.get(key);
    folded.delete(key);
    folded.set(key, { ...request, count: earlier && (earlier.count ?? 1) + 1 });
  }
  return [...folded.values()];
}
