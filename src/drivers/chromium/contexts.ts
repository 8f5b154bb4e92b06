import { ignore } from '../../core/errors.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';

/** Browser contexts by name, each with cookies and storage of its own. One goes when its last tab is closed. */
export class Contexts {
  readonly #byName = new Map<string, { id: Promise<string>; tabs: Set<string> }>();

  async #create(browser: DevToolsBrowser): Promise<string> {
    const { browserContextId } = await browser.send('Target.createBrowserContext', { disposeOnDetach: true });
    browser.downloads.enable(browserContextId);
    return browserContextId;
  }

  named(name: string, browser: DevToolsBrowser): Promise<string> {
    const context = this.#byName.get(name) ?? { id: this.#create(browser), tabs: new Set<string>() };
    this.#byName.set(name, context);
    return context.id;
  }

  addTab(name: string, tabId: string): void {
    this.#byName.get(name)?.tabs.add(tabId);
  }

  async removeTab(tabId: string, { connection }: DevToolsBrowser): Promise<void> {
    for (const [name, { id, tabs }] of this.#byName) {
      if (!tabs.delete(tabId) || tabs.size > 0) continue;
      this.#byName.delete(name);
      connection.send('Target.disposeBrowserContext', { browserContextId: await id }).catch(ignore);
    }
  }
}
