import { z } from 'zod/v3';
import { cut, tryParseJson } from '../core/text.ts';
import { LEVELS, TabLog } from '../drivers/log.ts';
import type { RecorderReport, RecordingRequest } from '../page/diagnosis/recording.ts';
import type { PageState } from '../page/protocol.ts';

const text = (maxChars: number) => z.string().transform((value) => cut(value, maxChars));

/** The recorder shares its world with the page, so the page can send anything in its name. */
const RECORDED = z.union([
  z.object({ level: z.enum(LEVELS), text: text(2_000), stack: text(2_000).optional() }),
  z.object({
    type: z.enum(['fetch', 'xhr']),
    method: text(20),
    url: text(2_000),
    durationMs: z.number().int().nonnegative(),
    status: z.number().int().min(100).max(999).optional(),
    error: text(200).optional(),
    requestHeaders: z.record(text(300)).optional(),
  }),
]);

const TYPES_BY_INITIATOR = new Map(
  Object.entries({
    navigation: 'document',
    iframe: 'document',
    xmlhttprequest: 'xhr',
    img: 'image',
    link: 'stylesheet',
  }),
);

/** Fills a tab's log with what its pages report of their console and requests, where the browser's events lack it. */
export class Recording {
  recorder: RecorderReport['recorder'] = 'absent';
  hasTimingGap = false;
  request: RecordingRequest;

  constructor(
    readonly log = new TabLog(),
    seenSince?: number,
  ) {
    this.request = { logId: log.id, seenSince };
  }

  async allowRecorder(): Promise<void> {
    this.request.recorder ??= (await import('../generated/page-recorder.ts')).source;
  }

  add(report: RecorderReport, page: PageState): void {
    if (report.logId !== this.log.id) return;
    const { log } = this;
    const source = page.url;
    this.recorder = report.recorder;
    this.hasTimingGap = report.hasTimingGap;
    log.dropped.messages += report.dropped;
    for (const { url, initiator, status, durationMs, time } of report.timings) {
      const type = TYPES_BY_INITIATOR.get(initiator) ?? initiator;
      log.addRequest({ url, type, status: status || undefined, durationMs, time, source });
    }
    for (const { json, count, time } of report.messages) {
      const entry = RECORDED.safeParse(tryParseJson(json)).data;
      if (!entry) continue;
      if ('level' in entry) log.addMessage({ ...entry, count, time, source }, page.documentId);
      else for (let made = 0; made < Math.min(count, 100); made++) log.addRequest({ ...entry, time, source });
    }
  }
}
