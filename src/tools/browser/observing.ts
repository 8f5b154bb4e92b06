import { tolerate } from '../../core/errors.ts';
import { originOf } from '../../core/origins.ts';
import type { Unwatched } from '../../drivers/capabilities.ts';
import type { ConsoleEntry, TabLog } from '../../drivers/log.ts';
import { maskCredentials, withoutQueries } from '../../privacy/credentials.ts';
import type { Session } from '../../session/session.ts';
import { Recording } from '../../tab/recording.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';

type Topic = 'console' | 'network';

interface Coverage {
  /** How the page was watched: through DevTools, by a script in the page, or by resource timing alone. */
  source: 'devtools' | 'recorder' | 'timing';
  /** What could not be seen that way. */
  missing: string[];
}

const TIMING_GAPS = 'methods, headers, the status of cross-origin requests, and requests that got no response';

const WORKER_CONSOLE = 'Console output and errors of shared workers and service workers.';
const UNWATCHED: Record<Unwatched, Partial<Record<Topic, string>>> = {
  workers: {
    console: WORKER_CONSOLE,
    network: 'The requests of shared workers, and of service workers in a tab that open_url did not make.',
  },
  workerConsole: { console: WORKER_CONSOLE },
  socketMessages: { network: 'The messages on WebSockets that were opened before the tab was first used here.' },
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
  const gapsOf = (kind: Unwatched) => topics.flatMap((topic) => UNWATCHED[kind][topic] ?? []);
  const unwatched = [...new Set([...(tab.link.events?.unwatched ?? [])].flatMap(gapsOf))];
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

/** The tab's log. Where a recording is needed and allowed, it starts with the next document that is asked anything. */
export async function startLog(tab: Tab, { session, given }: Call) {
  const { events } = tab.link;
  const recording = events?.hasCompleteLog ? undefined : recordingOf(tab);
  const isOursOrNamed = session.tabs.has(tab.id) || given.tab_id !== undefined;
  if (!events && isOursOrNamed && !session.host.settings.readOnly) await recording?.allowRecorder();
  return { recording, log: recording?.log ?? (events?.log as TabLog) };
}

/** Brings a tab's log up to date, and says what it cannot hold. */
export async function observe(tab: Tab, call: Call, topics: Topic[]): Promise<{ log: TabLog; coverage: Coverage }> {
  const { events } = tab.link;
  const { recording, log } = await startLog(tab, call);
  // The page's reply brings what it has recorded.
  const options = { isNewDocument: recording !== undefined, failIfLoading: Boolean(events) };
  const ping = tab.mainFrame.call('ping', undefined, options);
  // A log that events fill can be read while the page is stuck too, which is when it is most wanted.
  const reply = await (events ? ping.catch(tolerate('dialog_open', 'tab_loading', 'tab_unresponsive')) : ping);
  if (reply === undefined) await tab.checkAddress();
  return { log, coverage: coverageOf(tab, recording, call, topics) };
}

/** Secrets go first, because `shorten` could cut through one. */
export function safeText(session: Session, text: string, shorten = (whole: string) => whole): string {
  return maskCredentials(shorten(session.passwords.maskAnywhere(session.mask(text))));
}

/** The messages that the agent may see. */
export function visibleMessages(session: Session, log: TabLog): ConsoleEntry[] {
  return log.messages.filter(({ source }) => !session.isRefused(source));
}

function presentMessage(session: Session, { level, text, count, stack, url }: ConsoleEntry) {
  return {
    level,
    text: safeText(session, text),
    count: count > 1 ? count : undefined,
    stack: stack && safeText(session, stack, withoutQueries),
    url: url && (session.isRefused(url) ? originOf(url) : safeText(session, url, withoutQueries)),
  };
}

/** Messages of one log as the agent may see them, with their stacks put through source maps. */
export async function presentMessages(session: Session, log: TabLog, entries: ConsoleEntry[]) {
  const { host } = session;
  const needsMaps = !host.isOffline && entries.some(({ stack }) => stack);
  const mapped = needsMaps ? await (await host.sourceMaps()).apply(entries, log) : entries;
  return mapped.map((entry) => presentMessage(session, entry));
}
