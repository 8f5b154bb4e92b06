// Safari's tabs have no ids, so each document gets a random mark, by which the driver knows it again.

/** What a document leaves in `sessionStorage` as it goes, which the tab's next document on that origin finds. */
export interface Handover {
  mark: string;
  leftAt: number;
}

export interface Marked {
  mark: string;
  handover?: Handover;
  isWatched?: boolean;
  /** When a navigation away from the document began. */
  leavingAt?: number;
  /** WebKit never calls a document complete whose load was stopped. */
  wasStopped?: boolean;
}

export const KEY = 'arcControlTab';
export const marked = () => (window as { [KEY]?: Marked })[KEY];

export function readyStateOf(): DocumentReadyState {
  return marked()?.wasStopped ? 'complete' : document.readyState;
}
