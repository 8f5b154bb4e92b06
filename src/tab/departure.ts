import type { LoadState } from './navigation.ts';
import type { Tab } from './tab.ts';

/** A page's clock is coarser than ours. */
const CLOCK_SLACK_MS = 5;

/** Where a tab stood just before it was sent elsewhere: the proof, later, that it has moved. */
export class NavigationStart {
  readonly #at = Date.now();
  readonly #commits: number;
  readonly #movesInDocument: number;

  /** `seen` is missing where the page could not say: it was loading, asleep, stuck or had crashed. */
  constructor(
    private readonly tab: Tab,
    readonly seen?: LoadState,
  ) {
    this.#commits = tab.link.devtools?.state.commits ?? 0;
    this.#movesInDocument = tab.link.devtools?.state.movesInDocument ?? 0;
  }

  /** Only DevTools can tell. */
  get hasCommitted(): boolean {
    return (this.tab.link.devtools?.state.commits ?? 0) > this.#commits;
  }

  isNewDocument(now: LoadState): boolean {
    if (this.seen) return now.documentId !== this.seen.documentId;
    return this.tab.link.devtools ? this.hasCommitted : now.bornAt > this.#at - CLOCK_SLACK_MS;
  }

  isNewEntry(now: LoadState): boolean {
    if (this.seen) return now.entry !== this.seen.entry;
    return this.isNewDocument(now) || (this.tab.link.devtools?.state.movesInDocument ?? 0) > this.#movesInDocument;
  }
}
