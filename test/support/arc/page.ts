import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { ignoreClosed, until } from './wait.ts';

export const NEW_TAB_URL = 'arc://newtab';

// `loading` reads false for a moment after a URL is set.
const NAVIGATION_LAG_MS = 20;

const isArcUrl = (url: string) => url.startsWith('arc:');

/** The live page of a tab. Emits `loaded` whenever a load ends, and `closed`. */
export class Page extends EventEmitter {
  /** The pending URL if there is one, else the committed one. */
  url: string;
  /** True until the first navigation starts. */
  isBeforeFirstLoad: boolean;
  showsArcPage: boolean;
  dialogOpen = false;
  /** The page asked for a tab without an opener, as a middle click does. */
  askedForTab = false;
  closed = false;
  targetId?: string;
  chromiumWindowId?: number;
  ready: Promise<void>;

  #chromium;
  #sessionId?: string;
  #committedUrl?: string;
  #queuedNavigation?: symbol;
  #loads = new Set();
  #startsOnBlank: boolean;

  /** `target` resolves to a DevTools session on a page that is paused before its first script. */
  constructor(chromium, target: Promise<{ targetId: string; sessionId: string }>, { popup = false } = {}) {
    super();
    this.setMaxListeners(0);
    this.#chromium = chromium;
    this.url = popup ? 'about:blank' : NEW_TAB_URL;
    this.isBeforeFirstLoad = this.showsArcPage = this.#startsOnBlank = !popup;
    this.ready = target.then((attached) => this.#attach(attached)).catch(() => this.markClosed());
  }

  get loading() {
    return this.#loads.size > 0;
  }

  get settled() {
    return this.closed || this.dialogOpen || (!this.loading && !this.#queuedNavigation);
  }

  send(method: string, params = {}) {
    return this.#chromium.send(method, params, this.#sessionId);
  }

  /** Returns at once, as Arc does. The load starts a moment after `prepared` resolves. */
  navigate(url: string, prepared: Promise<unknown> = this.ready) {
    const navigation = Symbol(url);
    this.url = url;
    this.#queuedNavigation = navigation;
    prepared
      .then(() => delay(NAVIGATION_LAG_MS))
      .then(() => this.#queuedNavigation === navigation && this.#load(url, navigation));
  }

  async reload() {
    if (!this.isBeforeFirstLoad) await this.send('Page.reload').catch(ignoreClosed);
  }

  async stop() {
    await until(() => !this.#queuedNavigation);
    // Chromium refuses the command for the instant in which a document is swapped.
    await until(async () => this.closed || (await this.#succeeds('Page.stopLoading')));
    await until(() => this.settled, 1000);
  }

  async close() {
    await this.ready;
    // Chromium forgets a close that arrives while a navigation commits, so ask until it is done.
    await until(async () => {
      await this.#chromium.send('Target.closeTarget', { targetId: this.targetId }).catch(() => this.markClosed());
      return until(() => this.closed, 600);
    });
  }

  markClosed() {
    this.closed = true;
    this.#loads.clear();
    if (this.#sessionId) this.#chromium.removeAllListeners(this.#sessionId);
    this.emit('closed');
  }

  async #attach({ targetId, sessionId }) {
    this.targetId = targetId;
    this.#sessionId = sessionId;
    this.#chromium.on(sessionId, (method, params) => this.#observe(method, params));
    const enabled = this.send('Page.enable').catch(ignoreClosed);
    this.send('Runtime.runIfWaitingForDebugger').catch(ignoreClosed);
    this.chromiumWindowId = (await this.#chromium.send('Browser.getWindowForTarget', { targetId })).windowId;
    // A popup's renderer may not answer until its server does.
    if (this.isBeforeFirstLoad) await enabled;
  }

  async #load(url: string, navigation: symbol) {
    this.#queuedNavigation = undefined;
    this.isBeforeFirstLoad = false;
    this.showsArcPage = isArcUrl(url);
    this.#loads.add(navigation);
    const { errorText } = await this.send('Page.navigate', { url: isArcUrl(url) ? 'about:blank' : url }).catch(() => ({
      errorText: 'net::ERR_ABORTED',
    }));
    if (errorText === 'net::ERR_ABORTED') {
      if (this.url === url) this.url = this.#committedUrl ?? url;
    } else if (this.#startsOnBlank) {
      // The blank page on which Chromium makes a tab is no part of an Arc tab's history.
      this.#startsOnBlank = isArcUrl(url);
      await until(async () => this.closed || (await this.#succeeds('Page.resetNavigationHistory')));
    }
    this.#endLoad(navigation);
  }

  #succeeds(method: string) {
    return this.send(method).then(
      () => true,
      () => false,
    );
  }

  #endLoad(load) {
    if (this.#loads.delete(load) && !this.loading) this.emit('loaded');
  }

  #commit(url: string) {
    if (this.isBeforeFirstLoad || (this.showsArcPage && url === 'about:blank')) return;
    this.showsArcPage = false;
    this.#committedUrl = url;
    if (!this.#queuedNavigation) this.url = url;
  }

  #observe(method: string, { frame, frameId, url, navigationType, disposition }) {
    switch (method) {
      case 'Page.frameStartedNavigating':
        if (!this.isBeforeFirstLoad && !/sameDocument/i.test(navigationType)) this.#loads.add(frameId);
        break;
      case 'Page.frameStoppedLoading':
      case 'Page.frameDetached':
        this.#endLoad(frameId);
        break;
      case 'Page.frameNavigated':
        if (frame.parentId) break;
        // The old document's frames send no event when their loads end.
        for (const load of this.#loads) if (typeof load === 'string' && load !== frame.id) this.#endLoad(load);
        this.#commit(frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ''));
        break;
      case 'Page.navigatedWithinDocument':
        if (frameId === this.targetId) this.#commit(url);
        break;
      case 'Page.frameRequestedNavigation':
        if (disposition === 'newTab' || disposition === 'newWindow') this.askedForTab = true;
        break;
      case 'Page.javascriptDialogOpening':
      case 'Page.javascriptDialogClosed':
        this.dialogOpen = method === 'Page.javascriptDialogOpening';
        break;
    }
  }
}
