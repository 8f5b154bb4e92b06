import { Deadline } from '../../../core/deadline.ts';
import { ignore } from '../../../core/errors.ts';
import { type OriginPolicy, refusalOf } from '../../../core/origins.ts';
import type { Session } from '../puppeteer.ts';

const MAX_LISTING_MS = 500;

/**
 * A service worker answers a navigation before it reaches the network, where the guard would see it. DevTools can make
 * a tab bypass service workers, but only all of them, so that is done only while no allowed site has one.
 */
export class ServiceWorkerBypass {
  /** Resolves once the browser has listed the service workers of the tab's profile. */
  readonly ready: Promise<unknown>;
  readonly #scopes = new Map<string, string>();
  readonly #bypassing = new WeakSet<Session>();

  constructor(
    session: Session,
    private readonly policy: OriginPolicy,
    onChange: () => void,
  ) {
    const firstListing = new Promise<void>((resolve) => {
      session.on('ServiceWorker.workerRegistrationUpdated', ({ registrations }) => {
        const wasNeeded = this.#isNeeded;
        for (const { registrationId, scopeURL, isDeleted } of registrations) {
          // An extension's worker answers no site's requests.
          if (isDeleted || !scopeURL.startsWith('http')) this.#scopes.delete(registrationId);
          else this.#scopes.set(registrationId, scopeURL);
        }
        if (wasNeeded !== this.#isNeeded) onChange();
        resolve();
      });
      session.send('ServiceWorker.enable').catch(() => resolve());
    });
    this.ready = new Deadline(MAX_LISTING_MS).race(firstListing);
  }

  get #isNeeded(): boolean {
    return this.#scopes.size > 0 && [...this.#scopes.values()].every((scope) => refusalOf(this.policy, scope));
  }

  /** Turns the bypass on or off in the session of the tab or of one of its frames. */
  update(session: Session, isGuarded: boolean): void {
    const bypass = isGuarded && this.#isNeeded;
    if (bypass === this.#bypassing.has(session)) return;
    if (bypass) this.#bypassing.add(session);
    else this.#bypassing.delete(session);
    session.send('Network.setBypassServiceWorker', { bypass }).catch(ignore);
    // The browser heeds that only in a session that has this domain on.
    session.send(bypass ? 'Network.enable' : 'Network.disable').catch(ignore);
  }
}
