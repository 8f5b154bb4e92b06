import type { Engine, Page } from '../engine.ts';
import { WebKitPage } from './page.ts';
import { WebKit } from './process.ts';

/** Safari's engine, as WebKitGTK builds it. Each page that no other opened has a process of its own. */
class WebKitEngine implements Engine {
  onPopup: (page: Page, opener: Page) => unknown;
  #webkit: WebKit;
  #pages = new Set<WebKitPage>();
  #opened = 0;

  constructor(webkit: WebKit) {
    this.#webkit = webkit;
  }

  open() {
    return this.#track(new WebKitPage(this.#webkit, `page-${++this.#opened}`));
  }

  async titles() {
    return new Map([...this.#pages].map((page) => [page, page.title]));
  }

  async arrange(isVisible: (page: Page) => boolean) {
    await Promise.all([...this.#pages].map((page) => page.show(isVisible(page))));
  }

  stop() {
    return this.#webkit.kill();
  }

  #track(page: WebKitPage) {
    this.#pages.add(page);
    page.once('closed', () => this.#pages.delete(page));
    page.on('popup', (name) => this.onPopup(this.#track(new WebKitPage(this.#webkit, name, { isPopup: true })), page));
    return page;
  }
}

export async function startWebKitEngine(folder: string) {
  return new WebKitEngine(await WebKit.launch(folder));
}
