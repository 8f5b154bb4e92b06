import { ignore } from '../../core/errors.ts';
import type { DevToolsEvents } from './events.ts';
import type { Protocol, Session } from './puppeteer.ts';
import { purgeRequestRecords } from './request-records.ts';

/** Each child waits until we listen to it. There is no filter, as a child that one leaves out would wait for good. */
export const CHILDREN = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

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
  session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
    const child = session.connection()?.session(sessionId);
    if (!child) return;
    const isFrame = targetInfo.type === 'iframe';
    if (isFrame) parent.onFrame(child, targetInfo.targetId);
    const isFollowed = isFrame || listenToWorker(child, targetInfo, parent);
    child.send('Runtime.runIfWaitingForDebugger').catch(ignore);
    if (!isFollowed) session.send('Target.detachFromTarget', { sessionId }).catch(ignore);
  });
  session.send('Target.setAutoAttach', CHILDREN).catch(ignore);
}
