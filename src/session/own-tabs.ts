import { PROCESS_STARTED_AT } from '../core/processes.ts';
import type { OwnershipFile } from './ownership-file.ts';

/** The tabs that one session opened. It reads only its memory, and writes the file for later sessions. */
export class OwnTabs {
  /** Oldest first. */
  #ids: string[] = [];
  #chosenId: string | undefined;
  /** A call that was cut off may still add a tab after the end, and that tab must be saved as stale too. */
  #hasEnded: true | undefined;

  constructor(
    private readonly sessionId: string,
    private readonly file: OwnershipFile,
  ) {}

  get ids(): readonly string[] {
    return this.#ids;
  }

  /** The one last opened, navigated or switched to; once that has gone, the newest. */
  get currentId(): string | undefined {
    return this.#chosenId !== undefined && this.has(this.#chosenId) ? this.#chosenId : this.#ids.at(-1);
  }

  has(tabId: string): boolean {
    return this.#ids.includes(tabId);
  }

  #save(): Promise<void> {
    return this.file.update((sessions) => {
      sessions[this.sessionId] = {
        pid: process.pid,
        startedAt: PROCESS_STARTED_AT,
        owned: this.#ids,
        currentTabId: this.currentId ?? null,
        updatedAt: new Date().toISOString(),
        hasEnded: this.#hasEnded,
      };
    });
  }

  async add(tabId: string): Promise<void> {
    if (!this.has(tabId)) this.#ids = [...this.#ids, tabId];
    this.#chosenId = tabId;
    await this.#save();
  }

  /** A tab of the person's never becomes the session's own this way. */
  async makeCurrent(tabId: string): Promise<void> {
    if (this.has(tabId) && this.currentId !== tabId) await this.add(tabId);
  }

  async remove(tabIds: readonly string[]): Promise<void> {
    if (!tabIds.some((id) => this.has(id))) return;
    this.#ids = this.#ids.filter((id) => !tabIds.includes(id));
    await this.#save();
  }

  /** For a session that ends before its process does. Its tabs stay open, and are stale from now on. */
  async markEnded(): Promise<void> {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    if (this.#ids.length > 0) await this.#save();
  }
}
