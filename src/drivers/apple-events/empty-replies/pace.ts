import { randomUUID } from 'node:crypto';
import { Mutex } from 'async-mutex';
import { type Deadline, TIMED_OUT } from '../../../core/deadline.ts';
import { hasCode, ignore, ToolError } from '../../../core/errors.ts';
import { readText, rewriteShared } from '../../../core/files.ts';

/** The gaps that are tried in turn. Dia has been measured to need 600 ms, and a second to be safe. */
const GAPS_MS = [25, 150, 700, 1_000];
const SAFE_GAP_MS = 1_000;
const MAX_TRIES = 10;
/** After this long the gap is learnt again, since the browser may have been mended, or another client was the cause. */
const REMEMBERED_MS = 600_000;
/** A script that has run this long may be stuck, and holds up the others no longer. */
const MAX_TURN_MS = 1_000;
/** Another server's booking also covers the time that its script takes. */
const BOOKING_FACTOR = 1.5;
/** A booking further ahead than this comes from a clock that has been set back. */
const MAX_BOOKED_AHEAD_MS = 15_000;

function nextGap(gapMs: number): number {
  // Beyond the safe gap the cause is another client, and a random wait keeps the two from trying in step.
  return GAPS_MS.find((longer) => longer > gapMs) ?? SAFE_GAP_MS * (1 + 2 * Math.random());
}

/**
 * Keeps scripts far enough apart for a browser that gives an empty reply to one that follows the last too closely.
 * The gap is learnt from such replies, so until there is one, nothing waits.
 */
export class Pace {
  readonly #id = randomUUID();
  readonly #turns = new Mutex();
  #learnt = { gapMs: 0, at: Number.NEGATIVE_INFINITY };
  #lastScriptAt = Number.NEGATIVE_INFINITY;

  /** In the file at `path`, the servers on one machine book their turns. */
  constructor(private readonly path: string) {}

  get isKnown(): boolean {
    return performance.now() - this.#learnt.at < REMEMBERED_MS;
  }

  get mayWait(): boolean {
    return this.#gapMs > 0 || this.#turns.isLocked();
  }

  get #gapMs(): number {
    return this.isKnown ? this.#learnt.gapMs : 0;
  }

  /** Finds the gap by sending a harmless script twice in a row. */
  async measure(probe: () => Promise<string | undefined>, deadline: Deadline): Promise<void> {
    await this.send(probe, deadline);
    await this.send(probe, deadline);
    if (!this.isKnown) this.#learn(0);
  }

  /** Calls `attempt` until it gives a reply. It gives none if the tries or the time run out. */
  async send(attempt: () => Promise<string | undefined>, deadline: Deadline): Promise<string | undefined> {
    let endTurn: (() => void) | undefined;
    let gapMs = this.#gapMs;
    try {
      for (let tries = 1; tries <= MAX_TRIES; tries++) {
        // A script that went past one that is still finding the gap would spoil its tries.
        if (gapMs > 0 || this.#turns.isLocked()) {
          endTurn ??= await this.#takeTurn(deadline);
          gapMs = Math.max(gapMs, this.#gapMs);
          await this.#waitOut(gapMs, deadline);
        }
        const replying = this.#noteEnd(attempt());
        if (endTurn && (await deadline.race(replying, MAX_TURN_MS)) === TIMED_OUT) {
          endTurn();
          endTurn = undefined;
        }
        const reply = await replying;
        if (reply !== undefined) {
          // Only an answer teaches, since a page that runs no scripts may give empty replies at any pace.
          if (tries > 1 && gapMs > this.#gapMs) this.#learn(Math.min(gapMs, SAFE_GAP_MS));
          return reply;
        }
        // One empty reply at a gap that has worked is most likely another client's doing.
        if (tries > 1 || gapMs === 0) gapMs = nextGap(gapMs);
        if (gapMs > deadline.remainingMs) break;
      }
      return undefined;
    } finally {
      endTurn?.();
    }
  }

  /** A script that fails or is abandoned may have reached the browser too, unless a loading tab kept it back. */
  async #noteEnd(replying: Promise<string | undefined>): Promise<string | undefined> {
    let wasSent = true;
    try {
      return await replying;
    } catch (error) {
      wasSent = !hasCode(error, 'tab_loading');
      throw error;
    } finally {
      if (wasSent) this.#lastScriptAt = performance.now();
    }
  }

  #learn(gapMs: number): void {
    this.#learnt = { gapMs, at: performance.now() };
  }

  async #takeTurn(deadline: Deadline): Promise<() => void> {
    const turn = this.#turns.acquire();
    try {
      const endTurn = await deadline.race(turn, Math.max(deadline.remainingMs, MAX_TURN_MS));
      if (endTurn !== TIMED_OUT) return endTurn;
      const cause = 'The browser runs only a few scripts a second, and other calls kept this one waiting.';
      throw new ToolError('tab_unresponsive', `${cause} Try again with fewer calls at once.`);
    } catch (error) {
      turn.then((endTurn) => endTurn());
      throw error;
    }
  }

  async #waitOut(gapMs: number, deadline: Deadline): Promise<void> {
    await deadline.sleep(Math.max(0, this.#lastScriptAt + gapMs - performance.now()));
    // Where the state folder cannot be written, the servers still back off from each other.
    const bookedFor = await this.#book(Math.min(gapMs, SAFE_GAP_MS)).catch(() => 0);
    if (bookedFor > Date.now()) await deadline.sleep(bookedFor - Date.now());
  }

  /** Gives the time at which this server may send, which is after the last turn that another has booked. */
  async #book(gapMs: number): Promise<number> {
    let start = 0;
    await rewriteShared(this.path, async () => {
      const last = await readText(this.path).then(JSON.parse).catch(ignore);
      const now = Date.now();
      const isTaken = last?.by !== this.#id && last?.until > now && last.until < now + MAX_BOOKED_AHEAD_MS;
      start = isTaken ? Number(last.until) : now;
      return JSON.stringify({ by: this.#id, until: start + gapMs * BOOKING_FACTOR });
    });
    return start;
  }
}
