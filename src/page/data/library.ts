import type { Library } from '../reading/data.ts';

/** The page library's functions. This bundle imports from the library only what keeps no state. */
export let library: Library;

export function borrow(lent: Library): void {
  library = lent;
}
