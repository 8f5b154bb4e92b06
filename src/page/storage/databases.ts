import { decode, type Encoded, encode } from './encoding.ts';

const MAX_RECORDS = 20_000;
const MAX_CHARS = 16_000_000;

type KeyPath = string | string[];

interface StoredStore {
  name: string;
  keyPath: KeyPath | null;
  autoIncrement: boolean;
  indexes: { name: string; keyPath: KeyPath; unique: boolean; multiEntry: boolean }[];
  /** Each is a key and a value. */
  records: [Encoded, Encoded][];
}

export interface StoredDatabase {
  name: string;
  version: number;
  stores: StoredStore[];
}

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Copies the databases of one origin, within one limit for all of them. */
export class DatabaseReader {
  /** How many records could not be copied. A database that could not be read counts as one. */
  skipped = 0;
  #chars = 0;
  readonly #reading = new Map<string, Promise<StoredDatabase | undefined>>();

  /** The browser keeps requests in order, so this sees the database as it is before any that is made later. */
  begin(name: string): void {
    if (this.#reading.has(name)) return;
    const reading = this.#read(name).catch((error: unknown) => {
      if ((error as DOMException).name !== 'AbortError') this.skipped++;
      return undefined;
    });
    this.#reading.set(name, reading);
  }

  async all(): Promise<StoredDatabase[]> {
    for (const { name = '' } of await indexedDB.databases()) this.begin(name);
    return (await Promise.all(this.#reading.values())).filter((database) => database !== undefined);
  }

  async #read(name: string): Promise<StoredDatabase> {
    const opening = indexedDB.open(name);
    // Otherwise a database that does not exist would be made.
    opening.onupgradeneeded = () => opening.transaction?.abort();
    const database = await resultOf(opening);
    const names = [...database.objectStoreNames];
    const transaction = names.length > 0 ? database.transaction(names) : undefined;
    const stores = names.flatMap((each) => (transaction ? this.#readStore(transaction.objectStore(each)) : []));
    // The transaction still finishes, and an upgrade by the page is not told that it is blocked.
    database.close();
    return { name, version: database.version, stores: await Promise.all(stores) };
  }

  async #readStore(store: IDBObjectStore): Promise<StoredStore> {
    const indexes = [...store.indexNames].map((name) => {
      const { keyPath, unique, multiEntry } = store.index(name);
      return { name, keyPath, unique, multiEntry };
    });
    const [keys, values, count] = await Promise.all([
      resultOf(store.getAllKeys(null, MAX_RECORDS)),
      resultOf(store.getAll(null, MAX_RECORDS)),
      resultOf(store.count()),
    ]);
    const records: StoredStore['records'] = [];
    for (const [index, key] of keys.entries()) {
      const record = await encode([key, values[index]]).catch(() => undefined);
      this.#chars += JSON.stringify(record ?? '').length;
      if (this.#chars > MAX_CHARS) break;
      if (record) records.push(record as [Encoded, Encoded]);
    }
    this.skipped += count - records.length;
    return { name: store.name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, records };
  }
}

function createStore(database: IDBDatabase, { name, keyPath, autoIncrement, indexes, records }: StoredStore): void {
  const store = database.createObjectStore(name, { keyPath, autoIncrement });
  for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
  for (const [key, value] of records)
    store.put(decode(value), keyPath === null ? (decode(key) as IDBValidKey) : undefined);
}

export async function restoreDatabase({ name, version, stores }: StoredDatabase): Promise<void> {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const store of stores) createStore(opening.result, store);
  };
  const database = await resultOf(opening).catch((error: unknown) => {
    throw new Error(`The database ${name} could not be restored: ${error}`);
  });
  database.close();
}
