import { ignore } from '../../core/errors.ts';
import type { Protocol, Session } from './puppeteer.ts';

/** Each child waits until we listen to it. There is no filter, as a child that one leaves out would wait for good. */
export const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/** Offers each new frame or worker of a session to `follow`, and then lets it run. `follow` gives false to leave it. */
export function onChild(
  session: Session,
  follow: (child: Session, target: Protocol.Target.TargetInfo) => boolean,
): void {
  session.on('Target.attachedToTarget', async ({ sessionId, targetInfo }) => {
    const child = session.connection()?.session(sessionId);
    if (!child) return;
    const isFollowed = follow(child, targetInfo);
    await child.send('Runtime.runIfWaitingForDebugger').catch(ignore);
    // Staying attached would keep a service worker from ever being stopped.
    if (!isFollowed) session.send('Target.detachFromTarget', { sessionId }).catch(ignore);
  });
}
