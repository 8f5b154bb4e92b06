import type { Deadline } from '../../core/deadline.ts';
import { ignore } from '../../core/errors.ts';
import type { Session } from './puppeteer.ts';

const TERMINATION_MS = 1_000;

/** The commands that a tab's processes have left unanswered past their time limit, which shows that a script is stuck. */
export class OverdueCommands {
  readonly #sessionByReply = new Map<Promise<unknown>, Session>();

  /** The limit applies even if the call that sent the command has been cancelled. */
  track(session: Session, reply: Promise<unknown>, limitMs: number): void {
    const timer = setTimeout(() => this.#sessionByReply.set(settled, session), limitMs).unref();
    const settled: Promise<unknown> = reply.catch(ignore).then(() => {
      clearTimeout(timer);
      this.#sessionByReply.delete(settled);
    });
  }

  /** Ends the script that runs in each stuck session, and gives false if none is stuck. */
  async terminateScripts(deadline: Deadline): Promise<boolean> {
    const terminated = new Set<Session>();
    // With no script running, the command would end the next one. Sessions can share a process, so they take turns,
    // and one whose commands have been answered meanwhile has left the map.
    for (const [reply, session] of this.#sessionByReply) {
      if (terminated.has(session)) continue;
      terminated.add(session);
      const termination = session.send('Runtime.terminateExecution').catch(ignore);
      await deadline.race(Promise.all([termination, reply]), TERMINATION_MS);
    }
    return terminated.size > 0;
  }
}
