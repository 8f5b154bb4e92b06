import type { Deadline } from '../../../core/deadline.ts';
import { ADD_DEVTOOLS, hasCode, ToolError } from '../../../core/errors.ts';
import type { Exchange } from '../../../drivers/log.ts';
import { continueJob, startJob } from '../../../tab/data.ts';
import type { Frame } from '../../../tab/frame.ts';
import type { Tab } from '../../../tab/tab.ts';
import type { Sending } from './direct.ts';
import { type HttpRequest, headerList, logged, MAX_RESPONSE_BYTES, noAnswerInTime, requestFailed } from './request.ts';

const TRIAL_MS = 5_000;
/** The page gives up a little later than we do, so that a time-out is never taken for a failure. */
const PAGE_MARGIN_MS = 1_000;
const UNKNOWN_REASON =
  'the server is down, or it redirects to another origin, which a page does not follow. Over Apple Events a page ' +
  `sends the request, and is not told why it failed. ${ADD_DEVTOOLS.slice(0, -1)}`;

type PageRequest = Omit<HttpRequest, 'secrets'>;

async function start(tab: Tab, { url, method, headers, body }: PageRequest, wait: Deadline): Promise<Frame> {
  const limits = { maxBytes: MAX_RESPONSE_BYTES, timeoutMs: wait.remainingMs + PAGE_MARGIN_MS };
  const request = { url, method, headers, body, ...limits };
  const { frame, value: refused } = await startJob(tab, 'startRequest', request, { changesPage: true });
  if (refused.length === 0) return frame;
  const problem = `Over Apple Events a page sends the request, and a page may not set ${refused.join(', ')}.`;
  throw new ToolError('unsupported', `${problem} Nothing was sent. ${ADD_DEVTOOLS}`);
}

async function receive(frame: Frame, url: string, wait: Deadline) {
  const pieces: Buffer[] = [];
  for (let offset = 0; offset <= 2 * MAX_RESPONSE_BYTES; ) {
    const progress = await continueJob(frame, 'continueRequest', { offset }).catch((error: unknown) => {
      if (!hasCode(error, 'navigation_failed')) throw error;
      throw new ToolError('outcome_unknown', 'The request was sent, but its tab left the page before the answer came.');
    });
    if ('error' in progress) return undefined;
    if ('isPending' in progress) {
      if (wait.expired) throw noAnswerInTime(url);
      await wait.pause();
      continue;
    }
    const piece = Buffer.from(progress.base64, 'base64');
    pieces.push(piece);
    offset += piece.length;
    if (progress.isLast) return { ...progress, body: Buffer.concat(pieces) };
  }
  return undefined;
}

/** Whether the tab shows a page of this origin whose Content Security Policy lets it send requests there. */
export async function canSendTo(tab: Tab, url: string): Promise<boolean> {
  await tab.mainFrame.call('ping', undefined);
  const { origin } = new URL(url);
  if (!tab.page?.url.startsWith(`${origin}/`)) return false;
  if (tab.state.documentThatSends === tab.page.documentId) return true;
  // A page cannot read its own policy, so it tries a request that changes nothing.
  const trial = { url: `${origin}/robots.txt`, method: 'HEAD', headers: {} };
  const wait = tab.deadline.within(TRIAL_MS);
  const answer = await receive(await start(tab, trial, wait), url, wait);
  if (answer) tab.state.documentThatSends = tab.page.documentId;
  return answer !== undefined;
}

/** Has a page of the request's own origin send it. The browser follows redirects, but only within that origin. */
export async function sendFromPage(request: HttpRequest, tab: Tab, { session, wait }: Sending): Promise<Exchange[]> {
  const frame = await start(tab, request, wait);
  let finalUrl = request.url;
  const exchange = await logged(request, session, async (unanswered) => {
    const answer = await receive(frame, request.url, wait);
    if (!answer) {
      unanswered.error = 'net::ERR_FAILED';
      throw requestFailed(request.url, UNKNOWN_REASON);
    }
    Object.assign(unanswered, {
      status: answer.status,
      responseHeaders: headerList(answer.headers),
      body: answer.body,
    });
    finalUrl = answer.url;
  });
  return [{ ...exchange, url: finalUrl }];
}
