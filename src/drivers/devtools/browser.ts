import { join } from 'node:path';
import { Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { ignore, messageOf, ToolError } from '../../core/errors.ts';
import { tabNotFound } from '../errors.ts';
import { Downloads } from './downloads.ts';
import { browserGone, ifRefused, ProtocolError } from './errors.ts';
import type { NetworkGuard } from './guard/network-guard.ts';
import type { Protocol, Session } from './puppeteer.ts';
import { CDPSessionEvent, type Connection, isOpen } from './puppeteer.ts';
import { DevToolsTab } from './tab.ts';
import { TabsByContext } from './tabs-by-context.ts';

/** The browser's own process runs no page, so only one that is frozen takes this long. */
const REPLY_TIMEOUT_MS = 10_000;
const EVALUATE_ONCE_MS = 700;
const MAX_NEW_TARGETS = 20;

interface DevToolsOptions {
  stateDir: string;
  /** For messages, where the browser is the person's. */
  appName?: string;
  isOwnBrowser?: boolean;
  /** Nobody can minimize or cover its windows. */
  isHeadless?: boolean;
}

type TargetInfo = Protocol.Target.TargetInfo;

/** A prerendered page and a DevTools window are page targets too. */
export function isPageOfTab({ type, subtype, url }: TargetInfo): boolean {
  return type === 'page' && !subtype && !url.startsWith('devtools:');
}

/** A DevTools connection to a whole browser. It attaches only to the tabs that it is asked for. */
export class DevToolsBrowser {
  readonly appName: string | undefined;
  /** The server started it, so nobody else uses it. */
  readonly isOwn: boolean;
  readonly downloads: Downloads;
  /** Made when a tab is first guarded, so that a server with no origin rules pays nothing. */
  networkGuard: NetworkGuard | undefined;
  /** The tabs that were opened last, by anyone. */
  readonly newTargets: (TargetInfo & { seenAt: number })[] = [];
  readonly #tabs = new Map<string, Promise<DevToolsTab>>();
  readonly #tabsByContext: TabsByContext | undefined;

  constructor(
    readonly connection: Connection,
    { stateDir, appName, isOwnBrowser = false, isHeadless }: DevToolsOptions,
  ) {
    this.appName = appName;
    this.isOwn = isOwnBrowser;
    this.downloads = new Downloads(connection, join(stateDir, 'downloads'), isOwnBrowser);
    this.connection.on('Target.targetCreated', ({ targetInfo }) => {
      if (this.newTargets.push({ ...targetInfo, seenAt: Date.now() }) > MAX_NEW_TARGETS) this.newTargets.shift();
    });
    // A tab that some client holds at its start is announced before it has an address.
    this.connection.on('Target.targetInfoChanged', ({ targetInfo }) => {
      const announced = this.newTargets.find(({ targetId }) => targetId === targetInfo.targetId);
      if (announced) announced.url ||= targetInfo.url;
    });
    this.#tabsByContext = isHeadless ? new TabsByContext(this.connection, () => this.#updateFocus()) : undefined;
    this.connection.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }] }).catch(ignore);
  }

  get isConnected(): boolean {
    return isOpen(this.connection);
  }

  isSurelyInFront(targetId: string): boolean {
    return this.#tabsByContext?.isAlone(targetId) ?? false;
  }

  #updateFocus(): void {
    for (const attaching of this.#tabs.values()) attaching.then((tab) => tab.focus.update(), ignore);
  }

  /** Waits for a command that the browser's own process carries out. */
  async replyTo<Reply>(command: Promise<Reply>): Promise<Reply> {
    const name = this.appName ?? 'The browser';
    const reply = await new Deadline(REPLY_TIMEOUT_MS).race(command).catch((error: unknown) => {
      if (!this.isConnected) throw browserGone(this.appName);
      throw new ProtocolError('browser_unavailable', `${name} refused a command: ${messageOf(error)}. Try again.`);
    });
    if (reply !== TIMED_OUT) return reply;
    throw new ToolError('browser_unavailable', `${name} does not answer. Try again, or ask the person to restart it.`);
  }

  readonly send: Connection['send'] = (...command) => this.replyTo(this.connection.send(...command));

  async pageTargets(): Promise<TargetInfo[]> {
    const { targetInfos } = await this.send('Target.getTargets', { filter: [{ type: 'page' }] });
    return targetInfos.filter(isPageOfTab);
  }

  async openSession(targetId: string): Promise<Session> {
    const attached = await this.send('Target.attachToTarget', { targetId, flatten: true }).catch(ifRefused);
    const session = attached && this.connection.session(attached.sessionId);
    if (!session) throw tabNotFound(targetId);
    return session;
  }

  /** Attaches to a target, evaluates an expression and detaches. Gives nothing if it does not answer soon. */
  async evaluateOnce(targetId: string, expression: string, deadline: Deadline): Promise<unknown> {
    const session = await this.openSession(targetId).catch(ignore);
    if (!session) return undefined;
    try {
      const evaluation = session.send('Runtime.evaluate', { expression, returnByValue: true, silent: true });
      const outcome = await deadline.race(evaluation.catch(ignore), EVALUATE_ONCE_MS);
      return outcome === TIMED_OUT ? undefined : outcome?.result.value;
    } finally {
      session.detach().catch(ignore);
    }
  }

  async #createTab(targetId: string): Promise<DevToolsTab> {
    const session = await this.openSession(targetId).catch((error: unknown) => {
      this.#tabs.delete(targetId);
      throw error;
    });
    session.on(CDPSessionEvent.Disconnected, () => this.#tabs.delete(targetId));
    return new DevToolsTab(this, session, targetId);
  }

  async attach(targetId: string, isOurs: boolean, deadline: Deadline): Promise<DevToolsTab> {
    deadline.throwIfCancelled();
    const attaching = this.#tabs.get(targetId) ?? this.#createTab(targetId);
    this.#tabs.set(targetId, attaching);
    const tab = await attaching;
    if (isOurs) tab.focus.keepOn();
    return tab;
  }

  close(): void {
    this.connection.dispose();
  }
}
