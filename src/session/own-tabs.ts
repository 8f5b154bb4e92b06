import { PROCESS_STARTED_AT } from '../core/processes.ts';
import type { Listing } from '../drivers/driver.ts';
import type { OwnershipFile } from './ownership-file.ts';

/** The tabs that one session opened. Memory is the truth; the file is for whoever comes after. */
export class OwnTabs {
  /** Oldest first. */
  #ids: string[] = [];
  #chosenId: string | undefined;
  /** Kept, since a call that was cut off may yet add a tab. */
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

  /** Lists the tabs, and lets go of those that are closed. One opened while the listing was taken is not among them. */
  async reconcile(list: () => Promise<Listing>): Promise<Listing> {
    const knownBefore = this.#ids;
    const listing = await list();
    const open = new Set(listing.tabs.map((tab) => tab.id));
    if (listing.isComplete) await this.remove(knownBefore.filter((id) => !open.has(id)));
    return listing;
  }

  /** For a session that ends before its process does. Its tabs stay open, and are stale from now on. */
  async markEnded(): Promise<void> {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    if (this.#ids.length > 0) await this.#save();
  }
}
