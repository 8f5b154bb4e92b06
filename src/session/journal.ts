import type { Failure } from '../core/errors.ts';
import type { TargetHint } from '../page/protocol.ts';

const MAX_ENTRIES = 500;
const MAX_CHARS = 4_000_000;

/** One call that changed or checked a page, with all that a flow needs to repeat it. */
export interface JournalEntry {
  tool: string;
  /** As they were given, secrets still by name. */
  args: Record<string, unknown>;
  /** Epoch milliseconds at the start. */
  time: number;
  tabId?: string;
  /** The tab's address when the call began, where that was seen. */
  urlBefore?: string;
  /** A tab that the call opened. */
  newTabId?: string;
  isDownload?: boolean;
  failure?: Failure;
  /** Arguments that do what a failed call did before it failed. */
  partDone?: Record<string, unknown>;
  /** For each `ref=` selector in `args`, selectors that outlive the document, best first. */
  durableSelectors: Record<string, string[]>;
  /** The selectors in `args` whose values went into password fields. */
  passwordSelectors: string[];
  /** By selector, what was seen of the elements that the call used. */
  hints?: ReadonlyMap<string, TargetHint>;
}

/** The calls that succeeded, and of those that failed, the parts that did. */
export function whatTookEffect(entries: JournalEntry[]): JournalEntry[] {
  return entries.flatMap((entry) => {
    if (!entry.failure) return [entry];
    return entry.partDone ? [{ ...entry, args: entry.partDone, failure: undefined }] : [];
  });
}

/** What a session has just done. It is kept in memory alone. */
export class Journal {
  /** How many older entries no longer fit. */
  dropped = 0;
  readonly #kept: { entry: JournalEntry; chars: number }[] = [];
  #chars = 0;

  get entries(): JournalEntry[] {
    return this.#kept.map(({ entry }) => entry);
  }

  add(entry: JournalEntry): void {
    const chars = JSON.stringify(entry.args).length;
    this.#kept.push({ entry, chars });
    this.#chars += chars;
    while (this.#kept.length > MAX_ENTRIES || (this.#chars > MAX_CHARS && this.#kept.length > 1)) {
      this.#chars -= this.#kept.shift()?.chars ?? 0;
      this.dropped++;
    }
  }
}
