export const ENTRY_NAME = 'arc-control';

export type Env = Record<string, unknown>;

/** A server in a client's configuration. A person may have added keys that only the client knows. */
export interface Entry {
  command?: unknown;
  args?: unknown;
  env?: Env | null;
  [key: string]: unknown;
}

/** Where one client keeps the entry, and the way to change it. */
export interface Config {
  file: string;
  entry?: Entry;
  /** Throws if writing a new entry would lose a part of the old one. */
  checkReplaceable?(): void;
  write(entry: Entry): Promise<void>;
  remove(): Promise<void>;
}
