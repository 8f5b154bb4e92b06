/** Control characters, which XML 1.0 cannot hold and a terminal would interpret. */
const UNPRINTABLE = /[^\t\n\P{Cc}]|[\ufffe\uffff]/gu;

export function printable(text: string): string {
  return text.toWellFormed().replace(UNPRINTABLE, '\ufffd');
}

/** HTML or XML that is ready to be written. */
export class Markup {
  constructor(readonly source: string) {}
}

type Piece = Markup | string | number | false | undefined | Piece[];

function sourceOf(piece: Piece): string {
  if (piece instanceof Markup) return piece.source;
  if (Array.isArray(piece)) return piece.map(sourceOf).join('');
  if (piece === false || piece === undefined) return '';
  return printable(String(piece)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes every value, except those that are already `Markup`. */
export function markup(fixed: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return new Markup(fixed.map((text, index) => text + sourceOf(pieces[index])).join(''));
}
