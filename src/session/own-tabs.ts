import { PROCESS_STARTED_AT } from '../core/processes.ts';
import type { OwnershipFile } from './ownership-file.ts';

/** The tabs that one session opened. It reads only its memory, and writes the file for later sessions. */
export class OwnTabs {
  /** Oldest first. */
  #ids: string[] = [];
  #chosenId: string | undefined;
  /** Tabs that a call opened for its own work, such as a crawl's. */
  readonly #privateIds = new Set<string>();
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
    if (this.#chosenId !== undefined && this.has(this.#chosenId)) return this.#chosenId;
    return this.#ids.findLast((id) => !this.isPrivate(id));
  }

  isPrivate(tabId: string): boolean {
    return this.#privateIds.has(tabId);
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

  /** A private tab becomes the current one only if a call names it. */
  async add(tabId: string, isPrivate = false): Promise<void> {
    if (!this.has(tabId)) this.#ids = [...this.#ids, tabId];
    if (isPrivate) this.#privateIds.add(tabId);
    else this.#chosenId = tabId;
    await this.#save();
  }

  /** A tab of the person's never becomes the session's own this way. */
  async makeCurrent(tabId: string): Promise<void> {
    if (this.has(tabId) && this.currentId !== tabId) await this.add(tabId);
  }

  async remove(tabIds: readonly string[]): Promise<void> {
    if (!tabIds.some((id) => this.has(id))) return;
    this.#ids = this.#ids.filter((id) => !tabIds.includes(id));
    for (const id of tabIds) this.#privateIds.delete(id);
    await this.#save();
  }

  /** For a session that ends before its process does. Its tabs stay open, and are stale from now on. */
  async markEnded(): Promise<void> {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    if (this.#ids.length > 0) await this.#save();
  }
}
