import { Deadline } from '../core/deadline.ts';
import { ignore } from '../core/errors.ts';
import type { TabLink } from '../drivers/driver.ts';
import type { TabStates } from '../tab/state.ts';

const LOCK_WAIT_MS = 5_000;

const sessionsByLink = new WeakMap<TabLink, Set<SessionLinks>>();

/** The links that one session has used. Once it has ended and its last call has returned, it lets go of them. */
export class SessionLinks {
  /** Weak, because a tab can close without this session hearing of it, and its link holds its log. */
  readonly #byTab = new Map<string, { link: WeakRef<TabLink>; isOurs: boolean }>();
  #calls = 0;
  #hasEnded = false;

  constructor(private readonly tabStates: TabStates) {}

  /** A call is in progress until it calls the function that this gives. */
  beginCall(): () => void {
    this.#calls++;
    return () => {
      this.#calls--;
      this.#releaseIfDone();
    };
  }

  add(tabId: string, link: TabLink, isOurs: boolean): void {
    if (!link.attachment) return;
    for (const [id, used] of this.#byTab) if (!used.link.deref()) this.#byTab.delete(id);
    this.#byTab.set(tabId, { link: new WeakRef(link), isOurs });
    sessionsByLink.set(link, (sessionsByLink.get(link) ?? new Set()).add(this));
  }

  end(): void {
    this.#hasEnded = true;
    this.#releaseIfDone();
  }

  #releaseIfDone(): void {
    if (!this.#hasEnded || this.#calls > 0) return;
    for (const [tabId, used] of this.#byTab) {
      const link = used.link.deref();
      if (!link) continue;
      sessionsByLink.get(link)?.delete(this);
      if (used.isOurs) link.attachment?.releaseFocus();
      this.#detachIfUnused(tabId, link).catch(ignore);
    }
    this.#byTab.clear();
  }

  /** It holds the tab's lock, since a call that took the link while it detached would think that the tab had closed. */
  async #detachIfUnused(tabId: string, link: TabLink): Promise<void> {
    const unlock = await this.tabStates.of(tabId).lock(new Deadline(LOCK_WAIT_MS));
    try {
      // A dialog can be answered only over the link that saw it open.
      if (sessionsByLink.get(link)?.size || link.dialogs?.current()) return;
      await link.attachment?.detach();
    } finally {
      unlock();
    }
  }
}
