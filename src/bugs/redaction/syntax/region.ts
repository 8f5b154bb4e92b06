import type { Span } from '../../../privacy/finder.ts';

export type Syntax = 'script' | 'css' | 'html' | 'xml' | 'json' | 'lines' | 'form' | 'opaque';

/**
 * - `text` is only read by people or servers.
 * - `literal` is a string that the page's code may compare with its own names.
 * - `name` is a key, a tag, an id or the like.
 * - `code` is all that lies outside the regions of a text.
 */
export type Place = 'text' | 'literal' | 'name' | 'number' | 'code';

export interface Context {
  /** By default it is guessed from the text. */
  syntax?: Syntax;
  place?: Place;
  /** The key, variable or field whose value this is. */
  label?: string;
}

/** A part of a text in which one run of letters and digits can take the place of another without harm to the syntax. */
export interface Region extends Span, Context {
  escapes?: 'backslash' | 'entity' | 'percent';
}

/** Gives the regions in order, or nothing for a text of another syntax. It may leave out those that are not wanted. */
export type RegionReader = (text: string, isWanted: (span: Span) => boolean) => Region[] | undefined;
