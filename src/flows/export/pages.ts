import type { Step } from '../format.ts';
import type { Names } from './variables.ts';

/** Follows a flow's tabs as its run would, and has an identifier for each. */
export class Pages {
  readonly #opened: string[] = [];
  /** The one in use is last. */
  #open: string[] = [];

  constructor(private readonly names: Names) {}

  /** Before any tab is open, and after the last has closed, the test's own page stands in. */
  get current(): string {
    return this.#open.at(-1) ?? 'page';
  }

  add(): string {
    const page = this.names.take('page');
    this.#opened.push(page);
    this.#open.push(page);
    return page;
  }

  /** Goes to the tab of a step, and gives the statement that opens it if it is new. */
  enter({ tool, args, tab, downloads }: Step): string[] {
    const named = tab === undefined ? undefined : this.#opened[tab - 1];
    if (named) this.#open = [...this.#open.filter((other) => other !== named), named];
    const staysInTab = args.new_tab === false && this.#open.length > 0;
    if (tool !== 'open_url' || downloads || staysInTab) return [];
    const page = this.add();
    return this.#opened.length > 1 ? [`const ${page} = await context.newPage();`] : [];
  }

  has(tab: number): boolean {
    return tab <= this.#opened.length;
  }

  closeCurrent(): void {
    this.#open.pop();
  }
}
