import { excerpt, splitIntoExcerpts } from '../../core/excerpt.ts';
import { foldSpace } from '../../core/text.ts';
import { copiedTexts } from '../dom/editors.ts';
import { fieldKindOf } from '../dom/fields.ts';
import { guessNameOf, hasWording, shownNameOf } from '../dom/icons.ts';
import { isLegible } from '../dom/legibility.ts';
import { topElementsOf } from '../dom/modal.ts';
import { isShown, nameOf } from '../dom/names.ts';
import {
  attribute,
  firstElementIn,
  flatChildrenOf,
  is,
  isElement,
  isText,
  shadowOf,
  tagOf,
  textContentOf,
} from '../dom/nodes.ts';
import { notePasswords, withoutPasswords } from '../dom/passwords.ts';
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from '../dom/roles.ts';
import { isFrame, readableDocumentOf, selectEverywhere } from '../dom/roots.ts';
import { fieldsBySurface, surfaceOf } from '../dom/surfaces.ts';
import { boxOf, hidesContent, isVisible, layoutOf, styleOf } from '../dom/visibility.ts';
import { isDraggable, isInnerControl, looksClickable, mayHoldControls, type Surroundings } from './clickables.ts';
import { inDisplayOrder, sortStateOf } from './grids.ts';
import { containerDetailOf, controlDetailOf, groupAsRow, type Line } from './lines.ts';
import { isPdf, opaqueLineOf } from './opaque.ts';

const NEVER_DRAWN = new Set(['script', 'style', 'template', 'noscript', 'head', 'defs', 'title', 'desc', 'metadata']);
const LEAF_TAGS = new Set(['select', 'textarea', 'input', 'video', 'audio', 'canvas', 'progress', 'meter']);
/** Containers that get a line as soon as anything in them does. */
const LANDMARKS =
  /^(?:main|navigation|banner|contentinfo|complementary|search|(?:alert)?dialog|table|(?:tree)?grid|tree|tablist|menu(?:bar)?|radiogroup|toolbar)$/;
/** Containers that get a line only if they have a name. */
const NAMED_CONTAINERS = /^(?:form|region|group|tabpanel|list|article)$/;
/** Containers whose first text goes on their own line. */
const TEXT_HOLDERS = /^(?:heading|row|alert|status|tooltip)$/;
const PICTURES = /^(?:img|image|progressbar|meter)$/;
const CELLS = /^(?:cell|gridcell|columnheader|rowheader)$/;
const OPAQUE = /^(?:canvas|pdf|embed|component)$/;
const MAX_LINE_CHARS = 4_000;
const MAX_ROW_LINES = 12;

/** What the nodes inside an element inherit from it. */
interface Context extends Surroundings {
  element: Element;
  /** Text that an enclosing line already shows, with its spaces removed. */
  alreadyShown: string;
  showsText: boolean;
  /** Inside an editor whose line gives its whole text, where only controls and messages have more to say. */
  isInCopiedEditor?: boolean;
}

export interface WalkOptions {
  /** Leaves out an element and all that is in it. */
  skip?(element: Element): boolean;
  /** Called for each line. Returning true ends the walk. */
  isEnough?(line: Line, index: number): boolean;
}

const withoutSpace = (text: string) => text.replace(/\s+/g, '');

/** True of most links and buttons, which then need no second look. */
function saysOnlyItsName(element: Element, line: Line | undefined): boolean {
  if (!line?.name || firstElementIn(element) || shadowOf(element)) return false;
  return CONTROL_ROLES.has(line.role ?? '') && line.name === textContentOf(element);
}

/** Turns the flat tree into lines. It keeps its own stack, because pages can nest deeper than the call stack. */
class Walk {
  readonly lines: Line[] = [];
  readonly #work: ([Node, Context] | (() => void))[] = [];
  readonly #unwritten = new Set<Line>();
  readonly #mayHaveDisabled = selectEverywhere(':disabled, [aria-disabled=true], [inert]').length > 0;
  readonly #fieldsBySurface = fieldsBySurface();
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

  #lineFor(element: Element, { parent }: Context, parts: Partial<Line>): Line {
    const depth = parent ? parent.depth + 1 : 0;
    return { depth, element, name: '', detail: '', isActionable: false, parent, ...parts };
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
        this.#write(this.#lineFor(context.element, context, { name }));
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
    const line = context.showsText || tag === 'input' ? this.#describe(element, tag, role, style, context) : undefined;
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

  /** The element's own line, if it gets one. Records its text in `context`, so that children do not repeat it. */
  #describe(
    element: Element,
    tag: string,
    role: string,
    style: CSSStyleDeclaration,
    context: Context,
  ): Line | undefined {
    const field = this.#fieldsBySurface.get(element);
    if (field) {
      context.isInCopiedEditor = copiedTexts.has(element);
      const detail = controlDetailOf(field, 'textbox', this.#mayHaveDisabled);
      return this.#lineFor(field, context, { role: 'textbox', name: nameOf(field), detail, isActionable: true });
    }
    if (role === 'textbox' && surfaceOf(element)) return undefined;
    if (CONTROL_ROLES.has(role) || (role === 'group' && fieldKindOf(element))) {
      if (!(is(element, 'input') ? isShown(element) : boxOf(element))) return undefined;
      const name = shownNameOf(element);
      const detail = controlDetailOf(element, role, this.#mayHaveDisabled);
      context.alreadyShown = withoutSpace(name + detail);
      context.isPointer = true;
      context.card = mayHoldControls(element, role) ? element : undefined;
      return this.#lineFor(element, context, { role, name, detail, isActionable: true });
    }
    // What is drawn inside a control is its icon.
    const opaque = CONTROL_ROLES.has(context.parent?.role ?? '') ? undefined : opaqueLineOf(element, tag, style);
    if (opaque) return this.#lineFor(element, context, opaque);
    if (isFrame(element)) {
      if (!isVisible(element)) return undefined;
      const detail = readableDocumentOf(element) ? '' : ` (unreadable: ${excerpt(element.src, 200, '')})`;
      return this.#lineFor(element, context, { role: 'iframe', name: foldSpace(element.title), detail });
    }
    if (is(element, 'label') && element.control && isShown(element.control)) {
      context.alreadyShown = withoutSpace(nameOf(element.control));
      context.isPointer = true;
      context.card = undefined;
      return undefined;
    }

    const isContainer = LANDMARKS.test(role) || NAMED_CONTAINERS.test(role) || PICTURES.test(role);
    const name = isContainer ? containerNameOf(element, role) : '';
    const mayBeClickable = !LANDMARKS.test(role) && !/^(?:body|html)$/.test(tag);
    const isInner = () => context.card && !CELLS.test(role) && isInnerControl(element, context.card);
    const isClickable = mayBeClickable && (looksClickable(element, style, context) || isInner());
    if ((isClickable || (mayBeClickable && isDraggable(element, style))) && boxOf(element)) {
      const label = name || foldSpace(attribute(element, 'aria-label') ?? attribute(element, 'title') ?? '');
      const use = isClickable ? 'clickable' : 'draggable';
      const shownRole = TEXT_HOLDERS.test(role) || CELLS.test(role) ? role : use;
      const detail = containerDetailOf(element, role);
      context.alreadyShown = withoutSpace(label);
      // A focusable pane is no card: nothing in it inherits a pointer.
      const isCard = context.isPointer || attribute(element, 'onclick') !== null;
      const line = this.#lineFor(element, context, { role: shownRole, name: label, detail, isActionable: true });
      line.isIcon = context.card && !hasWording(textContentOf(element));
      context.card = isCard ? element : undefined;
      return line;
    }
    const isImage = role === 'img' || role === 'image';
    if (isImage && (!name || context.alreadyShown.includes(withoutSpace(name)))) return undefined;
    if (!isContainer && !TEXT_HOLDERS.test(role)) return undefined;
    if (NAMED_CONTAINERS.test(role) && !name) return undefined;
    if (context.alreadyShown && TEXT_HOLDERS.test(role)) return undefined;
    return this.#lineFor(element, context, { role, name, detail: containerDetailOf(element, role) });
  }
}

function containerNameOf(element: Element, role: string): string {
  const isLabelled = attribute(element, 'aria-label') !== null || attribute(element, 'aria-labelledby') !== null;
  if (is(element, 'img') && !isLabelled) return foldSpace(element.alt || element.title);
  return isLabelled || PICTURES.test(role) ? nameOf(element) : '';
}

export function walk(roots: Element[], options: WalkOptions = {}): Line[] {
  notePasswords();
  return new Walk(options).run(roots);
}
