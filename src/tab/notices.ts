import { z } from 'zod/v3';
import { type Dialog, type DialogAnswer, MAX_ANSWERED_DIALOGS } from '../core/dialogs.ts';
import type { Failure } from '../core/errors.ts';
import { joinNotes } from '../core/text.ts';
import type { Dialogs } from '../drivers/capabilities.ts';

/** Where the library shares its world with the page, the page can send anything in its name. */
const fromPage = z
  .object({
    dialogs: z
      .object({
        type: z.string(),
        message: z.string(),
        defaultPrompt: z.string().optional(),
        answer: z.enum(['accepted', 'dismissed']),
      })
      .array(),
    notes: z.string().array(),
    awaited: z.string().array(),
  })
  .optional();

/** What the page has asked of the browser during one call, or since the one before. */
export class Notices {
  /** Those that have been answered. */
  readonly dialogs: Dialog[] = [];
  readonly #notes = new Set<string>();
  #awaited: string[] = [];

  /** Takes in the notices of a reply. */
  add(sent: unknown): void {
    const { dialogs = [], notes = [], awaited = [] } = fromPage.safeParse(sent).data ?? {};
    this.dialogs.push(...dialogs.slice(0, MAX_ANSWERED_DIALOGS));
    for (const note of notes) this.#notes.add(note);
    this.#awaited = awaited;
  }

  /** Has the browser answer each dialog as it opens, until the returned function is called. */
  answerDialogs(
    dialogs: Dialogs | undefined,
    answer: DialogAnswer | undefined,
    onlyType?: string,
  ): (() => void) | undefined {
    if (!answer) return undefined;
    return dialogs?.answerAll(answer, (dialog) => {
      if (this.dialogs.length >= MAX_ANSWERED_DIALOGS || dialog.type !== (onlyType ?? dialog.type)) return false;
      this.dialogs.push({ ...dialog, answer: answer.accept ? 'accepted' : 'dismissed' });
      return true;
    });
  }

  get isEmpty(): boolean {
    return this.dialogs.length + this.#notes.size + this.#awaited.length === 0;
  }

  get awaitedNote(): string | undefined {
    if (this.#awaited.length === 0) return undefined;
    return (
      `The page has asked for ${this.#awaited.join(' and ')}, and is still waiting. The browser asks that in a ` +
      'prompt of its own, which only the person can answer. switch_to_tab shows the tab.'
    );
  }

  /** A dialog that is still open keeps its place in `dialog`. */
  addTo<Result extends object>(result: Result, lastNote?: string): Result {
    if (this.isEmpty) return result;
    const { dialog, note } = result as { dialog?: Dialog; note?: string };
    const all = dialog && !dialog.answer ? [...this.dialogs, dialog] : this.dialogs;
    const dialogs = all.length > 1 ? all : undefined;
    return { ...result, dialog: dialog ?? all[0], dialogs, note: joinNotes(...this.#notes, note, lastNote) };
  }

  /** A prompt that the page is waiting for may be why the call failed. */
  addToFailure(failure: Failure): Failure {
    return this.addTo(failure, this.awaitedNote);
  }
}
