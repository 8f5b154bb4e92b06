import { withoutSpace } from '../../core/text.ts';
import { drawnTextOf, markDrawnInPart, mayDrawInPart } from '../dom/editors.ts';
import { copyDocument } from '../synthetic/copying.ts';

/** What is known of an editor's text. */
export interface Reading {
  text: string;
  isWhole: boolean;
}

export const NOT_READ_WHOLE = 'The editor does not give its whole text, so the result could not be checked.';

/** An editor's copy has its own marks and line breaks, so what it draws is preferred where that is all there is. */
export function readingOf(editor: Element, copied: string | undefined): Reading {
  const drawn = drawnTextOf(editor);
  if (copied === undefined) return { text: drawn, isWhole: false };
  if (withoutSpace(copied).length > withoutSpace(drawn).length) markDrawnInPart(editor);
  return { text: mayDrawInPart(editor) ? copied : drawn, isWhole: true };
}

/** `keepsModel` is for an editor that cancels input. It may hold more than it draws, unless it draws what is expected. */
export function readEditor(editor: Element, keepsModel = false, expected?: string): Reading {
  if (!mayDrawInPart(editor)) {
    const drawn = drawnTextOf(editor);
    if (!keepsModel || drawn === expected) return { text: drawn, isWhole: true };
  }
  return readingOf(editor, copyDocument(editor));
}
