import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Page } from '../engine.ts';
import { ignoreClosed, until } from '../wait.ts';

// `loading` reads false for a moment after a URL is set.
const NAVIGATION_LAG_MS = 20;

export class ChromiumPage extends EventEmitter implements Page {
  url: string;
  isBeforeFirstLoad: boolean;
  showsOwnPage: boolean;
  committedAt = 0;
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
  #ownScheme: string;

  /** `target` resolves to a DevTools session on a page that is paused before its first script. */
  constructor(chromium, target: Promise<{ targetId: string; sessionId: string }>, { newTabUrl, popup = false }) {
    super();
    this.setMaxListeners(0);
    this.#chromium = chromium;
    this.url = popup ? 'about:blank' : newTabUrl;
    this.#ownScheme = new URL(newTabUrl).protocol;
    this.isBeforeFirstLoad = this.showsOwnPage = this.#startsOnBlank = !popup;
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

  async execute(expression: string) {
    // Chromium gives the same world for the same name, for as long as the document lives.
    const world = await this.send('Page.createIsolatedWorld', { frameId: this.targetId, worldName: 'AppleScript' });
    const { result, exceptionDetails } = await this.send('Runtime.evaluate', {
      expression,
      contextId: world.executionContextId,
      returnByValue: true,
      silent: true,
      allowUnsafeEvalBlockedByCSP: false,
    }).catch((error) => {
      if (/reference chain|returned by value/.test(error.message)) return { result: {} };
      throw error;
    });
    return exceptionDetails ? { thrown: exceptionDetails.exception?.className ?? 'Error' } : { value: result.value };
  }

  async evaluate(expression: string) {
    const { result, exceptionDetails } = await this.send('Runtime.evaluate', {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  async dismissDialog() {
    await this.send('Page.handleJavaScriptDialog', { accept: false });
  }

  async screenshot(format: 'png' | 'jpeg') {
    return (await this.send('Page.captureScreenshot', { format })).data;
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
    else this.#catchUp().catch(ignoreClosed);
  }

  /** A popup with no opener may commit before `Page.enable` takes effect, and then no event gives its address. */
  async #catchUp() {
    const { frame } = (await this.send('Page.getFrameTree')).frameTree;
    if (!this.#committedUrl && /^https?:/.test(frame.url)) this.#observe('Page.frameNavigated', { frame });
  }

  async #load(url: string, navigation: symbol) {
    this.#queuedNavigation = undefined;
    this.isBeforeFirstLoad = false;
    this.showsOwnPage = this.#isOwnUrl(url);
    this.#loads.add(navigation);
    const { errorText } = await this.send('Page.navigate', { url: this.#isOwnUrl(url) ? 'about:blank' : url }).catch(
      () => ({
        errorText: 'net::ERR_ABORTED',
      }),
    );
    if (errorText === 'net::ERR_ABORTED') {
      if (this.url === url) this.url = this.#committedUrl ?? url;
    } else if (this.#startsOnBlank) {
      // The blank page on which Chromium makes a tab is no part of the tab's history.
      this.#startsOnBlank = this.#isOwnUrl(url);
      await until(async () => this.closed || (await this.#succeeds('Page.resetNavigationHistory')));
    }
    this.#endLoad(navigation);
  }

  /** The browser's own pages are played by a blank one. */
  #isOwnUrl(url: string) {
    return url.startsWith(this.#ownScheme);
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
    if (this.isBeforeFirstLoad || (this.showsOwnPage && url === 'about:blank')) return;
    this.showsOwnPage = false;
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
        this.committedAt = Date.now();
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
