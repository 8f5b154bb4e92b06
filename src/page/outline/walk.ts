import { splitIntoExcerpts } from '../../core/excerpt.ts';
import { foldSpace } from '../../core/text.ts';
import { guessNameOf, hasWording } from '../dom/icons.ts';
import { isLegible } from '../dom/legibility.ts';
import { topElementsOf } from '../dom/modal.ts';
import { isShown } from '../dom/names.ts';
import { firstElementIn, flatChildrenOf, is, isElement, isText, shadowOf, tagOf, textContentOf } from '../dom/nodes.ts';
import { notePasswords, withoutPasswords } from '../dom/passwords.ts';
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from '../dom/roles.ts';
import { isFrame, readableDocumentOf } from '../dom/roots.ts';
import { hidesContent, layoutOf, styleOf } from '../dom/visibility.ts';
import { CELLS, type Context, Describer, lineFor, PICTURES, TEXT_HOLDERS, withoutSpace } from './element-line.ts';
import { inDisplayOrder, sortStateOf } from './grids.ts';
import { groupAsRow, type Line } from './lines.ts';
import { isPdf } from './opaque.ts';

const NEVER_DRAWN = new Set(['script', 'style', 'template', 'noscript', 'head', 'defs', 'title', 'desc', 'metadata']);
const LEAF_TAGS = new Set(['select', 'textarea', 'input', 'video', 'audio', 'canvas', 'progress', 'meter']);
const OPAQUE = /^(?:canvas|pdf|embed|component)$/;
const MAX_LINE_CHARS = 4_000;
const MAX_ROW_LINES = 12;

export interface WalkOptions {
  /** Leaves out an element and all that is in it. */
  skip?(element: Element): boolean;
  /** Called for each line. Returning true ends the walk. */
  isEnough?(line: Line, index: number): boolean;
}

/** True of most links and buttons, which then need no second look. */
function saysOnlyItsName(element: Element, line: Line | undefined): boolean {
  if (!line?.name || firstElementIn(element) || shadowOf(element)) return false;
  return CONTROL_ROLES.has(line.role ?? '') && line.name === textContentOf(element);
}

/** Turns the flat tree into lines. It keeps its own stack, because pages can nest deeper than the call stack. */
class Walk {
  readonly lines: Line[] = [];
  readonly #work: ([Node, Context] | (() => void))[] = [];
  readonly #describer = new Describer();
  readonly #unwritten = new Set<Line>();

  #text = '';
  #textContext: Context | undefined;
  #isCellPending = false;
  /** Goes on the first control in the sorted column's header, or else after the header's text. */
  #sortState = '';
  #isDone = false;

  constructor(readonly options: WalkOptions) {}

  run(roots: Element[]): Line[] {
    for (const root of roots.toReversed()) {
      this.#work.push(
        () => this.#flush(),
        [root, { element: root, alreadyShown: '', showsText: true, isPointer: false }],
      );
    }
    for (let next = this.#work.pop(); next && !this.#isDone; next = this.#work.pop()) {
      if (typeof next === 'function') next();
      else if (isText(next[0])) this.#addTextNode(next[0], next[1]);
      else if (isElement(next[0])) this.#enter(next[0], next[1]);
    }
    return this.lines;
  }

  #write(line: Line): void {
    const due = [line];
    for (let above = line.parent; above && this.#unwritten.delete(above); above = above.parent) due.push(above);
    for (let next = due.pop(); next; next = due.pop()) {
      this.lines.push(next);
      this.#isDone ||= this.options.isEnough?.(next, this.lines.length - 1) ?? false;
    }
  }

  #addTextNode(node: Text, context: Context): void {
    if (!context.showsText) return;
    const { data } = node;
    if (!data.trim()) {
      this.#text += data;
      return;
    }
    const text = withoutPasswords(data, context.element);
    if (context.alreadyShown !== '' && context.alreadyShown.includes(withoutSpace(text))) return;
    if (hasWording(text) && isLegible(node, context.element)) this.#addText(text, context);
  }

  #addText(text: string, context: Context): void {
    if (!text) return;
    if (this.#isCellPending && this.#textContext) this.#text += ' | ';
    this.#isCellPending = false;
    this.#textContext ??= context;
    this.#text += text;
  }

  #flush(): void {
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

  #enter(element: Element, outer: Context): void {
    const tag = tagOf(element);
    if (NEVER_DRAWN.has(tag) || this.options.skip?.(element)) return;
    if (tag === 'br') {
      this.#text += ' ';
      return;
    }
    if (hidesContent(element) && !(tag === 'input' && isShown(element))) return;

    const style = styleOf(element);
    const { display } = layoutOf(element);
    const role = roleOf(element) ?? '';
    const context = { ...outer, element, showsText: style.visibility === 'visible' };
    if (role) context.isInCopiedEditor = false;
    else if (outer.isInCopiedEditor) context.showsText = false;
    const isCell = CELLS.test(role);
    const isInline = display === 'contents' || display.startsWith('inline') || display.startsWith('ruby');
    // Blocks inside a cell stay on the row's line.
    const breaksLine = !isInline && !isCell && (role !== '' || outer.parent?.role !== 'row');
    if (breaksLine) this.#flush();
    else if (isCell) this.#isCellPending = true;
    else if (display !== 'inline') this.#text += ' ';

    const sortState = role === 'columnheader' ? sortStateOf(element) : undefined;
    if (sortState) this.#sortState = ` (${sortState})`;
    const line =
      context.showsText || tag === 'input' ? this.#describer.lineOf(element, tag, role, style, context) : undefined;
    if (line) {
      this.#flush();
      if (line.isActionable) line.detail += this.#takeSortState();
      context.parent = line;
      this.#unwritten.add(line);
      const standsAlone =
        CONTROL_ROLES.has(line.role ?? '') ||
        (role === 'group' && line.isActionable) ||
        PICTURES.test(role) ||
        isFrame(element) ||
        OPAQUE.test(line.role ?? '');
      if (standsAlone && this.#unwritten.delete(line)) this.#write(line);
    }
    if (breaksLine || line) this.#leaveLater(element, line);
    if (sortState) this.#work.push(() => this.#addText(this.#takeSortState(), context));

    const isValueShown = line?.isActionable && FIELD_ROLES.has(role) && role !== 'combobox';
    if (LEAF_TAGS.has(tag) || isValueShown || (!isInline && style.contentVisibility === 'hidden')) return;
    if (saysOnlyItsName(element, line)) return;
    const children = inDisplayOrder(this.#childrenOf(element), role);
    for (let child = children.pop(); child; child = children.pop()) this.#work.push([child, context]);
  }

  #takeSortState(): string {
    const state = this.#sortState;
    this.#sortState = '';
    return state;
  }

  #childrenOf(element: Element): Node[] {
    if (isFrame(element)) {
      const content = readableDocumentOf(element);
      return content && !isPdf(content) ? topElementsOf(content) : [];
    }
    const children = flatChildrenOf(element);
    const isFolded = is(element, 'details') && !element.open;
    return isFolded ? children.filter((child) => isElement(child) && is(child, 'summary')) : children;
  }

  #leaveLater(element: Element, line: Line | undefined): void {
    const firstIndex = line && !this.#unwritten.has(line) ? this.lines.length - 1 : this.lines.length;
    this.#work.push(() => {
      this.#flush();
      if (line && this.#unwritten.delete(line) && line.isActionable) {
        if (!line.name) Object.assign(line, { name: guessNameOf(element), isIcon: true });
        this.#write(line);
      }
      const count = this.lines.length - firstIndex;
      if (count > 1 && count <= MAX_ROW_LINES) groupAsRow(element, this.lines.slice(firstIndex));
    });
  }
}

export function walk(roots: Element[], options: WalkOptions = {}): Line[] {
  notePasswords();
  return new Walk(options).run(roots);
}
