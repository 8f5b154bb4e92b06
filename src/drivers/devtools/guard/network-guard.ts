import { ignore } from '../../../core/errors.ts';
import { type OriginPolicy, withoutFragment } from '../../../core/origins.ts';
import type { DevToolsBrowser } from '../browser.ts';
import type { Protocol, Session } from '../puppeteer.ts';
import { answerRequest, DOCUMENT_REQUESTS, TabGuard } from './tab-guard.ts';

/** A click entitles a page to open a tab for this long. */
const USER_ACTIVATION_MS = 5_000;

/** Applies the origin rules at the network, to some tabs of a browser and to the tabs that those open. */
export class NetworkGuard {
  readonly #starting = new Map<string, Promise<TabGuard | undefined>>();
  readonly #guards = new Map<string, TabGuard>();
  #browserSession: Promise<Session | undefined> | undefined;
  #popupWatchers = 0;

  constructor(
    private readonly browser: DevToolsBrowser,
    private readonly policy: OriginPolicy,
  ) {
    const { connection } = browser;
    connection.on('Target.targetCreated', ({ targetInfo }) => void this.#guardIfPopup(targetInfo));
    connection.on('Target.targetDestroyed', ({ targetId }) => this.remove(targetId));
    connection.on('Browser.downloadWillBegin', (download) => {
      const targetId = [...this.#guards].find(([, guard]) => guard.refusesDownload(download))?.[0];
      if (targetId) browser.downloads.discard(download.guid, targetId).catch(ignore);
    });
  }

  find(targetId: string): TabGuard | undefined {
    return this.#guards.get(targetId);
  }

  remove(targetId: string): void {
    this.#guards.get(targetId)?.detach();
    this.#starting.delete(targetId);
    this.#guards.delete(targetId);
  }

  /** Gives nothing if the tab has closed. */
  guardOf(targetId: string, onRefusedAtStart?: (reason: string) => void): Promise<TabGuard | undefined> {
    const start = async () => {
      const session = await this.browser.openSession(targetId).catch(ignore);
      if (session) this.#guards.set(targetId, new TabGuard(session, targetId, this.policy, onRefusedAtStart));
      else this.#starting.delete(targetId);
      return this.#guards.get(targetId);
    };
    const starting = this.#starting.get(targetId) ?? start();
    this.#starting.set(targetId, starting);
    return starting;
  }

  /** A middle click gives its tab no opener, so that tab is known by the address that the page asked for. */
  #openerOf({ openerId }: Protocol.Target.TargetInfo, url?: string): TabGuard | undefined {
    if (openerId) return this.#guards.get(openerId);
    const opener = [...this.#guards.values()].find(
      ({ popupUrl }) => popupUrl && url && withoutFragment(popupUrl) === url,
    );
    if (opener) opener.popupUrl = undefined;
    return opener;
  }

  #guardIfPopup(target: Protocol.Target.TargetInfo, url?: string): Promise<TabGuard | undefined> | undefined {
    const { targetId } = target;
    const opener = this.#starting.has(targetId) ? undefined : this.#openerOf(target, url);
    if (!opener?.isOn) return this.#starting.get(targetId);
    const closeUnused = (reason: string) => {
      opener.refusals.ofPage = { reason };
      this.browser.send('Target.closeTarget', { targetId }).catch(ignore);
    };
    return this.guardOf(targetId, closeUnused).then((guard) => {
      guard?.hold();
      return guard;
    });
  }

  async #openBrowserSession(): Promise<Session | undefined> {
    const { browser } = this;
    const attached = await browser.send('Target.attachToBrowserTarget').catch(ignore);
    const session = (attached && browser.connection.session(attached.sessionId)) ?? undefined;
    session?.on('Fetch.requestPaused', async (paused) => {
      const target = browser.newTargets.find(({ targetId }) => targetId === paused.frameId);
      const guard = target && (await this.#guardIfPopup(target, paused.request.url));
      answerRequest(session, paused.requestId, (await guard?.refuses(paused)) ?? false);
    });
    return session;
  }

  /**
   * A new tab sends its first request before anything can attach to it, so only the browser as a whole can pause that.
   * Every tab's navigations then wait for this process, so in someone else's browser it lasts only while a pop-up can
   * come of a call. This gives the function to call when the call ends.
   */
  async watchPopups(): Promise<() => void> {
    this.#browserSession ??= this.#openBrowserSession();
    const session = await this.#browserSession;
    if (this.#popupWatchers++ === 0) session?.send('Fetch.enable', DOCUMENT_REQUESTS).catch(ignore);
    const stop = () => {
      if (--this.#popupWatchers === 0) session?.send('Fetch.disable').catch(ignore);
    };
    return () => {
      if (!this.browser.isOwn) setTimeout(stop, USER_ACTIVATION_MS).unref();
    };
  }
}
