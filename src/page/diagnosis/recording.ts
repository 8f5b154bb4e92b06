import { exportsOf } from '../../core/bundles.ts';
import { excerpt } from '../../core/excerpt.ts';
import { TIMING_BUFFER_SIZE } from '../reading/pending-scripts.ts';
import { navigationTiming } from '../reading/readiness.ts';
import { injectScript, newChannelName, onMessage } from '../scripts/main-world.ts';

const MAX_MESSAGES = 1_000;
const MAX_MESSAGE_CHARS = 20_000;

export interface RecordingRequest {
  /** Names the log that the reports go to. */
  logId: string;
  /** The recorder's source, where it may be put into the page's own world. */
  recorder?: string;
  /** Epoch milliseconds since which the host has been recording requests itself. */
  seenSince?: number;
}

interface TimedRequest {
  url: string;
  initiator: string;
  status: number;
  durationMs: number;
  time: number;
}

export interface RecorderReport {
  logId: string;
  recorder: 'running' | 'blocked' | 'absent';
  /** Unvalidated JSON from the page's own world, which the host checks. Consecutive duplicates are counted. */
  messages: { json: string; count: number; time: number }[];
  dropped: number;
  timings: TimedRequest[];
  hasTimingGap: boolean;
}

const channel = newChannelName();
let report: RecorderReport | undefined;
let observer: PerformanceObserver | undefined;
let recorder: RecorderReport['recorder'] = 'absent';
let recorderStart = Number.POSITIVE_INFINITY;
let seenSince = Number.POSITIVE_INFINITY;

function keepMessage(json: string): void {
  if (!report) return;
  const last = report.messages.at(-1);
  if (json.length > MAX_MESSAGE_CHARS) report.dropped++;
  else if (last?.json === json) last.count++;
  else report.messages.push({ json, count: 1, time: Date.now() });
  if (report.messages.length > MAX_MESSAGES) report.dropped += report.messages.shift()?.count ?? 0;
}

function keepTimings(entries: PerformanceEntry[]): void {
  for (const entry of entries as PerformanceResourceTiming[]) {
    const { name: url, initiatorType: initiator, responseStatus: status, startTime, duration } = entry;
    const time = performance.timeOrigin + startTime;
    const isRecorded = startTime >= recorderStart && /^(?:fetch|xmlhttprequest)$/.test(initiator);
    const isBrowsersOwn = initiator === 'other' && url.endsWith('/favicon.ico');
    if (!report || isRecorded || isBrowsersOwn || time >= seenSince) continue;
    report.timings.push({ url: excerpt(url, 2_000, ''), initiator, status, durationMs: Math.round(duration), time });
    if (report.timings.length > MAX_MESSAGES) report.timings.shift();
  }
}

export function startRecording(request: RecordingRequest): void {
  if (request.recorder && recorder === 'absent') {
    onMessage(channel, keepMessage);
    const isRunning = injectScript(`${exportsOf(request.recorder)}.record("${channel}")`);
    recorder = isRunning ? 'running' : 'blocked';
    if (isRunning) recorderStart = performance.now();
  }
  if (report?.logId === request.logId) return;

  const hasTimingGap = performance.getEntriesByType('resource').length >= TIMING_BUFFER_SIZE;
  report = { logId: request.logId, recorder, messages: [], dropped: 0, timings: [], hasTimingGap };
  seenSince = request.seenSince ?? Number.POSITIVE_INFINITY;
  const own = navigationTiming();
  keepTimings(own ? [own] : []);
  observer?.disconnect();
  observer = new PerformanceObserver((list) => keepTimings(list.getEntries()));
  observer.observe({ type: 'resource', buffered: true });
}

/** The report is sent with every answer, so that little is lost when the document unloads. */
export function takeRecorded(): RecorderReport | undefined {
  if (!report) return undefined;
  keepTimings(observer?.takeRecords() ?? []);
  const taken = { ...report, recorder };
  report = { ...report, messages: [], dropped: 0, timings: [] };
  return taken;
}
