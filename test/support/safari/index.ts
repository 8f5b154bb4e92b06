import { startStandIn } from '../stand-in/index.ts';
import { findTab, Person } from '../stand-in/person.ts';
import { startWebKitEngine } from '../stand-in/webkit/engine.ts';
import { Safari } from './app.ts';
import { TabNames } from './tab-names.ts';

class SafariPerson extends Person<Safari> {
  selectTab(id: string) {
    return super.selectTab(id, { windowId: this.app.windowOf(findTab(this.app, id)).id });
  }

  /** `index` starts at 0. */
  async moveTab(id: string, { index = 0, windowId } = {}) {
    const tab = findTab(this.app, id);
    await this.app.moveTab(tab, windowId ? this.windowFor(windowId) : this.app.windowOf(tab), index);
  }
}

/** Starts the Safari stand-in, on WebKitGTK, with one visible window and no tabs. See docs/internals/stand-ins.md. */
export async function startSafari() {
  let safari: Safari;
  const standIn = await startStandIn({
    env: { ARC_MCP_BROWSER: 'safari' },
    startEngine: startWebKitEngine,
    createApp(engine) {
      safari = new Safari(engine);
      return safari;
    },
    createPerson: (app) => new SafariPerson(app),
  });
  return { ...standIn, translateIds: (client) => new TabNames(safari).translateFor(client) };
}
