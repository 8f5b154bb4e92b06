import { type Dialog, type DialogAnswer, MAX_DIALOG_CHARS, PERSON_BINDING } from '../../core/dialogs.ts';
import { ignore, ToolError } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import { refusalOfSecret } from '../../core/origins.ts';
import type { Dialogs } from '../capabilities.ts';
import { ifRefused } from './errors.ts';
import type { DevToolsTab } from './tab.ts';
import { WORLD_NAME } from './worlds.ts';

type Answerer = (dialog: Dialog) => DialogAnswer | undefined;

/** A tab's alerts, confirms and prompts, and its question before a page is left. */
export class DevToolsDialogs implements Dialogs {
  /** The address of the frame that opened the latest dialog. */
  #url = '';
  #answerer: Answerer | undefined;

  constructor(private readonly tab: DevToolsTab) {
    const { session, events } = tab;
    session.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt, url }) => {
      const dialog = {
        type,
        message: excerpt(message, MAX_DIALOG_CHARS, ''),
        defaultPrompt: defaultPrompt || undefined,
      };
      this.#url = url;
      const answer = this.#answerer?.(dialog);
      if (answer) this.#send(dialog, answer).catch(ignore);
      else events.update({ dialog });
    });
    session.on('Page.javascriptDialogClosed', () => events.update({ dialog: undefined }));
  }

  current(): Dialog | undefined {
    return this.tab.events.state.dialog;
  }

  #refusalOf({ type }: Dialog, { accept, secrets = [] }: DialogAnswer): string | undefined {
    if (type !== 'prompt' || !accept) return undefined;
    return secrets.map((secret) => refusalOfSecret(secret, this.#url)).find(Boolean);
  }

  #send({ defaultPrompt }: Dialog, { accept, promptText = defaultPrompt }: DialogAnswer): Promise<void> {
    return this.tab.session.send('Page.handleJavaScriptDialog', { accept, promptText });
  }

  async answer(dialog: Dialog, answer: DialogAnswer): Promise<void> {
    const { browser, events } = this.tab;
    const refusal = this.#refusalOf(dialog, answer);
    if (refusal) throw new ToolError('blocked', refusal);
    if (!(await browser.replyTo(this.#send(dialog, answer).then(() => true)).catch(ifRefused))) {
      throw new ToolError('not_found', 'The dialog had already been answered.');
    }
    if (this.current() === dialog) events.update({ dialog: undefined });
  }

  answerAll(answer: DialogAnswer, approve: (dialog: Dialog) => boolean): () => void {
    const sessions = [...this.tab.worldsByFrame.values()].map(({ session }) => session);
    const stop = () => {
      this.#answerer = undefined;
      for (const session of sessions) session.off('Runtime.bindingCalled', stop);
    };
    this.#answerer = (dialog) => (!this.#refusalOf(dialog, answer) && approve(dialog) ? answer : undefined);
    for (const session of sessions) {
      session.on('Runtime.bindingCalled', stop);
      session.send('Runtime.addBinding', { name: PERSON_BINDING, executionContextName: WORLD_NAME }).catch(ignore);
    }
    return stop;
  }
}
