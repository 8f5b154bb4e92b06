// What DevTools can make a tab believe, and what it can tell of an origin's storage.

export const NETWORKS = ['online', 'offline', 'slow-3g', 'fast-3g', 'slow-4g', 'fast-4g'] as const;

export interface Emulation {
  device?: string;
  width?: number;
  height?: number;
  colorScheme?: 'light' | 'dark';
  locale?: string;
  timezone?: string;
  geolocation?: { latitude: number; longitude: number; accuracy?: number };
  network?: (typeof NETWORKS)[number];
}

export interface Mock {
  urlContains: string;
  method?: string;
  /** Without it or `abort`, the request goes to its server after the delay. */
  status?: number;
  body?: string;
  delayMs?: number;
  abort?: boolean;
  hits: number;
}

/** Gives the mock that answers a request, if any does. */
export type MockFinder = (url: string, method?: string) => Mock | undefined;

/** One session's changes to one tab. */
export interface Overrides {
  /** Replaces the earlier emulation, and gives it with the device's proper name and size. */
  emulate(emulation: Emulation): Promise<Emulation>;
  /** Without a finder, requests are no longer paused. */
  intercept(find: MockFinder | undefined): Promise<void>;
  undo(): Promise<void>;
}

export interface StoredCookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** Epoch seconds, or -1 for one that ends with the browser's session. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: string;
}

export interface StoredData {
  cookies: StoredCookie[];
  localStorage: Record<string, string>;
  sessionStorage: Record<string, string>;
  indexedDB: string[];
  caches: string[];
}

export interface SiteStorage {
  list(origin: string): Promise<StoredData>;
  clear(origin: string): Promise<void>;
}
