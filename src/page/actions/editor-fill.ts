import { markDrawnInPart, mayDrawInPart } from '../dom/editors.ts';
import { isAttached, isPageHidden, selectAll } from '../dom/nodes.ts';
import { isTerminal, surfaceOf } from '../dom/surfaces.ts';
import { wrongKind } from '../errors.ts';
import { copyDocument, copySelection } from '../synthetic/copying.ts';
import { UNDO } from '../synthetic/editing-keys.ts';
import type { Action, Steps } from './action.ts';
import { compareValues } from './compare-values.ts';
import { NOT_READ_WHOLE, type Reading, readEditor, readingOf } from './editor-reading.ts';
import { RebuildWatch } from './editor-rebuild.ts';
import { attempt, FieldFill } from './field.ts';
import { FocusGuard } from './focus-guard.ts';
import { goToEnd, replaceSelection, replaceText, requireFocus, selectAllIn } from './text-input.ts';

/** Timers in a hidden tab fire once a second. */
const LATE_PASTE_MS = 1_200;

const hasFormatting = (editor: Element) =>
  !surfaceOf(editor) && selectAll(editor, ':not(div, p, br, span:not([style], [contenteditable]))').length > 0;

/** Fills an editor, whose document may be more than the DOM shows and more than plain text. */
export class EditorFill extends FieldFill {
  /** The text that was read back. */
  value: string | undefined;
  #old: Reading = { text: '', isWhole: false };
  #wasPlain = false;
  #keepsModel = false;
  #lateLooks = 0;
  #mutationsBefore = 0;
  #rebuilds: RebuildWatch | undefined;

  /** An editor that has to be copied is judged only once, when the page has settled. */
  override get isRejected(): boolean {
    return !mayDrawInPart(this.element) && super.isRejected;
  }

  override *write(action: Action): Steps<void> {
    this.#rebuilds = new RebuildWatch(action, this.element, this.matched);
    yield* this.#rebuilds.during(this.#replaceAll(action));
  }

  *#replaceAll(action: Action): Steps<void> {
    const editor = this.element;
    if (isTerminal(editor)) throw wrongKind(editor, 'a terminal, which has no value to replace. Call type');
    const activity = action.beforeInput(editor, this.target);
    const guard = new FocusGuard(action, editor);
    const restoreResult = action.withholdResult();
    const copied = mayDrawInPart(editor) ? copyDocument(editor) : undefined;
    yield* selectAllIn(action, guard, editor);
    restoreResult();
    this.#old = readingOf(editor, copied ?? copySelection(editor));
    this.#wasPlain = mayDrawInPart(editor) || !hasFormatting(editor);
    this.#mutationsBefore = activity.mutationCount;
    if (this.wanted || this.#old.text || mayDrawInPart(editor))
      yield* replaceSelection(action, guard, editor, this.wanted);
    this.#keepsModel = guard.wasCancelled;
    if (!this.#keepsModel && !mayDrawInPart(editor)) this.#old.isWhole = true;
  }

  override *verify(action: Action): Steps<{ actual?: string }> {
    if (this.#rebuilds?.wasRebuilt) {
      this.#rebuilds.requireText(this.#rebuilds.findSuccessor(), this.wanted);
      this.value = this.wanted;
      return {};
    }
    const editor = this.element;
    const { text, isWhole } = readEditor(editor, this.#keepsModel, this.wanted);
    const hasRedrawn = (action.activity?.mutationCount ?? 0) > this.#mutationsBefore;
    const showsPart = text !== '' && this.wanted.includes(text) && (hasRedrawn || text !== this.#old.text);
    if (!isWhole && (showsPart || text === this.wanted || surfaceOf(editor))) {
      markDrawnInPart(editor);
      action.markUnverified(NOT_READ_WHOLE);
      return {};
    }
    this.value = text;
    const comparison = compareValues(this.wanted, text);
    if (comparison !== 'rejected') return this.accept(action, comparison, text);

    if (text === this.#old.text && this.#old.isWhole && this.#keepsModel && this.#lateLooks++ < 2) {
      // An editor may apply a paste in a later task. It may also drop it if the selection moves, as it did for the read.
      if (this.#lateLooks === 2) yield* this.write(action);
      yield { kind: 'pause', ms: LATE_PASTE_MS };
      return yield* this.verify(action);
    }
    action.partialResult = undefined;
    const aftermath = text === this.#old.text ? this.#unchanged() : yield* this.#restore(action);
    // The next key must not replace what is still selected.
    yield* attempt(goToEnd(new FocusGuard(action, this.element), this.element));
    throw this.rejection(text, this.#old.text, aftermath);
  }

  #unchanged(): string {
    if (this.#old.isWhole) return 'It has its old value';
    return `It draws what it drew before${isPageHidden() ? ', though in a hidden tab it may not have drawn again' : ''}`;
  }

  /** Only text that was read whole is written back, and formatting is left to the editor's own history. */
  *#restore(action: Action): Steps<string> {
    const editor = this.element;
    const old = this.#old;
    const isBack = () => readEditor(this.element, this.#keepsModel, old.text).text === old.text;
    if (!isAttached(editor)) return 'Its old value could not be put back';
    if (!old.isWhole || !this.#wasPlain) {
      yield* attempt(undo(action, editor));
      yield* action.settle();
      if (isBack()) return old.isWhole ? 'The change was undone' : 'After an undo, it draws what it drew before';
      if (!old.isWhole) return 'Its old text could not be read whole, so it was not put back, and an undo did not help';
    }
    yield* attempt(replaceText(action, editor, old.text));
    yield* action.settle();
    if (!isBack()) return 'Its old value could not be put back';
    return this.#wasPlain ? 'Its old value was put back' : 'Its old text was put back, without its formatting';
  }
}

function* undo(action: Action, editor: Element): Steps<void> {
  requireFocus(editor);
  yield* new FocusGuard(action, editor).send({ kind: 'keys', keys: [UNDO] });
}
