import { exportsOf } from '../../../core/bundles.ts';
import { ignore } from '../../../core/errors.ts';
import { source as geolocationBundle } from '../../../generated/page-geolocation.ts';
import type { Emulation, MockFinder, Overrides } from '../../overrides.ts';
import { AUTO_ATTACH, onChild } from '../auto-attach.ts';
import type { Session } from '../puppeteer.ts';
import { purgeRequestRecords } from '../request-records.ts';
import type { DevToolsTab } from '../tab.ts';
import { emulateEnvironment, emulateScreen, type Resolved, resolveEmulation } from './emulation.ts';
import { answerPaused } from './mocking.ts';

const NO_BODIES = { maxTotalBufferSize: 0, maxResourceBufferSize: 0 };

/** It has a DevTools session of its own, so the browser undoes its changes when that ends, even if we are killed. */
export class DevToolsOverrides implements Overrides {
  /** The tab's session and those of its workers and remote frames, each with its script for the location. */
  readonly #sessions = new Map<Session, { identifier: string } | undefined>();
  #resolved: Resolved | undefined;
  #findMock: MockFinder | undefined;

  constructor(
    private readonly tab: DevToolsTab,
    private readonly session: Session,
  ) {
    this.#listenTo(session);
  }

  #listenTo(session: Session): void {
    this.#sessions.set(session, undefined);
    session.on('Fetch.requestPaused', (paused) => answerPaused(session, paused, this.#findMock).catch(ignore));
    onChild(session, (child, { type }) => {
      // A service worker also serves the person's tabs, so it is left as it is.
      if (type !== 'iframe' && type !== 'worker') return false;
      this.#listenTo(child);
      this.#switchInterception(child).catch(ignore);
      this.#emulateIn(child).catch(ignore);
      return true;
    });
    session.on('Target.detachedFromTarget', () => {
      for (const each of this.#sessions.keys()) if (each.detached) this.#sessions.delete(each);
    });
    purgeRequestRecords(session, () => !this.#resolved?.emulation.network && !this.#findMock);
    session.send('Target.setAutoAttach', AUTO_ATTACH).catch(ignore);
    session.send('Page.enable').catch(ignore);
    session.send('Network.enable', NO_BODIES).catch(ignore);
  }

  /** Only the tab's own session must succeed. A frame may go at any moment, or share a process that is already set. */
  async #inEachSession(work: (session: Session) => Promise<unknown>): Promise<void> {
    const inFrames = [...this.#sessions.keys()].filter((each) => each !== this.session).map(work);
    await Promise.all([work(this.session), Promise.allSettled(inFrames)]);
  }

  async #moveTo(session: Session, place: Emulation['geolocation']): Promise<void> {
    const earlier = this.#sessions.get(session);
    if (!earlier && !place) return;
    if (earlier) session.send('Page.removeScriptToEvaluateOnNewDocument', earlier).catch(ignore);
    const source = `${exportsOf(geolocationBundle)}.moveTo(${JSON.stringify(place ?? null)})`;
    const script = await session.send('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true });
    this.#sessions.set(session, script);
  }

  async #emulateIn(session: Session): Promise<void> {
    if (!this.#resolved) return;
    await Promise.all([
      emulateEnvironment(session, this.#resolved),
      this.#moveTo(session, this.#resolved.emulation.geolocation),
    ]);
  }

  #switchInterception(session: Session): Promise<unknown> {
    const isOn = this.#findMock !== undefined;
    return Promise.all([
      isOn ? session.send('Fetch.enable', { patterns: [{ urlPattern: 'http*' }] }) : session.send('Fetch.disable'),
      // A request that a service worker answers is never paused.
      session.send('Network.setBypassServiceWorker', { bypass: isOn }),
    ]);
  }

  async emulate(emulation: Emulation): Promise<Emulation> {
    const resolved = await resolveEmulation(emulation);
    this.#resolved = resolved;
    // A screenshot puts back the screen that its own session had set, so that session has to set it.
    await Promise.all([
      emulateScreen(this.tab.session, resolved),
      this.#inEachSession((each) => this.#emulateIn(each)),
    ]);
    return resolved.emulation;
  }

  intercept(find: MockFinder | undefined): Promise<void> {
    this.#findMock = find;
    return this.#inEachSession((each) => this.#switchInterception(each));
  }

  async undo(): Promise<void> {
    const resetting = this.#resolved && this.emulate({}).catch(ignore);
    await Promise.all([this.intercept(undefined).catch(ignore), resetting]);
    await this.session.detach().catch(ignore);
  }
}
