import { toFailure } from '../core/errors.ts';
import { commands } from './commands.ts';
import { startRecording, takeRecorded } from './diagnosis/recording.ts';
import { clearDomCaches } from './dom/cache.ts';
import { isPageHidden, pageTitle } from './dom/nodes.ts';
import { crossOriginFrames } from './dom/roots.ts';
import type { ShimInstaller } from './hidden/shims.ts';
import { frameSupply, prepareHiddenTab } from './hidden/supply.ts';
import { takeNotices } from './interception/notices.ts';
import { readyStateOf } from './mark.ts';
import { enforceOriginRules } from './origin-rules.ts';
import { nextRefNumber, raiseRefNumber } from './outline/refs.ts';
import type { Envelope, PageRequest } from './protocol.ts';
import { documentId } from './reading/readiness.ts';
import { extras, takeExtras } from './result-extras.ts';
import { pathOfFrame } from './selectors/frame-path.ts';

export { uploadInput } from './actions/upload.ts';
export { crossOriginFrames } from './dom/roots.ts';
export { provideInterceptor } from './interception/interceptor-link.ts';

type Command = (args: unknown, payload: unknown) => unknown;

function runCommand(request: PageRequest, payload: unknown, shims?: ShimInstaller): Omit<Envelope, 'page'> {
  if (Date.now() > request.expires) return { declined: 'expired' };
  try {
    enforceOriginRules(request.origins);
    if (location.protocol === 'file:' && request.approvedFile !== location.href) return { declined: 'unapproved-file' };
    if (request.recording) startRecording(request.recording);
    if (request.suppliesFrames && !prepareHiddenTab(shims)) return { declined: 'not-drawn' };
    const command = commands[request.command as keyof typeof commands] as Command;
    return { value: command(request.args, payload), recorded: takeRecorded() };
  } catch (error) {
    return { failure: toFailure(error) };
  }
}

function replyWith(outcome: Omit<Envelope, 'page'>, urlBefore: string): string {
  clearDomCaches();
  if (extras.unsearchedFrames) extras.framePaths = crossOriginFrames().map(pathOfFrame);
  const readyState = readyStateOf();
  const page = {
    url: location.href,
    urlBefore: urlBefore === location.href ? undefined : urlBefore,
    title: pageTitle(),
    documentId,
    readyState: readyState === 'complete' ? undefined : readyState,
    hidden: isPageHidden(),
    frames: frameSupply(),
    nextRef: nextRefNumber,
  };
  // Nothing is told of a page that the rules refuse.
  const notices = outcome.declined || outcome.failure?.code === 'blocked' ? undefined : takeNotices();
  return JSON.stringify({ page, ...outcome, ...takeExtras(), notices } satisfies Envelope);
}

/** The host calls this for every command. `payload` is code that it spliced in, since a page may forbid `eval`. */
export function dispatch(request: PageRequest, payload?: unknown, shims?: ShimInstaller): string | Promise<string> {
  raiseRefNumber(request.nextRef);
  clearDomCaches();
  const urlBefore = location.href;
  const outcome = runCommand(request, payload, shims);
  if (!(outcome.value instanceof Promise)) return replyWith(outcome, urlBefore);
  return outcome.value.then(
    (value) => replyWith({ ...outcome, value }, urlBefore),
    (error) => replyWith({ failure: toFailure(error) }, urlBefore),
  );
}
