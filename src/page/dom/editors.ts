import {
  findUp,
  flatChildrenOf,
  isElement,
  isHtml,
  matches,
  renderedTextOf,
  selectAll,
  textContentOf,
} from './nodes.ts';
import { hasEditContext, isEditorRoot } from './roles.ts';
import { selectEverywhere } from './roots.ts';
import { fieldsBySurface, isTerminal, surfaceOf } from './surfaces.ts';
import { styleOf } from './visibility.ts';

const MIN_SPACER_PX = 100;

export const isEditor = (element: Element) => isEditorRoot(element) || surfaceOf(element) !== undefined;

/** The editor that an element is a part of. */
export function editorAround(element: Element): Element | undefined {
  const holder = findUp(element, (each) => isEditor(each) || fieldsBySurface().has(each));
  return holder && (fieldsBySurface().get(holder) ?? holder);
}

/** Those that cannot be written to are included. */
export function editorsIn(scope: Element): Element[] {
  const candidates = selectEverywhere('textarea, [contenteditable], [role=textbox]', scope);
  return candidates.filter((each) => isEditor(each) || matches(each, '[role=textbox][contenteditable]'));
}

/** What an editor draws, with one line a block. `innerText` would double the breaks between paragraphs. */
export function drawnTextOf(editor: Element): string {
  const drawing = surfaceOf(editor) ?? editor;
  const children = flatChildrenOf(drawing).filter((child) => isElement(child) || textContentOf(child).trim());
  const blocks = children.filter(isElement).filter((child) => !styleOf(child).display.startsWith('inline'));
  const isAllBlocks = blocks.length > 0 && blocks.length === children.length;
  const lines = (isAllBlocks ? blocks : [drawing]).map((block) => renderedTextOf(block).replace(/\n$/, ''));
  return lines.join('\n').replaceAll('\u00a0', ' ');
}

/** Such an editor is likely to close brackets and to indent lines as they are typed. */
export function holdsCode(editor: Element): boolean {
  const { whiteSpace, fontFamily } = styleOf(editor);
  return surfaceOf(editor) !== undefined || whiteSpace === 'pre' || fontFamily.includes('monospace');
}

/** An empty element of a set size, which keeps the place of lines, or of a long line's end, that are not drawn. */
function isSpacer(element: Element): boolean {
  if (!isHtml(element) || flatChildrenOf(element).length > 0) return false;
  return [element.style.height, element.style.width].some((size) => Number(size.replace('px', '')) >= MIN_SPACER_PX);
}

const seenToDrawInPart = new WeakSet<Element>();

export function markDrawnInPart(editor: Element): void {
  seenToDrawInPart.add(editor);
}

/** Whether the editor may hold text that is not in the DOM. */
export function mayDrawInPart(editor: Element): boolean {
  if (surfaceOf(editor)) return !isTerminal(editor);
  if (seenToDrawInPart.has(editor) || hasEditContext(editor)) return true;
  if (selectAll(editor, ':is(div, span)[style]').some(isSpacer)) return true;
  // Folded code and placeholders are drawn as parts that cannot be edited.
  return holdsCode(editor) && selectAll(editor, '[contenteditable=false]').length > 0;
}

/** The whole text of the editors that were copied for the read in progress, by the element that draws each. */
export const copiedTexts = new Map<Element, string>();

export function copiedTextOf(editor: Element): string | undefined {
  return copiedTexts.size > 0 ? copiedTexts.get(surfaceOf(editor) ?? editor) : undefined;
}
