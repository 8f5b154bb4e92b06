import { exportsOf } from '../../core/bundles.ts';
import { ignore } from '../../core/errors.ts';
import { source as storageBundle } from '../../generated/page-storage.ts';
import type { OriginStorage, StorageReport } from '../../page/bundles/storage.ts';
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
const MAX_STORAGE_CHARS = 32_000_000;

/** It listens on a DevTools session of its own, so that a tab which is not recorded pays nothing. */
export class TrafficRecorder implements Traffic {
  readonly started: Promise<void>;
  readonly log: TabLog;
  readonly exchanges = new Exchanges();
  readonly storage = new Map<string, OriginStorage>();
  cookies: Protocol.Network.Cookie[] = [];
  browser = '';
  regionalSettings: Traffic['regionalSettings'];
  readonly incompleteOrigins = new Set<string>();
  viewport: Traffic['viewport'];
  readonly #attaching: Promise<Session>;
  /** By session, the scripts that read the storage of each new document. */
  readonly #scripts = new Map<Session, Promise<{ identifier: string }[]>>();
  readonly #readOrigins = new Set<string>();
  #storageChars = 0;

  constructor(tab: DevToolsTab) {
    this.log = tab.events.log;
    this.#attaching = tab.browser.openSession(tab.targetId);
    this.started = this.#start(tab);
  }

  #noteStorage(json: string): void {
    const found: StorageReport = JSON.parse(json);
    const hasRoom = this.#storageChars + json.length <= MAX_STORAGE_CHARS;
    if ('storage' in found) {
      const { storage, ...regionalSettings } = found;
      this.regionalSettings ??= regionalSettings;
      if (this.storage.has(storage.origin) || this.incompleteOrigins.size > MAX_ORIGINS) return;
      this.incompleteOrigins.add(storage.origin);
      if (!hasRoom || this.storage.size >= MAX_ORIGINS) return;
      this.storage.set(storage.origin, storage);
    } else {
      const storage = this.storage.get(found.origin);
      if (!storage || this.#readOrigins.has(found.origin)) return;
      this.#readOrigins.add(found.origin);
      for (const session of this.#scripts.keys()) this.#readNewDocuments(session).catch(ignore);
      if (!hasRoom) return;
      if (found.indexedDB.length > 0) storage.indexedDB = found.indexedDB;
      if (found.skipped === 0) this.incompleteOrigins.delete(found.origin);
    }
    this.#storageChars += json.length;
  }

  /** Called again for each origin that has been read, so that its later documents do not copy their databases too. */
  async #readNewDocuments(session: Session): Promise<void> {
    if (session.detached) return void this.#scripts.delete(session);
    const earlier = this.#scripts.get(session);
    const known = JSON.stringify([...this.#readOrigins]);
    const add = (call: string, worldName?: string) => {
      const source = `${exportsOf(storageBundle)}.${call}`;
      return session.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName, runImmediately: !earlier });
    };
    const adding = Promise.all([add(`report(${BINDING},${known})`, WORLD_NAME), add(`announceDatabases(${known})`)]);
    this.#scripts.set(session, adding);
    await adding;
    for (const script of (await earlier) ?? []) await session.send('Page.removeScriptToEvaluateOnNewDocument', script);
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
    const forDocuments = () => [
      session.send('Page.enable'),
      session.send('Runtime.enable'),
      session.send('Runtime.addBinding', { name: BINDING, executionContextName: WORLD_NAME }),
      this.#readNewDocuments(session),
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
    this.#attaching.then((session) => session.detach()).catch(ignore);
  }
}
