import { ToolError } from '../../core/errors.ts';
import { isAttached, selfAndAncestorsOf } from '../dom/nodes.ts';
import { surfaceOf } from '../dom/surfaces.ts';
import { editorMeantBy } from '../reading/editors.ts';
import type { Action, Steps } from './action.ts';
import { readEditor } from './editor-reading.ts';

/**
 * Notices that a code editor was built anew during an entry, as it is when it is given another language or another file.
 * The new editor may show another document, so nothing is written to it or put back.
 */
export class RebuildWatch {
  readonly #editorAndAncestors: Element[];

  constructor(
    private readonly action: Action,
    editor: Element,
    private readonly matched: number,
  ) {
    this.#editorAndAncestors = surfaceOf(editor) ? [...selfAndAncestorsOf(editor)] : [];
  }

  get wasRebuilt(): boolean {
    const [editor] = this.#editorAndAncestors;
    return editor !== undefined && !isAttached(editor);
  }

  /** The editor that has taken its place, if any. */
  findSuccessor(): Element | undefined {
    const holder = this.wasRebuilt ? this.#editorAndAncestors.find(isAttached) : undefined;
    return holder && editorMeantBy(holder);
  }

  #error(): ToolError {
    this.action.partialResult = undefined;
    const message = 'The page rebuilt the editor during the call, and the new one was not seen to have the text.';
    return new ToolError('stale_ref', `${message} Take a new snapshot, and fill it again.`, { matched: this.matched });
  }

  /** Runs steps that write. If they fail in an editor that has been rebuilt, that is given as the cause. */
  *during(steps: Steps<void>): Steps<void> {
    try {
      yield* steps;
    } catch (error) {
      throw error instanceof ToolError && this.wasRebuilt ? this.#error() : error;
    }
  }

  /** Throws unless there is a successor, and it is read whole and holds exactly this text. */
  requireText(successor: Element | undefined, wanted: string): void {
    const reading = successor && readEditor(successor, true, wanted);
    if (!reading?.isWhole || reading.text !== wanted) throw this.#error();
  }
}
