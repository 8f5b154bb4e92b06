import { ALL_MUTATIONS, isAttached, isElement, type Root } from '../dom/nodes.ts';
import { isFrame, scopesIn } from '../dom/roots.ts';
import { watchIfModal } from './dialogs.ts';
import { activateNewContent } from './new-content.ts';

/** With more new elements than this, one search of the whole page is quicker. */
const MAX_SEARCHES = 100;

function isInPage(scope: Root | Element): boolean {
  if (isElement(scope)) return isAttached(scope);
  return scope.ownerDocument ? isAttached((scope as ShadowRoot).host) : (scope as Document).defaultView !== null;
}

/** Follows the page's documents and shadow roots as they come and go, without searching all of it for each command. */
export class PageWatch {
  readonly roots = new Set<Root>();
  #unsearched: (Document | Element)[] = [document];
  readonly #observer = new MutationObserver((records) => this.#record(records));

  constructor(
    private readonly onChange: () => void,
    signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.#observer.disconnect());
    document.addEventListener('load', (event) => this.#noteLoad(event.target as Element), { capture: true, signal });
  }

  #add(scope: Document | Element): void {
    if (this.#unsearched[0] === document) return;
    if (scope === document || this.#unsearched.push(scope) > MAX_SEARCHES) this.#unsearched = [document];
  }

  #noteLoad(element: Element): void {
    if (isFrame(element)) this.#add(element);
    // A script may define elements that are in the page already, which gives them shadow roots.
    if (element.localName === 'script') this.#add(document);
    this.onChange();
  }

  #record(records: MutationRecord[]): void {
    for (const { addedNodes, attributeName, target } of records) {
      for (const node of addedNodes) if (isElement(node)) this.#add(node);
      if (attributeName === 'open') watchIfModal(target as Element);
    }
    if (records.length > 0) this.onChange();
  }

  /** Reports the changes of the task in progress, which the observer would hold back until it ends. */
  flush(): void {
    this.#record(this.#observer.takeRecords());
  }

  searchNewContent(): void {
    const tops = this.#unsearched.splice(0).filter(isInPage);
    if (tops.length === 0) return;
    for (const root of this.roots) if (!isInPage(root)) this.roots.delete(root);
    for (const scope of tops.flatMap((top) => scopesIn(top))) {
      if (!isElement(scope)) {
        this.roots.add(scope);
        this.#observer.observe(scope, ALL_MUTATIONS);
      }
      activateNewContent(scope);
    }
  }
}
