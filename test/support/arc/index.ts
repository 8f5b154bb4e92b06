import { startChromiumEngine } from '../stand-in/chromium/engine.ts';
import { startStandIn } from '../stand-in/index.ts';
import { Person } from '../stand-in/person.ts';
import { Arc } from './app.ts';
import { NEW_TAB_URL } from './dictionary.ts';

class ArcPerson extends Person<Arc> {
  async focusSpace(title: string) {
    this.app.sidebar.focus(this.switchTo(this.windowFor()), this.app.spaceNamed(title));
    await this.app.refresh();
  }
}

/** Starts the Arc stand-in with one visible window and no tabs. See docs/internals/stand-ins.md. */
export function startArc({ spaces = ['Personal', 'Agent'], devtools = false } = {}) {
  return startStandIn({
    env: { ARC_MCP_BROWSER: 'arc' },
    startEngine: (folder) => startChromiumEngine(folder, { devtools, newTabUrl: NEW_TAB_URL }),
    createApp: (engine) => new Arc(engine, spaces),
    createPerson: (app) => new ArcPerson(app),
  });
}
