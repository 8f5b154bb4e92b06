import type { Traffic } from '../drivers/capabilities.ts';
import type { Tab } from '../tab/tab.ts';

const MAX_RECORDERS = 8;
/** A tab that shows a dialog would never let its recorder start. */
const START_MS = 3_000;

/** The traffic of the tabs that a session used last. It outlasts a tab, as a bug file may need a pop-up that closed. */
export class TrafficRecorders {
  /** Least recently used first. */
  readonly #byTab = new Map<string, Traffic>();
  #isStopped = false;

  of(tabId: string): Traffic | undefined {
    return this.#byTab.get(tabId);
  }

  /** Called before each use of a tab of the session's own. */
  async record({ id, link, state, deadline }: Tab): Promise<void> {
    if (!link.recordTraffic || this.#isStopped) return;
    const isNew = state.recordedLink !== link;
    state.recordedLink = link;
    const recorder = isNew ? await link.recordTraffic() : this.#byTab.get(id);
    if (!recorder) return;
    if (this.#isStopped) return recorder.stop();
    this.#byTab.delete(id);
    this.#byTab.set(id, recorder);
    for (const [oldestId, oldest] of [...this.#byTab].slice(0, -MAX_RECORDERS)) {
      oldest.stop();
      this.#byTab.delete(oldestId);
    }
    if (!isNew) return;
    const starting = recorder.started.catch(() => void this.#byTab.delete(id));
    await deadline.race(starting, START_MS);
  }

  stop(): void {
    this.#isStopped = true;
    for (const recorder of this.#byTab.values()) recorder.stop();
    this.#byTab.clear();
  }
}
