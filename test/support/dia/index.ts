import { startChromiumEngine } from '../stand-in/chromium/engine.ts';
import { startStandIn } from '../stand-in/index.ts';
import { WindowedPerson } from '../stand-in/person.ts';
import { Dia, type DiaWindow, MEASURED_GAP_MS } from './app.ts';
import { NEW_TAB_URL } from './dictionary.ts';

class DiaPerson extends WindowedPerson<Dia> {
  async focusSpace(name: string) {
    const window = this.switchTo(this.windowFor());
    window.activeProfile = this.app.profileNamed(window, name);
    await this.app.refresh();
  }

  /** To use a window, the person brings Dia to the front. */
  protected switchTo(window: DiaWindow) {
    this.app.frontmost = true;
    return super.switchTo(window);
  }
}

/** Starts the Dia stand-in with one window and no tabs. See docs/internals/stand-ins.md. */
export function startDia({ spaces = ['Personal', 'Agent'], scriptGapMs = MEASURED_GAP_MS, devtools = false } = {}) {
  return startStandIn({
    env: { ARC_MCP_BROWSER: 'dia' },
    startEngine: (folder) => startChromiumEngine(folder, { devtools, newTabUrl: NEW_TAB_URL }),
    createApp: (engine) => new Dia(engine, spaces, scriptGapMs),
    createPerson: (app) => new DiaPerson(app),
  });
}
