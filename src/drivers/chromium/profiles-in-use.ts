import type { DevToolsBrowser } from '../devtools/browser.ts';
import { ifRefused } from '../devtools/errors.ts';

/**
 * DevTools shows the tabs of incognito windows, and nothing tells those from the tabs of another profile. So in the
 * person's browser a profile counts only once the browser has named it as its default, which is the last one used.
 */
export class ProfilesInUse {
  readonly #contextIds = new Set<string | undefined>();

  /** Gives the browser contexts whose tabs may be listed, or nothing if the browser is too old to name its default. */
  async update(browser: DevToolsBrowser): Promise<ReadonlySet<string | undefined> | undefined> {
    const contexts = await browser.send('Target.getBrowserContexts').catch(ifRefused);
    if (!contexts?.defaultBrowserContextId) return undefined;
    this.#contextIds.add(contexts.defaultBrowserContextId);
    // Those are contexts that DevTools made, as it does for a flow.
    return new Set([...this.#contextIds, ...contexts.browserContextIds]);
  }
}
