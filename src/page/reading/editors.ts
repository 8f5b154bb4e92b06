import { clearDomCaches } from '../dom/cache.ts';
import {
  copiedTextOf,
  copiedTexts,
  drawnTextOf,
  editorAround,
  editorsIn,
  holdsCode,
  isEditor,
  markDrawnInPart,
  mayDrawInPart,
} from '../dom/editors.ts';
import { isShown } from '../dom/names.ts';
import { fieldsBySurface, surfaceOf } from '../dom/surfaces.ts';
import { copyDocument, copySelection } from '../synthetic/copying.ts';

export const PARTLY_READ_NOTE =
  'An editor draws only the lines near its view and did not give the rest, so its text here may be only a part.';

/** A code editor that copies something other than what it draws has more than that, although nothing else shows it. */
export function needsCopying(editor: Element): boolean {
  if (mayDrawInPart(editor)) return true;
  const copied = holdsCode(editor) && !surfaceOf(editor) ? copySelection(editor) : undefined;
  if (copied === undefined) return false;
  const drawn = drawnTextOf(editor);
  const hasMore = copied === '' ? !drawn.split('\n').includes('') : !drawn.includes(copied);
  if (hasMore) markDrawnInPart(editor);
  return hasMore;
}

function editorsAt(scope: Element): Element[] {
  const own = isEditor(scope) ? scope : fieldsBySurface().get(scope);
  return own ? [own] : editorsIn(scope);
}

/** The editor that an element is, is a part of, or wraps. */
export function editorMeantBy(element: Element): Element | undefined {
  const inside = editorsIn(element);
  return editorAround(element) ?? (inside.length === 1 ? inside[0] : undefined);
}

/** Runs `read` while the editors in the scopes stand for their whole text. `isWhole` is false if one did not give it. */
export function withWholeEditors<Result>(scopes: Element[], read: (isWhole: boolean) => Result): Result {
  const editors = [...new Set(scopes.flatMap(editorsAt))].filter((editor) => isShown(editor) && needsCopying(editor));
  try {
    for (const editor of editors) {
      const text = copyDocument(editor);
      if (text !== undefined) copiedTexts.set(surfaceOf(editor) ?? editor, text);
    }
    if (editors.length > 0) clearDomCaches();
    return read(editors.every((editor) => copiedTextOf(editor) !== undefined));
  } finally {
    copiedTexts.clear();
  }
}
