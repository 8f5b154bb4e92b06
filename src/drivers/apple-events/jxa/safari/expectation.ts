/** How the worker knows, just before it changes the tab in some position, that it is the one that was meant. */
export type Expectation = {
  /** The person has neither typed nor clicked for this long, so no tab is about to move. */
  idleMs?: number;
} & (
  | { /** This is true in the tab's page. */ script: string }
  | { /** The window's tabs have these addresses. */ urls: string[] }
);
