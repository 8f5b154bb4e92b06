/** What one origin had in web storage. */
export interface OriginStorage {
  origin: string;
  localStorage: Record<string, string>;
  sessionStorage: Record<string, string>;
}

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

export function read(): OriginStorage | undefined {
  if (!hasStorage()) return undefined;
  return { origin, localStorage: contentOf(localStorage), sessionStorage: contentOf(sessionStorage) };
}

/** Runs before a document's own scripts, and passes the storage that they will find to `send`. */
export function report(send: (json: string) => void): void {
  const found = read();
  if (found) send(JSON.stringify(found));
}

export function restore(saved: OriginStorage): void {
  for (const [key, value] of Object.entries(saved.localStorage)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(saved.sessionStorage)) sessionStorage.setItem(key, value);
}
