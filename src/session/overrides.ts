import type { Debugging } from '../drivers/capabilities.ts';
import type { Emulation, Mock, Overrides } from '../drivers/overrides.ts';
import type { Host } from './host.ts';

export interface TabOverrides {
  readonly debugging: Debugging;
  readonly inBrowser: Overrides;
  /** As it was asked for, without what a device brings. */
  emulation: Emulation;
  /** Oldest first. */
  mocks: Mock[];
}

/** What a session emulates and mocks in its tabs. All of it is undone when the session or the process ends. */
export class SessionOverrides {
  readonly #byTab = new Map<string, TabOverrides>();

  constructor(private readonly host: Host) {}

  async of(tabId: string, debugging: Debugging): Promise<TabOverrides> {
    const known = this.#byTab.get(tabId);
    if (known?.debugging === debugging) return known;
    const overrides = { debugging, inBrowser: await debugging.newOverrides(), emulation: {}, mocks: [] };
    this.#byTab.set(tabId, overrides);
    this.host.backgroundTasks.add(this.undo);
    return overrides;
  }

  emulationOf(tabId: string): Emulation | undefined {
    return this.#byTab.get(tabId)?.emulation;
  }

  forget(tabIds: readonly string[]): void {
    for (const id of tabIds) this.#byTab.delete(id);
  }

  readonly undo = async (): Promise<void> => {
    const all = [...this.#byTab.values()];
    this.#byTab.clear();
    this.host.backgroundTasks.delete(this.undo);
    await Promise.all(all.map(({ inBrowser }) => inBrowser.undo()));
  };
}
