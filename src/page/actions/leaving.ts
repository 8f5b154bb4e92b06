import { isInThisDocument } from '../dom/addresses.ts';
import { navigationApi } from '../dom/engine.ts';
import type { View } from '../dom/nodes.ts';
import { crossOriginFrames, viewsInPage } from '../dom/roots.ts';
import type { Request } from '../interception/channel.ts';
import { interceptor } from '../interception/interceptor-link.ts';
import { noteDialog } from '../interception/notices.ts';
import { navigationTiming, readiness } from '../reading/readiness.ts';
import { leavingDialog, mayAskBeforeLeaving, objectsToLeaving } from './unload-check.ts';

/** How long the host has to start the navigation that it has announced. */
const LEAVING_MS = 4_000;

export interface Departure {
  /** The address to go to, or else the number of history entries to move by. With neither, the page is unloaded. */
  url?: string;
  delta?: number;
  accept: boolean;
}

/** Gives nothing if that cannot be told. */
function replacesDocument({ url, delta }: Departure): boolean | undefined {
  if (url) return !isInThisDocument(url);
  if (!delta) return true;
  if (history.length === 1) return false;
  const api = navigationApi();
  if (api?.currentEntry) return !api.entries()[api.currentEntry.index + delta]?.sameDocument;
  return (delta < 0 && location.href === navigationTiming()?.name) || undefined;
}

function silenceObjections(views: View[], isInPageWorld?: boolean): void {
  let hasObjected = false;
  const answer = ({ kind, type }: Request & { type?: string }) => {
    if (kind !== 'dialog' || type !== 'beforeunload') return undefined;
    if (!hasObjected) noteDialog(leavingDialog('accepted'));
    hasObjected = true;
    return {};
  };
  interceptor.open(views, ['leaving'], answer);
  interceptor.start(isInPageWorld);
  interceptor.closeWithin(LEAVING_MS);
}

/** Tells where the page is before the host sends it away, and whether the browser would stop to ask the person. */
export function prepareToLeave(departure: Departure & { isInPageWorld?: boolean }) {
  const views = viewsInPage();
  const isReplaced = replacesDocument(departure);
  const mayAsk = mayAskBeforeLeaving() && isReplaced !== false;
  if (mayAsk && departure.accept) silenceObjections(views, departure.isInPageWorld);
  return {
    ...readiness(),
    isHeld: isReplaced === true && objectsToLeaving(views),
    /** Not all that could object has been asked. */
    mayBeHeld: mayAsk && (crossOriginFrames().length > 0 || (!isReplaced && !departure.accept)),
  };
}
