/** Bug files and runs store these, so a code is never renamed. */
export type CauseCode =
  // Why an element could not be used
  | 'hidden'
  | 'outside_viewport'
  | 'covered'
  | 'covered_on_arrival'
  | 'disabled'
  | 'disabled_by_fieldset'
  | 'disabled_by_aria'
  | 'disabled_by_inert'
  | 'disabled_by_pointer_events'
  | 'option_disabled'
  | 'submit_disabled'
  | 'submit_prevented'
  | 'read_only'
  | 'wrong_kind'
  | 'focus_refused'
  | 'drop_refused'
  | 'nothing_moved'
  // Why a value was rejected
  | 'not_kept'
  | 'cut_short'
  | 'wrong_format'
  | 'choice_not_shown'
  | 'form_invalid'
  | 'too_many_files'
  // How a page did not look as it should
  | 'inaccessible'
  | 'picture_missing'
  | 'picture_size'
  | 'picture_differs'
  // How a response was wrong
  | 'wrong_status'
  | 'wrong_body'
  // What became of the page
  | 'load_failed'
  | 'crashed'
  | 'dialog'
  | 'thrown';

/** What identifies an element to a reader. `class` is its first class, and is given only if it has no `id`. */
export interface ElementFacts {
  tag: string;
  id?: string;
  class?: string;
  name?: string;
}

/**
 * What was observed when a call failed. Flows and bug files compare failures by this, so that our messages can be
 * reworded. It must hold no wording of ours, and it is left out of the replies that clients see.
 */
export interface Cause {
  code?: CauseCode;
  /** The element that was acted on, then the one in its way. */
  elements?: ElementFacts[];
  /** Words of the page or the browser, such as an exception or a network error. */
  text?: string;
  url?: string;
  /** Which field of a `fill_form` failed, from 0. */
  field?: number;
}

/** Picks out the browser's name for an error, such as `ERR_TIMED_OUT`, `HTTP ERROR 500` or `AbortError`. */
export function errorNameIn(text: string): string | undefined {
  return /\b(?:[A-Z]+(?:_[A-Z\d]+)+|HTTP ERROR \d+|[A-Z][a-z]+[A-Z][A-Za-z]+)\b/.exec(text)?.[0];
}
