import { excerpt } from '../../core/excerpt.ts';
import { isElement } from '../dom/nodes.ts';
import { isFrame, readableDocumentOf } from '../dom/roots.ts';
import type { Request, Subject } from '../interception/channel.ts';
import { interceptor } from '../interception/interceptor-link.ts';
import { addNotice, noteAwaited } from '../interception/notices.ts';
import type { ActionOptions } from './action.ts';
import type { Activity } from './activity.ts';
import { ChooserWatcher, isFileInput } from './chooser-watcher.ts';
import { DialogWatcher } from './dialog-watcher.ts';

const PRINT_NOTE =
  "The page asked for the browser's print dialog, which would have blocked it and was not shown. Nothing was printed.";

/** With DevTools the browser itself tells of dialogs and windows. */
function subjectsFor({ isNative, dialog }: ActionOptions): Subject[] {
  const subjects: Subject[] = ['choosers', 'browserPrompts'];
  if (!isNative) subjects.push('dialogs', 'windows');
  if (!isNative && dialog?.accept) subjects.push('leaving');
  if (!isNative || dialog) subjects.push('pendingWork');
  return subjects;
}

/** Deals with what the page asks of the browser during an action: dialogs, file choosers, windows and prompts. */
export class Interception {
  readonly dialogs: DialogWatcher;
  readonly choosers: ChooserWatcher;
  /** An editor may answer a paste by reading the clipboard, which is the person's and makes it wait at a prompt. */
  hidesClipboard = false;
  #hadRunAtEnd = false;
  #hasActionEnded = false;

  constructor(
    private readonly activity: Activity,
    options: ActionOptions,
  ) {
    this.dialogs = new DialogWatcher(options.dialog);
    activity.lease.hold(() => {
      interceptor.open(activity.views, subjectsFor(options), (...asked) => this.#answer(...asked));
      // With DevTools the host starts it.
      if (!options.isNative) interceptor.start(options.isInPageWorld);
    });
    activity.lease.onEnd(() => {
      if (this.#hasActionEnded && !options.isNative) interceptor.closeAfterPendingWork();
      else interceptor.close();
    });
    this.choosers = new ChooserWatcher(activity);
    for (const root of activity.roots) activity.listen(root, 'load', ({ target }) => this.#coverFrame(target as Node));
  }

  /** The interceptor is in place, or was when the action ended. */
  get hasRun(): boolean {
    return this.#hadRunAtEnd || interceptor.isRunning;
  }

  #coverFrame(loaded: Node): void {
    const view = isElement(loaded) && isFrame(loaded) && readableDocumentOf(loaded)?.defaultView;
    if (view) interceptor.cover([view]);
  }

  /** What the page asks for from now on is late, and the next call reports it. */
  noteActionEnded(): void {
    this.#hasActionEnded = true;
    this.#hadRunAtEnd = this.hasRun;
    this.dialogs.noteActionEnded();
    this.choosers.isExpected = false;
    this.hidesClipboard = false;
  }

  #answer(request: Request, element?: Element): unknown {
    if (this.activity.input.isPersonActing) return undefined;
    switch (request.kind) {
      case 'dialog':
        return this.dialogs.replyTo(request);
      case 'inputClick':
        this.choosers.watchClickOn(element);
        return true;
      case 'chooser':
        this.choosers.note(isFileInput(element) ? element : undefined, request.multiple);
        return true;
      case 'window':
        return this.activity.navigation.takeOverWindow(request, this.#hasActionEnded);
      case 'print':
        addNotice(PRINT_NOTE);
        return true;
      case 'clipboardRead':
        return this.hidesClipboard;
      case 'permission':
        return noteAwaited(excerpt(request.subject, 60), request.answeredEvent);
    }
  }
}
