import type { View } from '../dom/nodes.ts';
import { type Order, openChannel, type Request, type Subject } from '../interception/channel.ts';
import { replaceBrowserPrompts } from '../interception/replacements/browser-prompts.ts';
import { pickFilesOf, replaceChoosers, replaceDroppedFiles } from '../interception/replacements/choosers.ts';
import { replaceDialogs, replaceLeavingPrompt } from '../interception/replacements/dialogs.ts';
import { PendingWork } from '../interception/replacements/pending-work.ts';
import type { Scope } from '../interception/replacements/replace.ts';
import { replaceWindowOpening } from '../interception/replacements/windows.ts';

/** Runs in the page's own world, and passes to the library what the page asks of the browser, until it is stopped. */
export function intercept(channel: string): void {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const pendingWork = new PendingWork();
  const replacers: Record<Subject, (scope: Scope) => void> = {
    dialogs: replaceDialogs,
    leaving: replaceLeavingPrompt,
    choosers: replaceChoosers,
    droppedFiles: replaceDroppedFiles,
    windows: replaceWindowOpening,
    browserPrompts: replaceBrowserPrompts,
    pendingWork: (scope) => pendingWork.watch(scope),
  };
  const covered = new WeakMap<Document, Set<Subject>>();

  function cover(owner: Document, subject: Subject): void {
    const subjects = covered.get(owner) ?? new Set();
    if (subjects.has(subject) || !owner.defaultView) return;
    covered.set(owner, subjects.add(subject));
    replacers[subject]({ view: owner.defaultView as View, ask, signal });
  }

  function obey(order: Order, element?: Element): unknown {
    if (order.kind === 'cover' && element) cover(element.ownerDocument, order.subject);
    if (order.kind === 'pick') pickFilesOf(element as HTMLInputElement);
    if (order.kind === 'stop') lifetime.abort();
    if (order.kind === 'newAction') pendingWork.noteNewAction();
    if (order.kind === 'awaitsResponse') return pendingWork.awaitsResponse;
    return order.kind === 'pendingMs' ? pendingWork.remainingMs : undefined;
  }

  const ask = openChannel<Request, Order>(
    { outgoing: `${channel}-request`, incoming: `${channel}-order` },
    obey,
    signal,
  );
  if (!ask({ kind: 'start' })) lifetime.abort();
}
