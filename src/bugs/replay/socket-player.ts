import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../core/errors.ts';
import type { SocketPeer, SocketServer } from '../../drivers/devtools/playback-targets.ts';
import type { Exchange, SocketMessage } from '../../drivers/log.ts';
import type { SocketEvent } from '../../page/playback/sockets.ts';
import { headerOf } from '../har.ts';
import { withoutIds } from './generated-ids.ts';
import type { RequestPlayer } from './request-player.ts';

const SWITCHING_PROTOCOLS = 101;
const MAX_DELAY_MS = 60_000;
/** A message that came this soon after a request that changes something is taken for its result. */
const CAUSED_WITHIN_MS = 1_000;
/** How much later than in the recording the page may make that request. */
const LATE_REQUEST_MS = 10_000;
/** How long to wait for a message that the page has passed over, in case it only sends in another order. */
const PASSED_OVER_MS = 1_000;
/** The recording does not say who closed a socket, so the page gets time to do it. */
const CLOSE_GRACE_MS = 1_000;

/** Times, counters and the lengths in a binary header differ too. */
const shapeOf = (data: Buffer) => withoutIds(data).replace(/[^A-Za-z]+/g, ' ');

/** Plays one recorded socket. A message is held back until the page has sent what it had sent before that message. */
class SocketPlayer implements SocketPeer {
  readonly #ended = new AbortController();
  readonly #events = new EventEmitter();
  readonly #sent: SocketMessage[];
  /** When the page sent each of the recorded messages in this replay. */
  readonly #receivedAt = new Map<SocketMessage, number>();

  constructor(
    private readonly recording: Exchange,
    private readonly requests: RequestPlayer,
    private readonly deliver: (event: SocketEvent) => void,
  ) {
    this.#sent = recording.socket?.messages.filter(({ isSent }) => isSent) ?? [];
    this.#play().catch(ignore);
  }

  receive(data: Buffer): void {
    const waiting = this.#sent.filter((message) => !this.#receivedAt.has(message));
    const alike = (keyOf: (data: Buffer) => string) => {
      const key = keyOf(data);
      return waiting.find((message) => keyOf(message.data) === key);
    };
    // A heartbeat that is sent once more than in the recording must not pass for the next question.
    const isRepeat = () => [...this.#receivedAt.keys()].some((message) => shapeOf(message.data) === shapeOf(data));
    const recorded = alike(withoutIds) ?? alike(shapeOf) ?? (isRepeat() ? undefined : waiting[0]);
    if (!recorded) return;
    this.requests.ids.learn(recorded.data, data);
    this.#receivedAt.set(recorded, performance.now());
    this.#events.emit('received');
  }

  close(): void {
    this.#ended.abort();
  }

  #sleep(ms: number): Promise<void> {
    const { signal } = this.#ended;
    return ms < 1 ? Promise.resolve() : sleep(Math.min(ms, MAX_DELAY_MS), undefined, { signal, ref: false });
  }

  async #waitForPage(message: SocketMessage): Promise<void> {
    const isPassedOver = () => [...this.#receivedAt.keys()].some(({ time }) => time > message.time);
    while (!this.#receivedAt.has(message) && !isPassedOver()) await once(this.#events, 'received', this.#ended);
    if (!this.#receivedAt.has(message)) await this.#sleep(PASSED_OVER_MS);
  }

  #withNewIds({ data, isBinary }: SocketMessage): string {
    return this.requests.ids.renewIn(data, isBinary).toString(isBinary ? 'base64' : 'utf8');
  }

  async #play(): Promise<void> {
    const { time, waitMs, status, responseHeaders, socket } = this.recording;
    const { messages = [], closedAt } = socket ?? {};
    await this.#sleep(waitMs);
    if (status !== SWITCHING_PROTOCOLS) {
      if (closedAt !== undefined) this.deliver({ kind: 'fail' });
      return;
    }
    this.deliver({ kind: 'open', protocol: headerOf(responseHeaders, 'sec-websocket-protocol') ?? '' });

    // Each delay counts from the page's last move, so a slow replay is not overtaken and a fast one does not wait.
    let offset = performance.now() - (time + waitMs);
    let lastMove = time;
    const waitUntil = async (recordedTime: number) => {
      const cause = this.requests.lastChangeBetween(Math.max(lastMove, recordedTime - CAUSED_WITHIN_MS), recordedTime);
      if (cause) {
        const timeout = this.#sleep(Math.max(0, cause.time + offset - performance.now()) + LATE_REQUEST_MS);
        const askedAt = await Promise.race([this.requests.whenAsked(cause), timeout]);
        if (askedAt) offset = askedAt - cause.time;
        lastMove = cause.time;
      }
      await this.#sleep(recordedTime + offset - performance.now());
    };
    for (const message of messages) {
      if (message.isSent) {
        await this.#waitForPage(message);
        offset = (this.#receivedAt.get(message) ?? performance.now()) - message.time;
        lastMove = message.time;
      } else {
        await waitUntil(message.time);
        this.deliver({ kind: 'message', data: this.#withNewIds(message), isBinary: message.isBinary });
      }
    }
    if (closedAt === undefined) return;
    await waitUntil(closedAt);
    await this.#sleep(CLOSE_GRACE_MS);
    this.deliver({ kind: 'close' });
  }
}

/** Gives each socket of a replay the first unused recording of its address. One that has none fails to connect. */
export function socketServerFor(requests: RequestPlayer): SocketServer {
  return (url, deliver) => {
    const recording = requests.recordingOfSocket(url);
    if (recording) return new SocketPlayer(recording, requests, deliver);
    deliver({ kind: 'fail' });
    return { receive: ignore, close: ignore };
  };
}
