import { type Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { Browser } from '../browsers.ts';
import type { DevToolsBrowser } from '../devtools/browser.ts';
import { findEndpoint } from './endpoint.ts';

/** Time for a person at the screen to allow the connection, so that the call which asked need not be repeated. */
const WAIT_MS = 10_000;

/** Puppeteer passes on the socket's error event, which has the status only in its text. */
function isForbidden(error: unknown): boolean {
  return messageOf((error as ErrorEvent).error ?? error) === 'Unexpected server response: 403';
}

/**
 * The one connection to a browser that someone else started. A browser may ask the person about every connection, so
 * all calls share one attempt, which no call's end cuts short, and a refusal is kept.
 */
export class Attachment {
  /** What the person has said to the last connection, where the browser asks them. */
  consent?: 'awaited' | 'given' | 'refused';
  #connected?: DevToolsBrowser;
  #attempt?: Promise<DevToolsBrowser>;
  #isClosed = false;

  /** `browser` is left out where only an address is known. */
  constructor(
    private readonly settings: Settings,
    private readonly browser?: Browser,
  ) {}

  get #appName(): string {
    return this.browser?.appName ?? 'The browser';
  }

  /** Connects if there is no connection, as after a restart of the browser. */
  async connect(deadline: Deadline): Promise<DevToolsBrowser> {
    if (this.#connected?.isConnected) return this.#connected;
    if (this.consent === 'refused') throw this.#refusal();
    deadline.throwIfCancelled();
    this.#attempt ??= this.#open().finally(() => {
      this.#attempt = undefined;
    });
    const connected = await deadline.within(WAIT_MS).race(this.#attempt);
    if (connected === TIMED_OUT) throw this.#noAnswer();
    return connected;
  }

  /** Lets the next call ask the person again. */
  forgetRefusal(): void {
    if (this.consent === 'refused') this.consent = undefined;
  }

  /** Leaves the browser running, and does not wait for a prompt that is up. */
  close(): void {
    this.#isClosed = true;
    this.#connected?.close();
  }

  async #open(): Promise<DevToolsBrowser> {
    this.consent = undefined;
    const { webSocketUrl, needsConsent, explain } = await findEndpoint(this.settings, this.browser);
    const { connect } = await import('../devtools/puppeteer.ts');
    const { DevToolsBrowser } = await import('../devtools/browser.ts');
    if (needsConsent) this.consent = 'awaited';
    const connection = await connect(webSocketUrl).catch((error: unknown) => {
      this.consent = needsConsent && isForbidden(error) ? 'refused' : undefined;
      throw this.consent ? this.#refusal() : explain(error);
    });
    if (needsConsent) this.consent = 'given';
    this.#connected = new DevToolsBrowser(connection, {
      stateDir: this.settings.stateDir,
      appName: this.browser?.appName,
    });
    if (this.#isClosed) this.#connected.close();
    return this.#connected;
  }

  #noAnswer(): ToolError {
    if (this.consent !== 'awaited') {
      const remedy = 'Try again, or ask the person to restart it.';
      return new ToolError('browser_unavailable', `${this.#appName} does not answer at its DevTools port. ${remedy}`);
    }
    return new ToolError(
      'permission_denied',
      `${this.#appName} is showing the prompt "Allow remote debugging?", and is waiting for an answer. ` +
        'Ask the person to click Allow, then try again. The prompt stays up, and trying again raises no second one.',
      { consent: 'awaited' },
    );
  }

  #refusal(): ToolError {
    return new ToolError(
      'permission_denied',
      `${this.#appName} refused remote debugging, as it does when the person clicks Cancel. They will not be asked ` +
        'again unless you call arc_status with reconnect: true. Do that only if they want you to.',
      { consent: 'refused' },
    );
  }
}
