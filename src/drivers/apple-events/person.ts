import type { Deadline } from '../../core/deadline.ts';
import { ToolError, tolerate } from '../../core/errors.ts';
import type { DriverContext } from './context.ts';

/** The rest of the call's time is for the work that follows the wait. */
const SHARE_OF_CALL = 0.5;
const MIN_PAUSE_MS = 20;

type Context = Pick<DriverContext, 'bridge' | 'settings'>;

/** Goes before whatever may take the screen, so that no key or click of the person's lands in the wrong place. */
export async function waitUntilIdle({ bridge, settings }: Context, deadline: Deadline): Promise<void> {
  if (settings.idleMs === 0) return;
  const wait = deadline.within(deadline.remainingMs * SHARE_OF_CALL);
  for (;;) {
    // A clock that cannot be read holds nothing up.
    const idleMs = await bridge.askSystem('idleMs', {}, deadline).catch(tolerate('internal', 'browser_unavailable'));
    const missingMs = settings.idleMs - (idleMs ?? settings.idleMs);
    if (missingMs <= 0) return;
    if (missingMs > wait.remainingMs) {
      const message =
        'The person is typing or clicking, and this would take their screen, so it was not done. Try again later. ' +
        `The server waits for ${settings.idleMs} ms without input, which ARC_MCP_IDLE_MS sets.`;
      throw new ToolError('timed_out', message, { userActive: true });
    }
    await deadline.sleep(Math.max(missingMs, MIN_PAUSE_MS));
  }
}

export function notify({ bridge }: Context, message: string, deadline: Deadline): Promise<void> {
  return bridge.askSystem('notify', { title: `An agent needs you in ${bridge.dialect.appName}`, message }, deadline);
}
