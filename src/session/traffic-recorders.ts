import type { Deadline } from '../core/deadline.ts';
import type { DevToolsTab } from '../drivers/devtools/tab.ts';
import type { TrafficRecorder } from '../drivers/devtools/traffic-recorder.ts';

const MAX_RECORDERS = 8;
/** A tab that is held by a dialog would never let its tape start. */
const START_MS = 3_000;

/** What the tabs that a session used last have sent and received, kept in memory for a bug file. */
export class TrafficRecorders {
  readonly #byTab = new Map<string, TrafficRecorder>();
  readonly #seen = new WeakSet<DevToolsTab>();

  of(tabId: string): TrafficRecorder | undefined {
    return this.#byTab.get(tabId);
  }

  /** Called before each use of a tab of the session's own. A tape that was let go is not begun again halfway. */
  async watch(tabId: string, tab: DevToolsTab, deadline: Deadline): Promise<void> {
    const isNew = !this.#seen.has(tab);
    this.#seen.add(tab);
    const tape = isNew
      ? new (await import('../drivers/devtools/traffic-recorder.ts')).TrafficRecorder(tab)
      : this.#byTab.get(tabId);
    if (!tape) return;
    this.#byTab.delete(tabId);
    this.#byTab.set(tabId, tape);
    for (const [id, oldest] of [...this.#byTab].slice(0, -MAX_RECORDERS)) {
      oldest.stop();
      this.#byTab.delete(id);
    }
    if (!isNew) return;
    const starting = tape.start(tab).catch(() => this.#byTab.delete(tabId));
    await deadline.race<unknown>(starting, START_MS);
  }
}
