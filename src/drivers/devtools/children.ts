import { ignore } from '../../core/errors.ts';
import { AUTO_ATTACH, onChild } from './auto-attach.ts';
import type { DevToolsEvents } from './events.ts';
import type { Protocol, Session } from './puppeteer.ts';
import { purgeRequestRecords } from './request-records.ts';

interface Parent {
  events: DevToolsEvents;
  /** The origin of the document that the children belong to. */
  originOf(): string;
  onFrame(session: Session, frameId: string): void;
}

/** Gives false for a child that is left alone. */
function listenToWorker(worker: Session, { type, targetId }: Protocol.Target.TargetInfo, parent: Parent): boolean {
  const { events, originOf } = parent;
  const { network } = events;
  if (type !== 'worker' && type !== 'service_worker') return false;
  if (type === 'worker') {
    network.noteWorker(targetId);
  } else {
    // A service worker cannot stop while it is attached, so it is followed only for a tab that the server opened.
    network.noteUnwatched(events.hasCompleteLog ? 'workerConsole' : 'workers');
    if (!events.hasCompleteLog) return false;
    network.watchesServiceWorker = true;
  }
  network.listenTo(worker, originOf, true);
  purgeRequestRecords(worker, () => !events.hasPendingRequests);
  worker.send('Network.enable').catch(ignore);
  attachToChildren(worker, parent);
  return true;
}

/** Follows a session's workers, and its frames that run in other processes. */
export function attachToChildren(session: Session, parent: Parent): void {
  onChild(session, (child, target) => {
    if (target.type !== 'iframe') return listenToWorker(child, target, parent);
    parent.onFrame(child, target.targetId);
    return true;
  });
  session.send('Target.setAutoAttach', AUTO_ATTACH).catch(ignore);
}
