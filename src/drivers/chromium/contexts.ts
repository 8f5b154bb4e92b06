import { ignore } from '../../core/errors.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';

/**
 * Browser contexts by name, each with cookies and storage of its own. A context's window is slow to make, but none is
 * used twice: DevTools cannot clear its client hints or connections, and a closed page's beacon may still set a cookie.
 */
export class Contexts {
  readonly #byName = new Map<string, { id: Promise<string>; browser: DevToolsBrowser }>();

  async #create(browser: DevToolsBrowser): Promise<string> {
    const { browserContextId } = await browser.send('Target.createBrowserContext', { disposeOnDetach: true });
    browser.downloads.enable(browserContextId);
    return browserContextId;
  }

  /** A context goes with its connection, so a browser that has started again gets a new one. */
  named(name: string, browser: DevToolsBrowser): Promise<string> {
    const known = this.#byName.get(name);
    const context = known?.browser === browser ? known : { id: this.#create(browser), browser };
    this.#byName.set(name, context);
    return context.id;
  }

  /** Closes every page of the context, also a pop-up that no call has seen. */
  dispose(name: string): void {
    const context = this.#byName.get(name);
    this.#byName.delete(name);
    context?.id
      .then((browserContextId) => context.browser.connection.send('Target.disposeBrowserContext', { browserContextId }))
      .catch(ignore);
  }
}
