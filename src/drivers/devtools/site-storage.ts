import type { SiteStorage, StoredData } from '../overrides.ts';
import type { Session } from './puppeteer.ts';

const STORAGE_TYPES = 'local_storage,indexeddb,cache_storage,service_workers,file_systems';

/** Every cookie that the host is sent, on any of its paths. */
async function cookiesOf(session: Session, origin: string) {
  const { hostname } = new URL(origin);
  const { cookies } = await session.send('Network.getAllCookies');
  return cookies.filter(({ domain, partitionKey }) => {
    const isForHost = domain.startsWith('.') ? `.${hostname}`.endsWith(domain) : domain === hostname;
    // A partitioned cookie that the host set while it was embedded in another site belongs to that site.
    return isForHost && (!partitionKey || `.${hostname}`.endsWith(`.${new URL(partitionKey.topLevelSite).hostname}`));
  });
}

export function siteStorageOf(session: Session): SiteStorage {
  const itemsOf = async (securityOrigin: string, isLocalStorage: boolean) => {
    const storageId = { securityOrigin, isLocalStorage };
    return Object.fromEntries((await session.send('DOMStorage.getDOMStorageItems', { storageId })).entries);
  };

  async function list(securityOrigin: string): Promise<StoredData> {
    const [cookies, localStorage, sessionStorage, { databaseNames }, { caches }] = await Promise.all([
      cookiesOf(session, securityOrigin),
      itemsOf(securityOrigin, true),
      itemsOf(securityOrigin, false),
      session.send('IndexedDB.requestDatabaseNames', { securityOrigin }),
      session.send('CacheStorage.requestCacheNames', { securityOrigin }),
    ]);
    const cacheNames = caches.map(({ cacheName }) => cacheName);
    return { cookies, localStorage, sessionStorage, indexedDB: databaseNames, caches: cacheNames };
  }

  async function clear(origin: string): Promise<void> {
    for (const { name, domain, path, partitionKey } of await cookiesOf(session, origin)) {
      await session.send('Network.deleteCookies', { name, domain, path, partitionKey });
    }
    for (const isLocalStorage of [true, false]) {
      await session.send('DOMStorage.clear', { storageId: { securityOrigin: origin, isLocalStorage } });
    }
    await session.send('Storage.clearDataForOrigin', { origin, storageTypes: STORAGE_TYPES });
  }
  return { list, clear };
}
