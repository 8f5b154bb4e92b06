import { splitIntoExcerpts } from '../../core/excerpt.ts';
import { foldSpace } from '../../core/text.ts';
import { guessNameOf } from '../dom/icons.ts';
import { withoutPasswords } from '../dom/passwords.ts';
import { type Context, lineFor, TEXT_HOLDERS } from './element-line.ts';
import type { Line } from './lines.ts';

const MAX_LINE_CHARS = 4_000;

/** Joins runs of text into lines, and holds a container's line back until something in it has one. */
export class LineWriter {
  readonly lines: Line[] = [];
  isDone = false;
  readonly #unwritten = new Set<Line>();
  #text = '';
  #textContext: Context | undefined;
  #isCellPending = false;

  constructor(private readonly isEnough?: (line: Line, index: number) => boolean) {}

  #write(line: Line): void {
    const due = [line];
    for (let above = line.parent; above && this.#unwritten.delete(above); above = above.parent) due.push(above);
    for (let next = due.pop(); next; next = due.pop()) {
      this.lines.push(next);
      this.isDone ||= this.isEnough?.(next, this.lines.length - 1) ?? false;
    }
  }

  open(line: Line, standsAlone: boolean): void {
    if (standsAlone) this.#write(line);
    else this.#unwritten.add(line);
  }

  /** An element that can be acted on gets its line even if it turned out to show no words. */
  close(line: Line | undefined): void {
    this.flush();
    if (!line || !this.#unwritten.delete(line) || !line.isActionable) return;
    if (!line.name) Object.assign(line, { name: guessNameOf(line.element), isIcon: true });
    this.#write(line);
  }

  startCell(): void {
    this.#isCellPending = true;
  }

  addSpace(space: string): void {
    this.#text += space;
  }

  addText(text: string, context: Context): void {
    if (!text) return;
    if (this.#isCellPending && this.#textContext) this.#text += ' | ';
    this.#isCellPending = false;
    this.#textContext ??= context;
    this.#text += text;
  }

  /** Ends the run of text. It names the line around it if that has no name, and otherwise gets a line of its own. */
  flush(): void {
    const context = this.#textContext;
    const text = context ? foldSpace(withoutPasswords(this.#text)) : '';
    this.#text = '';
    this.#textContext = undefined;
    if (!context) return;
    for (const name of splitIntoExcerpts(text, MAX_LINE_CHARS)) {
      const holder = context.parent;
      const takesText = holder && !holder.name && (holder.isActionable || TEXT_HOLDERS.test(holder.role ?? ''));
      if (takesText && this.#unwritten.delete(holder)) {
        holder.name = name;
        this.#write(holder);
      } else {
        this.#write(lineFor(context.element, context, { name }));
      }
    }
  }
}
