import { keepNewest } from '../core/newest.ts';

const MAX_FACTS = 500;

/** What brief replies have told a session's agent, so that they need not tell it again. */
export class Told {
  #tab = '';
  /** Oldest first. */
  readonly #facts = new Set<string>();

  /** Whether this is another tab than the last one told of, or has another address or title. It then counts as told. */
  isNewTab({ id, url, title }: { id: string; url?: string; title?: string }): boolean {
    const before = this.#tab;
    this.#tab = JSON.stringify([id, url, title]);
    return this.#tab !== before;
  }

  /** Whether the fact has yet to be told of this document. It then counts as told. */
  isNewFact(documentId: string | undefined, ...fact: unknown[]): boolean {
    if (documentId === undefined) return true;
    const key = JSON.stringify([documentId, ...fact]);
    if (this.#facts.has(key)) return false;
    this.#facts.add(key);
    keepNewest(this.#facts, MAX_FACTS);
    return true;
  }
}
