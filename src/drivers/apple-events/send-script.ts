import { setTimeout as sleep } from 'node:timers/promises';
import type { Deadline } from '../../core/deadline.ts';
import type { Script } from '../driver.ts';
import type { Bridge } from './bridge.ts';
import { mayHaveHappened } from './errors.ts';
import type { TabAddress } from './jxa/verbs.ts';

export const REPLY_TIMEOUT_MS = 2_800;
/** After this long without a script, a tab may be asleep, in another window or showing a dialog. */
export const STAYS_AWAKE_MS = 30_000;

/** The script reached the browser, and no reply came back. */
export class ScriptReplyLost extends Error {
  constructor(
    private readonly expires: number,
    override readonly cause: Error,
  ) {
    super(cause.message);
  }

  /** The browser may still run the script, which does nothing once it has expired. */
  waitUntilExpired(): Promise<void> {
    return sleep(Math.max(0, this.expires - Date.now() + 1), undefined, { ref: false });
  }
}

/** A script that asks for longer than the usual time gets it, as far as the deadline allows. */
export function replyTimeoutOf({ replyTimeoutMs = 0 }: Script, deadline: Deadline): number {
  return Math.max(REPLY_TIMEOUT_MS, Math.min(replyTimeoutMs, deadline.remainingMs));
}

/** Throws `ScriptReplyLost` if the script may have run without a reply. */
export function sendScript(
  bridge: Bridge,
  address: TabAddress,
  {
    script,
    replyTimeoutMs,
    checksLoading = false,
  }: { script: Script; replyTimeoutMs: number; checksLoading?: boolean },
  deadline: Deadline,
) {
  let expiry = 0;
  const args = (expires: number) => {
    expiry = expires;
    return { ...address, script: script.source(expires), checksLoading };
  };
  const request = { name: 'execute', args, replyTimeoutMs, isRepeatable: !script.changesPage } as const;
  return bridge.send(request, deadline).catch((error: unknown) => {
    throw mayHaveHappened(error) ? new ScriptReplyLost(expiry, error) : error;
  });
}
