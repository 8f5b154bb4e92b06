import { randomUUID } from 'node:crypto';
import { Mutex } from 'async-mutex';
import { Deadline } from '../../core/deadline.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';
import { ifRefused } from '../devtools/errors.ts';
import { outcomeUnknown } from '../errors.ts';

/** Every server knows the window by its first tab, which has this address. */
export const HOME_URL = 'about:blank#arc-control-mcp';

const NEW_TAB_MS = 5_000;
/** Control and Meta together, since a Mac looks only at the second and other systems at the first. */
const OPEN_IN_BACKGROUND = { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13, modifiers: 2 | 4 } as const;

/** Runs in the first tab. Each use of its link takes one address from a queue, so that servers need no lock. */
function offerLink(url: string): void {
  const page = window as { waiting?: string[] };
  if (!page.waiting) {
    page.waiting = [];
    document.title = "Agents' window";
    const link = Object.assign(document.createElement('a'), { href: '#', rel: 'noopener' });
    link.append('Agents open their tabs in this window. Without this tab, they make another.');
    link.onclick = () => {
      const next = page.waiting?.shift();
      if (next) link.href = next;
      return next !== undefined;
    };
    document.body.append(link);
  }
  page.waiting.push(url);
  document.links[0]?.focus();
}

/**
 * The window that holds the agents' tabs. DevTools can make a window, but cannot name one for a new tab. A link that is
 * opened in the background stays in its own window and raises nothing, so the window's first tab has one.
 */
export class DedicatedWindow {
  readonly #mutex = new Mutex();

  /** Gives the id of a new blank tab. `contextIds` are the profiles that may be used. */
  openTab(browser: DevToolsBrowser, contextIds: ReadonlySet<unknown> | undefined): Promise<string> {
    return this.#mutex.runExclusive(async () => {
      const url = `about:blank#${randomUUID()}`;
      await this.#followLink(browser, await this.#homeId(browser, contextIds), url);
      const find = async () => (await browser.pageTargets()).find((target) => target.url === url)?.targetId;
      // The tab must be found and recorded even if the call has been cancelled.
      const targetId = await new Deadline(NEW_TAB_MS).poll(find);
      if (targetId) return targetId;
      throw outcomeUnknown("No tab has appeared in the agents' window. Ask the person to close it.");
    });
  }

  async #homeId(browser: DevToolsBrowser, contextIds?: ReadonlySet<unknown>): Promise<string> {
    const home = (await browser.pageTargets()).find(
      ({ url, browserContextId }) => url === HOME_URL && (contextIds?.has(browserContextId) ?? true),
    );
    // Even a window that takes no focus would cover the person's.
    const request = { url: HOME_URL, newWindow: true, background: true, windowState: 'minimized' } as const;
    return (home ?? (await browser.send('Target.createTarget', request))).targetId;
  }

  async #followLink(browser: DevToolsBrowser, homeId: string, url: string): Promise<void> {
    const session = await browser.openSession(homeId);
    try {
      // A key reaches a link only in a page that has the focus.
      await browser.replyTo(session.send('Emulation.setFocusEmulationEnabled', { enabled: true }));
      await browser.replyTo(session.send('Runtime.evaluate', { expression: `(${offerLink})(${JSON.stringify(url)})` }));
      await browser.replyTo(session.send('Input.dispatchKeyEvent', OPEN_IN_BACKGROUND));
    } finally {
      await browser.replyTo(session.detach()).catch(ifRefused);
    }
  }
}
