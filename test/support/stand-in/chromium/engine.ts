import { type Engine, WINDOW_SIZE } from '../engine.ts';
import { ignoreClosed } from '../wait.ts';
import { ChromiumPage } from './page.ts';
import { Chromium } from './process.ts';

/** A new page shows `newTabUrl`, and every URL of that scheme is a page of the browser's own. */
export async function startChromiumEngine(folder: string, { newTabUrl, devtools = false }): Promise<Engine> {
  const engine = new ChromiumEngine(await Chromium.launch(folder, devtools), newTabUrl);
  await engine.start();
  return engine;
}

/**
 * The pages of the one Chromium. Each gets a Chromium window of its own, minimized to hide it, because a tab cannot be
 * moved between windows over DevTools and several windows must be able to show a page at once.
 */
class ChromiumEngine implements Engine {
  /** Page targets that neither the app nor one of its pages made. */
  #strays: { targetId: string; url: string }[] = [];
  onPopup: (page: ChromiumPage, opener: ChromiumPage) => void;

  #chromium;
  #newTabUrl: string;
  #pages = new Set<ChromiumPage>();
  #creations = new Set<Promise<unknown>>();
  #madeTargets = new Set<string>();
  #sessions = new Map<string, string>();
  #shownInWindow = new Map<number, ChromiumPage | undefined>();
  #arranging = Promise.resolve();
  #classifying = Promise.resolve();

  constructor(chromium, newTabUrl: string) {
    this.#newTabUrl = newTabUrl;
    this.#chromium = chromium;
    chromium.on('Target.attachedToTarget', (attached) => {
      this.#sessions.set(attached.targetInfo.targetId, attached.sessionId);
      this.#classifying = this.#classifying.then(() => this.#classify(attached)).catch(ignoreClosed);
    });
    chromium.on('Target.detachedFromTarget', ({ targetId }) => {
      this.#sessions.delete(targetId);
      this.#find(targetId)?.markClosed();
    });
  }

  get debuggingUrl() {
    return this.#chromium.debuggingUrl;
  }

  stop() {
    return this.#chromium.kill();
  }

  start() {
    return this.#chromium.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: 'page' }],
    });
  }

  open() {
    const creation = this.#chromium
      .send('Target.createTarget', { url: 'about:blank', newWindow: true, ...WINDOW_SIZE })
      .then(({ targetId }) => {
        this.#madeTargets.add(targetId);
        return { targetId, sessionId: this.#sessions.get(targetId) };
      })
      .finally(() => this.#creations.delete(creation));
    this.#creations.add(creation);
    return this.#track(new ChromiumPage(this.#chromium, creation, { newTabUrl: this.#newTabUrl }));
  }

  /** They come from the browser process, which a stuck page does not hold up. */
  async titles() {
    const { targetInfos } = await this.#chromium.send('Target.getTargets');
    return new Map(targetInfos.map(({ targetId, title }) => [this.#find(targetId), title]));
  }

  async listStrays() {
    await this.#chromium.send('Target.getTargets');
    await this.#classifying;
    return [...this.#strays];
  }

  forgetStrays() {
    this.#strays = [];
  }

  arrange(isVisible: (page: ChromiumPage) => boolean) {
    this.#arranging = this.#arranging.then(async () => {
      const placed = [...this.#pages].filter((page) => page.chromiumWindowId !== undefined);
      for (const windowId of new Set(placed.map((page) => page.chromiumWindowId))) {
        const shown = placed.find((page) => page.chromiumWindowId === windowId && isVisible(page));
        if (this.#shownInWindow.has(windowId) && this.#shownInWindow.get(windowId) === shown) continue;
        this.#shownInWindow.set(windowId, shown);
        await this.#show(windowId, shown).catch(ignoreClosed);
      }
    });
    return this.#arranging;
  }

  async #show(windowId: number, page?: ChromiumPage) {
    const bounds = { windowState: page ? 'normal' : 'minimized' };
    await this.#chromium.send('Browser.setWindowBounds', { windowId, bounds });
    // A popup shares its opener's Chromium window.
    if (page) await this.#chromium.send('Target.activateTarget', { targetId: page.targetId });
  }

  #find(targetId?: string) {
    return [...this.#pages].find((page) => targetId && page.targetId === targetId);
  }

  #track(page: ChromiumPage) {
    this.#pages.add(page);
    page.once('closed', () => {
      this.#pages.delete(page);
      this.#shownInWindow.delete(page.chromiumWindowId);
    });
    return page;
  }

  async #classify({ sessionId, targetInfo: { targetId, openerId, url, subtype } }) {
    if (!openerId) await Promise.allSettled(this.#creations);
    if (this.#madeTargets.delete(targetId)) return;

    const opener = subtype ? undefined : (this.#find(openerId) ?? (await this.#findOpener()));
    if (opener) {
      const options = { newTabUrl: this.#newTabUrl, popup: true };
      const popup = new ChromiumPage(this.#chromium, Promise.resolve({ targetId, sessionId }), options);
      this.onPopup(this.#track(popup), opener);
      return;
    }
    if (!subtype) this.#strays.push({ targetId, url });
    this.#chromium.send('Runtime.runIfWaitingForDebugger', {}, sessionId).catch(ignoreClosed);
    await this.#chromium.send('Target.detachFromTarget', { sessionId });
  }

  async #findOpener() {
    // The page's request comes from its renderer, and can arrive just after the target that it caused.
    await this.#chromium.send('Browser.getVersion');
    const opener = [...this.#pages].find((page) => page.askedForTab);
    if (opener) opener.askedForTab = false;
    return opener;
  }
}
