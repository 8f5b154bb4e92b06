import { Mutex } from 'async-mutex';
import type { DevToolsBrowser } from '../devtools/browser.ts';
import { ifRefused } from '../devtools/errors.ts';
import type { Protocol } from '../devtools/puppeteer.ts';

/**
 * Chromium drops the cookies that have no expiry date when a profile's last window closes. This carries them over to
 * the next tab. A context that we made keeps its cookies by itself.
 */
export class SessionCookies {
  /** Of two tabs that close together, neither would seem to be the last. */
  readonly #mutex = new Mutex();
  #kept: Protocol.Network.Cookie[] = [];

  constructor(private readonly browser: DevToolsBrowser) {}

  async #tabIdsInProfile(): Promise<string[]> {
    const { browser } = this;
    const [pages, made] = await Promise.all([browser.pageTargets(), browser.send('Target.getBrowserContexts')]);
    return pages
      .filter(({ browserContextId = '' }) => !made.browserContextIds.includes(browserContextId))
      .map(({ targetId }) => targetId);
  }

  async keepAcross(tabId: string, close: () => Promise<void>): Promise<void> {
    if (!(await this.#tabIdsInProfile()).includes(tabId)) return close();
    await this.#mutex.runExclusive(async () => {
      if ((await this.#tabIdsInProfile()).some((id) => id !== tabId)) return close();
      const { cookies } = await this.browser.send('Storage.getCookies');
      await close();
      this.#kept = cookies.filter(({ session, partitionKeyOpaque }) => session && !partitionKeyOpaque);
    });
  }

  /** For when the profile has a tab again, which is still blank. */
  async restore(): Promise<void> {
    // If the browser refuses one cookie, the others must still be set.
    const set = ({ expires, ...cookie }: Protocol.Network.Cookie) =>
      this.browser.send('Storage.setCookies', { cookies: [cookie] }).catch(ifRefused);
    await this.#mutex.runExclusive(() => Promise.all(this.#kept.splice(0).map(set)));
  }
}
