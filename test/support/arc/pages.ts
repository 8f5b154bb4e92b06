import { Page } from './page.ts';
import { ignoreClosed } from './wait.ts';

export const WINDOW_SIZE = { width: 1280, height: 900 };

/**
 * The pages of the one Chromium. Each gets a Chromium window of its own, minimized to hide it, because a tab cannot be
 * moved between windows over DevTools and several Arc windows must be able to show a page at once.
 */
export class Pages {
  /** Page targets that neither Arc nor one of its pages made. */
  strays: { targetId: string; url: string }[] = [];
  onPopup: (page: Page, opener: Page) => void;

  #chromium;
  #pages = new Set<Page>();
  #creations = new Set<Promise<unknown>>();
  #madeTargets = new Set<string>();
  #sessions = new Map<string, string>();
  #shownInWindow = new Map<number, Page | undefined>();
  #arranging = Promise.resolve();
  #classifying = Promise.resolve();

  constructor(chromium) {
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
    return this.#track(new Page(this.#chromium, creation));
  }

  /** Titles by target id, from the browser process, so that a stuck page does not hold up the answer. */
  async titles() {
    const { targetInfos } = await this.#chromium.send('Target.getTargets');
    return new Map<string, string>(targetInfos.map(({ targetId, title }) => [targetId, title]));
  }

  async listStrays() {
    await this.#chromium.send('Target.getTargets');
    await this.#classifying;
    return [...this.strays];
  }

  /** Shows the pages that `isVisible` picks and hides the rest. */
  arrange(isVisible: (page: Page) => boolean) {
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

  async #show(windowId: number, page?: Page) {
    const bounds = { windowState: page ? 'normal' : 'minimized' };
    await this.#chromium.send('Browser.setWindowBounds', { windowId, bounds });
    // A popup shares its opener's Chromium window.
    if (page) await this.#chromium.send('Target.activateTarget', { targetId: page.targetId });
  }

  #find(targetId?: string) {
    return [...this.#pages].find((page) => targetId && page.targetId === targetId);
  }

  #track(page: Page) {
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
      const popup = new Page(this.#chromium, Promise.resolve({ targetId, sessionId }), { popup: true });
      this.onPopup(this.#track(popup), opener);
      return;
    }
    if (!subtype) this.strays.push({ targetId, url });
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
