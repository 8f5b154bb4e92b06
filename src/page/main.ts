import { toFailure } from '../core/errors.ts';
import { takeAsides } from './call.ts';
import { commands } from './commands.ts';
import { takeRecorded, watchPage } from './diagnosis/recording.ts';
import { forgetPage } from './dom/memo.ts';
import { nextRefNumber, raiseRefNumber } from './outline/refs.ts';
import type { Envelope, PageRequest } from './protocol.ts';
import { documentId } from './reading/identity.ts';
import { enforce } from './rules.ts';

export { uploadInput } from './actions/upload.ts';
export { foreignFrames } from './dom/roots.ts';

type Command = (args: unknown, payload: unknown) => unknown;

function answer(request: PageRequest, payload: unknown): Omit<Envelope, 'page'> {
  if (Date.now() > request.expires) return { declined: 'expired' };
  try {
    enforce(request.origins);
    if (location.protocol === 'file:' && request.approvedFile !== location.href) return { declined: 'unapproved-file' };
    if (request.watch) watchPage(request.watch);
    const command = commands[request.command as keyof typeof commands] as Command;
    return { value: command(request.args, payload), recorded: takeRecorded() };
  } catch (error) {
    return { failure: toFailure(error) };
  }
}

/** The one way in. `payload` is code that the host spliced in, as no page can be relied on to allow `eval`. */
export function dispatch(request: PageRequest, payload?: unknown): string {
  raiseRefNumber(request.nextRef);
  forgetPage();
  const urlBefore = location.href;
  const outcome = answer(request, payload);
  forgetPage();
  const page = {
    url: location.href,
    urlBefore: urlBefore === location.href ? undefined : urlBefore,
    title: document.title,
    documentId,
    hidden: document.hidden,
    nextRef: nextRefNumber(),
  };
  return JSON.stringify({ page, ...outcome, ...takeAsides() } satisfies Envelope);
}
