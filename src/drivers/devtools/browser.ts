import { CDPSessionEvent } from 'puppeteer-core/internal/api/CDPSession.js';
import { Connection } from 'puppeteer-core/internal/cdp/Connection.js';
import type { ConnectionTransport } from 'puppeteer-core/internal/common/ConnectionTransport.js';
import { Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import { originOf } from '../../core/origins.ts';
import { Downloads } from './downloads.ts';
import { browserGone } from './errors.ts';
import { ignore, type Protocol, type Session } from './protocol.ts';
import { DevToolsTab } from './tab.ts';
import { TabsByContext } from './tabs-by-context.ts';

const CONNECT_MS = 3_000;
/** The browser's own process runs no page, so only one that is frozen takes this long. */
const ANSWER_MS = 10_000;
const PEEK_MS = 700;
const MAX_REMEMBERED = 20;

export interface DevToolsOptions {
  downloadsDir: string;
  isOwnBrowser?: boolean;
  /** Nobody can minimize or cover its windows. */
  isHeadless?: boolean;
}

type TargetInfo = Protocol.Target.TargetInfo;

class ProtocolError extends ToolError {}

async function socketAddressOf(url: string): Promise<string> {
  if (url.startsWith('ws')) return url;
  const response = await fetch(new URL('/json/version', url), { signal: AbortSignal.timeout(CONNECT_MS) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return ((await response.json()) as { webSocketDebuggerUrl: string }).webSocketDebuggerUrl;
}

/** A DevTools connection to a whole browser. It attaches only to the tabs that it is asked for. */
export class DevToolsBrowser {
  readonly connection: Connection;
  readonly downloads: Downloads;
  /** The tabs that were opened last, by anyone. */
  readonly newTargets: (TargetInfo & { seenAt: number })[] = [];
  readonly #tabs = new Map<string, Promise<DevToolsTab>>();
  readonly #company: TabsByContext | undefined;
  #isConnected = true;

  constructor(transport: ConnectionTransport, { downloadsDir, isOwnBrowser = false, isHeadless }: DevToolsOptions) {
    this.connection = new Connection('', transport, 0, 60_000);
    this.downloads = new Downloads(this.connection, downloadsDir, isOwnBrowser);
    this.connection.on(CDPSessionEvent.Disconnected, () => {
      this.#isConnected = false;
    });
    this.connection.on('Target.targetCreated', ({ targetInfo }) => {
      if (this.newTargets.push({ ...targetInfo, seenAt: Date.now() }) > MAX_REMEMBERED) this.newTargets.shift();
    });
    this.#company = isHeadless ? new TabsByContext(this.connection, () => this.#reviewFocus()) : undefined;
    this.connection.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }] }).catch(ignore);
  }

  static async attachTo(url: string, options: DevToolsOptions): Promise<DevToolsBrowser> {
    try {
      const { NodeWebSocketTransport } = await import('puppeteer-core/internal/node/NodeWebSocketTransport.js');
      return new DevToolsBrowser(await NodeWebSocketTransport.create(await socketAddressOf(url)), options);
    } catch (error) {
      const reason = messageOf((error as Error).cause ?? (error as ErrorEvent).error ?? error);
      throw new ToolError(
        'browser_unavailable',
        `No DevTools answers at ${originOf(url)} (${reason}). Start the browser with --remote-debugging-port, or correct ARC_MCP_CDP_URL.`,
      );
    }
  }

  get isConnected(): boolean {
    return this.#isConnected && !this.connection._closed;
  }

  isSurelyInFront(targetId: string): boolean {
    return this.#company?.isAlone(targetId) ?? false;
  }

  #reviewFocus(): void {
    for (const attaching of this.#tabs.values()) attaching.then((tab) => tab.focus.review(), ignore);
  }

  /** The answer to a command that the browser's own process carries out. */
  async answerTo<Answer>(command: Promise<Answer>): Promise<Answer> {
    const answer = await new Deadline(ANSWER_MS).race(command).catch((error: unknown) => {
      if (!this.isConnected) throw browserGone();
      throw new ProtocolError('browser_unavailable', `The browser said: ${messageOf(error)}. Try again.`);
    });
    if (answer !== TIMED_OUT) return answer;
    throw new ToolError(
      'browser_unavailable',
      'The browser does not answer. Try again, or ask the person to restart it.',
    );
  }

  /** Gives nothing where the browser refuses, which is how it says that a target has gone. */
  answerOrNothing<Answer>(command: Promise<Answer>): Promise<Answer | undefined> {
    return this.answerTo(command).catch((error: unknown) => {
      if (error instanceof ProtocolError) return undefined;
      throw error;
    });
  }

  async pageTargets(): Promise<TargetInfo[]> {
    const { targetInfos } = await this.answerTo(
      this.connection.send('Target.getTargets', { filter: [{ type: 'page' }] }),
    );
    return targetInfos.filter((target) => !target.subtype && !target.url.startsWith('devtools:'));
  }

  async #open(targetId: string): Promise<Session> {
    const attached = await this.answerOrNothing(
      this.connection.send('Target.attachToTarget', { targetId, flatten: true }),
    );
    const session = attached && this.connection.session(attached.sessionId);
    if (!session) throw new ToolError('tab_not_found', `No tab has the id ${targetId}. Call list_tabs.`);
    return session;
  }

  /** Evaluates an expression in a target and lets go of it again. Gives nothing if it does not answer soon. */
  async peek(targetId: string, expression: string, deadline: Deadline): Promise<unknown> {
    const session = await this.#open(targetId).catch(ignore);
    if (!session) return undefined;
    try {
      const evaluation = session.send('Runtime.evaluate', { expression, returnByValue: true, silent: true });
      const outcome = await deadline.race(evaluation.catch(ignore), PEEK_MS);
      return outcome === TIMED_OUT ? undefined : outcome?.result.value;
    } finally {
      session.detach().catch(ignore);
    }
  }

  async #attachAnew(targetId: string): Promise<DevToolsTab> {
    const session = await this.#open(targetId);
    const tab = new DevToolsTab(this, session, targetId);
    session.on(CDPSessionEvent.Disconnected, () => {
      this.#tabs.delete(targetId);
      tab.pulse.beat();
    });
    return tab;
  }

  async attach(targetId: string, isOurs: boolean, deadline: Deadline): Promise<DevToolsTab> {
    deadline.throwIfCancelled();
    const attaching = this.#tabs.get(targetId) ?? this.#attachAnew(targetId);
    this.#tabs.set(targetId, attaching);
    const tab = await attaching.catch((error: unknown) => {
      this.#tabs.delete(targetId);
      throw error;
    });
    if (isOurs) tab.focus.keep();
    return tab;
  }

  close(): void {
    this.connection.dispose();
  }
}
