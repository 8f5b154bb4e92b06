import { ignore } from '../../core/errors.ts';
import { source as storageBundle } from '../../generated/page-storage.ts';
import type { OriginStorage } from '../../page/bundles/storage.ts';
import type { Traffic } from '../capabilities.ts';
import type { TabLog } from '../log.ts';
import { AUTO_ATTACH, onChild } from './auto-attach.ts';
import { releaseLoggedObjects } from './console.ts';
import { Exchanges, MAX_BODY_BYTES } from './exchanges.ts';
import type { Protocol, Session } from './puppeteer.ts';
import type { DevToolsTab } from './tab.ts';

const WORLD_NAME = 'arc-control-traffic';
const BINDING = 'reportStorage';
const BUFFERS = { maxTotalBufferSize: 4 * MAX_BODY_BYTES, maxResourceBufferSize: MAX_BODY_BYTES };
const MAX_ORIGINS = 50;
const MAX_STORAGE_CHARS = 10_000_000;

/** It listens on a DevTools session of its own, so that a tab which is not recorded pays nothing. */
export class TrafficRecorder implements Traffic {
  readonly started: Promise<void>;
  readonly log: TabLog;
  readonly exchanges = new Exchanges();
  readonly storage = new Map<string, OriginStorage>();
  cookies: Protocol.Network.Cookie[] = [];
  browser = '';
  viewport: Traffic['viewport'];
  readonly #attaching: Promise<Session | null>;
  #storageChars = 0;

  constructor(tab: DevToolsTab) {
    this.log = tab.events.log;
    const { connection } = tab.browser;
    const attached = connection.send('Target.attachToTarget', { targetId: tab.targetId, flatten: true });
    this.#attaching = attached.then(({ sessionId }) => connection.session(sessionId));
    this.started = this.#start(tab);
  }

  #noteStorage(json: string): void {
    const found: OriginStorage = JSON.parse(json);
    const hasRoom = this.storage.size < MAX_ORIGINS && this.#storageChars + json.length <= MAX_STORAGE_CHARS;
    if (this.storage.has(found.origin) || !hasRoom) return;
    this.storage.set(found.origin, found);
    this.#storageChars += json.length;
  }

  /** Chromium pauses each new frame and worker until this listens to it, so that its first request is not missed. */
  #listenTo(session: Session, owner: Session, hasDocuments: boolean): Promise<unknown> {
    this.exchanges.listenTo(session, owner);
    releaseLoggedObjects(session);
    session.on('Runtime.bindingCalled', ({ name, payload }) => name === BINDING && this.#noteStorage(payload));
    onChild(session, (child, { type }) => {
      this.#listenTo(child, owner, type === 'iframe');
      return true;
    });
    const filter = [{ type: 'iframe' }, { type: 'worker' }];
    const source = `${storageBundle};bundle.report(${BINDING})`;
    const forDocuments = () => [
      session.send('Page.enable'),
      session.send('Runtime.enable'),
      session.send('Runtime.addBinding', { name: BINDING, executionContextName: WORLD_NAME }),
      session.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD_NAME, runImmediately: true }),
    ];
    return Promise.allSettled([
      session.send('Network.enable', BUFFERS),
      // Otherwise a body goes with the document that asked for it, often before it can be read.
      session.send('Network.configureDurableMessages', BUFFERS),
      session.send('Target.setAutoAttach', { ...AUTO_ATTACH, filter }),
      ...(hasDocuments ? forDocuments() : []),
    ]);
  }

  async #start({ browser: { connection }, events }: DevToolsTab): Promise<void> {
    const session = await this.#attaching;
    if (!session) return;
    const [{ cookies }, { product }, { cssLayoutViewport }] = await Promise.all([
      session.send('Network.getAllCookies'),
      connection.send('Browser.getVersion'),
      session.send('Page.getLayoutMetrics'),
      this.#listenTo(session, session, true),
    ]);
    this.cookies = cookies;
    this.browser = product;
    this.viewport = { width: cssLayoutViewport.clientWidth, height: cssLayoutViewport.clientHeight };
    // A tab that a page opened is already loading, or has loaded, its first document.
    const backfill = () => this.exchanges.backfill(session, events.attachedAt).catch(ignore);
    session.once('Page.loadEventFired', backfill);
    await backfill();
  }

  stop(): void {
    // A recorder that is stopped while it starts fails to start, and nobody may be waiting to hear that.
    this.started.catch(ignore);
    this.#attaching.then((session) => session?.detach()).catch(ignore);
  }
}
