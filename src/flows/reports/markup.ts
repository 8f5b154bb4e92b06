/** What XML 1.0 has no way to write, and a terminal would obey. */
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

/** A template tag in which every value is text, unless it was made by this tag. */
export function markup(fixed: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return new Markup(fixed.map((text, index) => text + sourceOf(pieces[index])).join(''));
}
