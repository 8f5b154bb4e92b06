import { type DialogAnswer, MAX_ANSWERED_DIALOGS, MAX_DIALOG_CHARS } from '../../core/dialogs.ts';
import { excerpt } from '../../core/excerpt.ts';
import type { View } from '../dom/nodes.ts';
import { needsDevTools } from '../errors.ts';
import type { Request } from '../interception/channel.ts';
import { interceptor } from '../interception/interceptor-link.ts';
import { addNotice, noteDialog } from '../interception/notices.ts';
import type { DialogReply } from '../interception/replacements/dialogs.ts';
import { requireSecretsAllowed } from '../origin-rules.ts';
import { leavingDialog, mayAskBeforeLeaving, objectsToLeaving } from './unload-check.ts';

const NO_WAY_TO_ANSWER =
  "This page's Content Security Policy keeps its dialogs from being answered, so nothing was done. " +
  'Without dialog, the person has to answer any that opens.';
const LATE_NOTE = 'The dialog opened after the last action had returned.';
const STAYED_NOTE =
  'The page asks whether to leave, so it was not left. To leave all the same, repeat the action with dialog: "accept".';
const UNFORESEEN_NOTE = 'The dialog was dismissed. To accept it, repeat the action with dialog: "accept".';

/** Answers dialogs in the browser's place, where the host cannot. One that nobody asked to accept is dismissed. */
export class DialogWatcher {
  count = 0;
  #hasLetPageGo = false;
  #isLate = false;

  constructor(private answer: DialogAnswer | undefined) {}

  /** Throws unless the answer that was asked for can be given here. */
  requireAnswerable(isNative: boolean): void {
    requireSecretsAllowed(origin, this.answer?.secrets);
    if (this.answer && !isNative && !interceptor.isRunning) throw needsDevTools(NO_WAY_TO_ANSWER);
  }

  /** The call's answer no longer applies. */
  noteActionEnded(): void {
    this.#isLate = true;
    this.answer = undefined;
  }

  replyTo({ type, message, defaultPrompt }: Extract<Request, { kind: 'dialog' }>): DialogReply | undefined {
    const { accept = false, promptText = defaultPrompt ?? '' } = this.answer ?? {};
    if (type === 'beforeunload') return accept ? this.#letPageGo() : undefined;
    if (this.count++ >= MAX_ANSWERED_DIALOGS) return undefined;
    noteDialog({
      type,
      message: excerpt(message, MAX_DIALOG_CHARS, ''),
      defaultPrompt: defaultPrompt && excerpt(defaultPrompt, MAX_DIALOG_CHARS, ''),
      answer: accept ? 'accepted' : 'dismissed',
    });
    if (this.#isLate) addNotice(LATE_NOTE);
    if (!this.answer && type !== 'alert') addNotice(UNFORESEEN_NOTE);
    if (type === 'prompt') return { value: accept ? promptText : null };
    return { value: type === 'confirm' ? accept : undefined };
  }

  /** However many of the page's listeners object, the browser would ask once. */
  #letPageGo(): DialogReply {
    if (!this.#hasLetPageGo && mayAskBeforeLeaving()) {
      this.#hasLetPageGo = true;
      this.count++;
      noteDialog(leavingDialog('accepted'));
    }
    return {};
  }

  /** Cancels an event that is about to unload the page, if the browser would stop to ask the person first. */
  stayIfPageObjects(event: Event, views: View[]): void {
    if (event.defaultPrevented || !event.cancelable || !objectsToLeaving(views)) return;
    event.preventDefault();
    this.count++;
    noteDialog(leavingDialog('dismissed'));
    addNotice(STAYED_NOTE);
  }
}
