import { withoutSpace } from '../../core/text.ts';
import { hasWording } from '../dom/icons.ts';
import { isLegible } from '../dom/legibility.ts';
import { topElementsOf } from '../dom/modal.ts';
import { isShown } from '../dom/names.ts';
import { firstElementIn, flatChildrenOf, is, isElement, isText, shadowOf, tagOf, textContentOf } from '../dom/nodes.ts';
import { notePasswords, withoutPasswords } from '../dom/passwords.ts';
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from '../dom/roles.ts';
import { isFrame, readableDocumentOf } from '../dom/roots.ts';
import { hidesContent, layoutOf, styleOf } from '../dom/visibility.ts';
import { CELLS, type Context, Describer, PICTURES } from './element-line.ts';
import { inDisplayOrder, sortStateOf } from './grids.ts';
import { LineWriter } from './line-writer.ts';
import { groupAsRow, type Line } from './lines.ts';
import { isPdf } from './opaque.ts';
import { MAX_ROW_LINES } from './rows.ts';

const NEVER_DRAWN = new Set(['script', 'style', 'template', 'noscript', 'head', 'defs', 'title', 'desc', 'metadata']);
const LEAF_TAGS = new Set(['select', 'textarea', 'input', 'video', 'audio', 'canvas', 'progress', 'meter']);
const OPAQUE = /^(?:canvas|pdf|embed|component)$/;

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

/** Whether the line says something even if nothing in its element does. */
function standsAlone({ element, role: shownRole = '', name, isActionable }: Line, role: string): boolean {
  if (CONTROL_ROLES.has(shownRole) || (role === 'group' && isActionable)) return true;
  // A picture that can be clicked is given a name when its line is closed.
  if (PICTURES.test(role)) return name !== '' || !isActionable;
  return isFrame(element) || OPAQUE.test(shownRole);
}

/** Goes through what is drawn of the flat tree. It keeps its own stack, because pages can nest deeper than the call stack. */
class Walk {
  readonly #work: ([Node, Context] | (() => void))[] = [];
  readonly #describer = new Describer();
  readonly #writer: LineWriter;
  /** Goes on the first control in the sorted column's header, or else after the header's text. */
  #sortState = '';

  constructor(readonly options: WalkOptions) {
    this.#writer = new LineWriter(options.isEnough);
  }

  run(roots: Element[]): Line[] {
    for (const root of roots.toReversed()) {
      this.#work.push(
        () => this.#writer.flush(),
        [root, { element: root, alreadyShown: '', showsText: true, isPointer: false }],
      );
    }
    for (let next = this.#work.pop(); next && !this.#writer.isDone; next = this.#work.pop()) {
      if (typeof next === 'function') next();
      else if (isText(next[0])) this.#addTextNode(next[0], next[1]);
      else if (isElement(next[0])) this.#enter(next[0], next[1]);
    }
    return this.#writer.lines;
  }

  #addTextNode(node: Text, context: Context): void {
    if (!context.showsText) return;
    const { data } = node;
    if (!data.trim()) {
      this.#writer.addSpace(data);
      return;
    }
    const text = withoutPasswords(data, context.element);
    if (context.alreadyShown !== '' && context.alreadyShown.includes(withoutSpace(text))) return;
    if (hasWording(text) && isLegible(node, context.element)) this.#writer.addText(text, context);
  }

  #enter(element: Element, outer: Context): void {
    const tag = tagOf(element);
    if (NEVER_DRAWN.has(tag) || this.options.skip?.(element)) return;
    if (tag === 'br') {
      this.#writer.addSpace(' ');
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
    if (breaksLine) this.#writer.flush();
    else if (isCell) this.#writer.startCell();
    else if (display !== 'inline') this.#writer.addSpace(' ');

    const sortState = role === 'columnheader' ? sortStateOf(element) : undefined;
    if (sortState) this.#sortState = ` (${sortState})`;
    const line =
      context.showsText || tag === 'input' ? this.#describer.lineOf(element, tag, role, style, context) : undefined;
    if (line) {
      this.#writer.flush();
      if (line.isActionable) line.detail += this.#takeSortState();
      context.parent = line;
      this.#writer.open(line, standsAlone(line, role));
    }
    if (breaksLine || line) this.#leaveLater(element, line);
    if (sortState) this.#work.push(() => this.#writer.addText(this.#takeSortState(), context));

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
    const { lines } = this.#writer;
    const firstIndex = line && lines.at(-1) === line ? lines.length - 1 : lines.length;
    this.#work.push(() => {
      this.#writer.close(line);
      const count = lines.length - firstIndex;
      if (count > 1 && count <= MAX_ROW_LINES) groupAsRow(element, lines.slice(firstIndex));
    });
  }
}

export function walk(roots: Element[], options: WalkOptions = {}): Line[] {
  notePasswords();
  return new Walk(options).run(roots);
}
