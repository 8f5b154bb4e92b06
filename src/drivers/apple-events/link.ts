import type { Deadline } from '../../core/deadline.ts';
import type { Script, TabLink } from '../driver.ts';
import type { Arc } from './context.ts';
import { Courier } from './courier.ts';
import type { TabAddress } from './jxa/protocol.ts';
import { Scripts } from './scripts.ts';

/** The way into a tab by Apple Events alone. */
export class AppleEventLink implements TabLink {
  readonly #arc: Arc;
  readonly #tabId: string;
  readonly #scripts: Scripts;

  constructor(arc: Arc, tabId: string, isOurs: boolean) {
    this.#arc = arc;
    this.#tabId = tabId;
    this.#scripts = new Scripts(new Courier(arc, tabId, isOurs), isOurs);
  }

  get mayBeAsleep(): boolean {
    return !this.#arc.registry.record(this.#tabId).isAnswering;
  }

  evaluate(script: Script, deadline: Deadline): Promise<string | undefined> {
    return this.#scripts.run(script, deadline);
  }

  isLoading(deadline: Deadline): Promise<boolean> {
    return this.#at(deadline, (tab) => this.#arc.bridge.read('loading', tab, deadline));
  }

  async navigate(url: string, deadline: Deadline): Promise<void> {
    await this.#at(deadline, (tab) => this.#arc.bridge.change('navigate', { ...tab, url }, deadline));
    this.#arc.registry.record(this.#tabId).url = url;
  }

  reload(deadline: Deadline): Promise<void> {
    return this.#at(deadline, (tab) => this.#arc.bridge.change('command', { ...tab, name: 'reload' }, deadline));
  }

  stop(deadline: Deadline): Promise<void> {
    return this.#at(deadline, (tab) => this.#arc.bridge.change('command', { ...tab, name: 'stop' }, deadline));
  }

  #at<T>(deadline: Deadline, use: (address: TabAddress) => Promise<T>): Promise<T> {
    return this.#arc.registry.withAddress(this.#tabId, deadline, use);
  }
}
