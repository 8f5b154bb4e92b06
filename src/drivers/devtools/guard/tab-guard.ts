import { Deadline } from '../../../core/deadline.ts';
import { ignore } from '../../../core/errors.ts';
import { keepNewest } from '../../../core/newest.ts';
import { type OriginPolicy, refusalOf } from '../../../core/origins.ts';
import { onChild } from '../auto-attach.ts';
import type { Protocol, Session } from '../puppeteer.ts';
import { purgeRequestRecords } from '../request-records.ts';
import { ServiceWorkerBypass } from './service-worker-bypass.ts';

export const DOCUMENT_REQUESTS: Protocol.Fetch.EnableRequest = {
  patterns: [{ urlPattern: 'http*', resourceType: 'Document' }],
};
const MAX_FRAMES = 1_000;
/** A frame's request follows within this time of the page asking for it. */
const FRAME_REQUEST_STARTS_MS = 250;

/** What is known of a frame's latest navigation. */
interface FrameNavigation {
  /** What a page last asked of the frame, and the session that told of it. */
  asked?: { url: string; reason: string; session: Session };
  /** Where the navigation began, before any redirect. */
  startUrl?: string;
  /** The browser is putting back what the frame showed before. */
  isRestored?: boolean;
  /** When it began, until its request has been judged. */
  pendingSince?: number;
}

async function sourceOfFrame(session: Session, frameId: string): Promise<string | undefined> {
  const { backendNodeId } = await session.send('DOM.getFrameOwner', { frameId });
  const { attributes = [] } = (await session.send('DOM.describeNode', { backendNodeId })).node;
  return attributes.find((_, index) => index % 2 === 1 && attributes[index - 1] === 'src');
}

/** Whether a frame is loading what its element names, as against being sent somewhere by a link, a form or a script. */
async function isEmbedding(frameId: string, { asked, startUrl, isRestored }: FrameNavigation = {}): Promise<boolean> {
  if (isRestored) return true;
  if (!asked || asked.url !== startUrl) return false;
  if (asked.reason !== 'other') return asked.reason === 'initialFrameNavigation';
  // The browser gives this reason both for a frame that loads lazily and for `window.open` into a frame.
  const source = await sourceOfFrame(asked.session, frameId).catch(ignore);
  return Boolean(source && URL.canParse(source, startUrl) && new URL(source, startUrl).href === startUrl);
}

/** Lets a paused request go, or aborts it, which unlike any other failure leaves the tab on its page. */
export function answerRequest(session: Session, requestId: string, isRefused: boolean): void {
  if (isRefused) session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }).catch(ignore);
  else session.send('Fetch.continueRequest', { requestId }).catch(ignore);
}

/** Keeps one tab and its frames from requesting a document from a refused origin. It has a session of its own. */
export class TabGuard {
  /** The person has clicked in the tab since the agent last acted in it, so where it goes is up to them. */
  isPersonInControl = false;
  /** The latest refusal of the tab's own navigation, and of that of a frame, pop-up or download of its page. */
  readonly refusals: { ofTab?: { reason: string }; ofPage?: { reason: string } } = {};
  /** Where the page last asked to open a tab. */
  popupUrl: string | undefined;
  hasLoadedPage = false;
  readonly workerBypass: ServiceWorkerBypass;
  #holders = 0;
  readonly #sessions = new Set<Session>();
  readonly #frames = new Map<string, FrameNavigation>();

  /** `onRefusedAtStart` is called if the tab is refused the first page that it asks for. */
  constructor(
    private readonly session: Session,
    private readonly targetId: string,
    private readonly policy: OriginPolicy,
    private readonly onRefusedAtStart?: (reason: string) => void,
  ) {
    this.workerBypass = new ServiceWorkerBypass(session, policy, () => this.#switchAll());
    this.#listenTo(session);
  }

  get isOn(): boolean {
    return this.#holders > 0 && !this.isPersonInControl;
  }

  /** The page has sent a frame somewhere, and the request has yet to be judged. */
  get awaitsFrameRequest(): boolean {
    const isPending = ({ pendingSince = 0 }: FrameNavigation) => Date.now() - pendingSince < FRAME_REQUEST_STARTS_MS;
    return this.isOn && [...this.#frames.values()].some(isPending);
  }

  /** The guard is on while anything holds it. This gives the function that lets go. */
  hold(): () => void {
    const change = (by: number) => {
      const wasHeld = this.#holders > 0;
      this.#holders += by;
      if (wasHeld !== this.#holders > 0) this.#switchAll();
    };
    change(1);
    return () => change(-1);
  }

  detach(): void {
    if (!this.session.detached) this.session.detach().catch(ignore);
  }

  #switchAll(): void {
    for (const session of this.#sessions) this.#switch(session);
  }

  /** Nothing is awaited, as a busy page would not answer. The browser applies these before any later command. */
  #switch(session: Session): void {
    const autoAttach = this.#holders > 0;
    (autoAttach ? session.send('Fetch.enable', DOCUMENT_REQUESTS) : session.send('Fetch.disable')).catch(ignore);
    this.workerBypass.update(session, autoAttach);
    // A frame in another process waits until it is guarded too. So does a worker, which a filter would leave waiting.
    const request = { autoAttach, waitForDebuggerOnStart: autoAttach, flatten: true };
    session.send('Target.setAutoAttach', request).catch(ignore);
  }

  #listenTo(session: Session): void {
    this.#sessions.add(session);
    purgeRequestRecords(session, () => true);
    session.on('Fetch.requestPaused', async (paused) => {
      answerRequest(session, paused.requestId, await this.refuses(paused));
    });
    session.on('Page.frameRequestedNavigation', (event) => this.#noteAsked(session, event));
    session.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
      this.#noteFrame(frameId, url, { startUrl: url, isRestored: /^(?:history|restore|reload)/.test(navigationType) });
    });
    const notePage = ({ frame }: { frame: Protocol.Page.Frame }) => {
      this.hasLoadedPage ||= frame.id === this.targetId && /^(?!about:blank$)\w+:/.test(frame.url);
    };
    session.on('Page.frameNavigated', notePage);
    onChild(session, (child, { type }) => {
      if (type !== 'iframe') return false;
      this.#listenTo(child);
      this.#switch(child);
      return true;
    });
    session.on('Target.detachedFromTarget', () => {
      for (const each of this.#sessions) if (each.detached) this.#sessions.delete(each);
    });
    session.send('Page.enable').catch(ignore);
    // A pop-up's page may have arrived before this session listened.
    session.send('Page.getFrameTree').then(({ frameTree }) => notePage(frameTree), ignore);
  }

  /** The page tells why a frame navigates, and the browser may pause the request before that event has come. */
  async #catchUpWith(frameId: string): Promise<void> {
    const { asked, startUrl } = this.#frames.get(frameId) ?? {};
    if (asked && asked.url === startUrl) return;
    const answers = [...this.#sessions].map((session) => session.send('Page.getFrameTree'));
    await new Deadline(FRAME_REQUEST_STARTS_MS).race(Promise.allSettled(answers));
  }

  #noteAsked(
    session: Session,
    { frameId, reason, disposition, url }: Protocol.Page.FrameRequestedNavigationEvent,
  ): void {
    if (disposition === 'newTab' || disposition === 'newWindow') this.popupUrl = url;
    if (disposition !== 'currentTab') return;
    this.#noteFrame(frameId, url, { asked: { url, reason, session } });
  }

  #noteFrame(frameId: string, url: string, change: FrameNavigation): void {
    if (frameId === this.targetId) return;
    const pendingSince = url.startsWith('http') ? Date.now() : undefined;
    const frame = { ...this.#frames.get(frameId), ...change, pendingSince };
    this.#frames.delete(frameId);
    this.#frames.set(frameId, frame);
    keepNewest(this.#frames, MAX_FRAMES);
  }

  /** Judges a request for a document. The browser asks again at each redirect. */
  async refuses({ frameId, request }: Protocol.Fetch.RequestPausedEvent): Promise<boolean> {
    const reason = this.isOn && refusalOf(this.policy, request.url);
    if (reason && frameId !== this.targetId) await this.#catchUpWith(frameId);
    const frame = this.#frames.get(frameId);
    if (frame) frame.pendingSince = undefined;
    if (!reason) return false;
    if (frameId === this.targetId) {
      this.refusals.ofTab = { reason };
      if (!this.hasLoadedPage) this.onRefusedAtStart?.(reason);
      return true;
    }
    // What a page embeds is its own traffic, and so is wherever a refused frame goes by itself.
    if (refusalOf(this.policy, request.headers.Referer ?? '') || (await isEmbedding(frameId, frame))) return false;
    this.refusals.ofPage = { reason };
    return true;
  }

  /** Judges a download. An embedded document is let through, and may turn out to be one. */
  refusesDownload({ frameId, url }: Protocol.Browser.DownloadWillBeginEvent): boolean {
    const isOurs = frameId === this.targetId || this.#frames.has(frameId);
    const reason = isOurs && this.isOn && url.startsWith('http') && refusalOf(this.policy, url);
    if (reason) this.refusals.ofPage = { reason };
    return Boolean(reason);
  }
}
