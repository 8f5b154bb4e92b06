import { startChromiumEngine } from '../stand-in/chromium/engine.ts';
import { startStandIn } from '../stand-in/index.ts';
import { findTab, WindowedPerson } from '../stand-in/person.ts';
import { Chrome } from './app.ts';
import { NEW_TAB_URL, scriptingOf } from './dictionary.ts';

class ChromePerson extends WindowedPerson<Chrome> {
  async openWindow(options?) {
    const id = await super.openWindow(options);
    await this.app.refresh();
    await this.app.settle();
    return id;
  }

  async goTo(id: string, url: string) {
    const tab = findTab(this.app, id);
    tab.page.navigate(url);
    await this.app.settle([tab]);
  }

  /** Leaves a tab alone until Chrome discards it, and gives the id that it has then. */
  async letDiscard(id: string) {
    const tab = findTab(this.app, id);
    await this.app.discard(tab);
    return tab.id;
  }
}

/** Starts the stand-in for Chrome or a relative, with one window that shows a new tab. See docs/internals/stand-ins.md. */
export function startChrome({
  browser = 'chrome',
  name = 'Google Chrome',
  bundleId = 'com.google.Chrome',
  devtools = false,
} = {}) {
  return startStandIn({
    env: { ARC_MCP_BROWSER: browser },
    startEngine: (folder) => startChromiumEngine(folder, { devtools, newTabUrl: NEW_TAB_URL }),
    createApp: (engine) => new Chrome(engine, scriptingOf(name, bundleId), browser),
    createPerson: (app) => new ChromePerson(app),
  });
}
