import { replace } from '../interception/replacements/replace.ts';
import { DatabaseReader, restoreDatabase, type StoredDatabase } from '../storage/databases.ts';

const OPENING = 'arc-control-database';

/** What one origin had in web storage and IndexedDB. */
export interface OriginStorage {
  origin: string;
  localStorage: Record<string, string>;
  sessionStorage: Record<string, string>;
  indexedDB?: StoredDatabase[];
}

/** A document first reports its web storage, and later its databases, which take time to read. */
export type StorageReport =
  | { storage: OriginStorage; locale: string; timezone: string }
  | { origin: string; indexedDB: StoredDatabase[]; skipped: number };

/** Reading `localStorage` throws in a document that has an opaque origin or blocked storage. */
function hasStorage(): boolean {
  try {
    return Boolean(localStorage) && origin !== 'null';
  } catch {
    return false;
  }
}

function contentOf(storage: Storage): Record<string, string> {
  const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  return Object.fromEntries(keys.map((key) => [key, storage.getItem(key) ?? '']));
}

function webStorage(): OriginStorage {
  return { origin, localStorage: contentOf(localStorage), sessionStorage: contentOf(sessionStorage) };
}

export async function read(): Promise<OriginStorage | undefined> {
  return hasStorage() ? { ...webStorage(), indexedDB: await new DatabaseReader().all() } : undefined;
}

/** Runs in the page's own world, and lets `report` ask for a database before the page does, and so before it changes. */
export function announceDatabases(knownOrigins: string[]): void {
  if (!hasStorage() || knownOrigins.includes(origin)) return;
  const lifetime = new AbortController();
  for (const method of ['open', 'deleteDatabase'] as const) {
    replace(lifetime.signal, IDBFactory.prototype, method, (callOriginal, [name]) => {
      const isHeard = !dispatchEvent(new CustomEvent(OPENING, { detail: String(name), cancelable: true }));
      if (!isHeard) lifetime.abort();
      return callOriginal();
    });
  }
}

/** Runs before a document's own scripts, and passes the storage that they will find to `send`. */
export async function report(send: (json: string) => void, knownOrigins: string[]): Promise<void> {
  if (!hasStorage() || knownOrigins.includes(origin)) return;
  const tell = (found: StorageReport) => send(JSON.stringify(found));
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  tell({ storage: webStorage(), locale: navigator.language, timezone: timeZone });

  const reader = new DatabaseReader();
  const begin = (event: Event) => {
    event.preventDefault();
    reader.begin((event as CustomEvent<string>).detail);
  };
  addEventListener(OPENING, begin);
  // A rejection would show in the page's console.
  const indexedDB = await reader.all().catch(() => undefined);
  removeEventListener(OPENING, begin);
  if (indexedDB) tell({ origin, indexedDB, skipped: reader.skipped });
}

export async function restore(saved: OriginStorage): Promise<void> {
  for (const [key, value] of Object.entries(saved.localStorage)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(saved.sessionStorage)) sessionStorage.setItem(key, value);
  for (const database of saved.indexedDB ?? []) await restoreDatabase(database);
}
