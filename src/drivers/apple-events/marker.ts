import { randomUUID } from 'node:crypto';
import type { Deadline } from '../../core/deadline.ts';
import { hasCode, tolerate } from '../../core/errors.ts';
import type { DriverContext } from './context.ts';
import { ScriptRunner } from './script-runner.ts';
import { ScriptReplyLost } from './send-script.ts';

/** Short, because the call that waits on it has its own script still to send. */
const REPLY_TIMEOUT_MS = 900;
const EXPIRY_MS = 2_000;

function write(name: string, expires: number): string {
  if (Date.now() > expires) return '';
  document.documentElement.setAttribute(name, '');
  return location.href;
}

function take(name: string): string {
  const wasThere = document.documentElement.hasAttribute(name);
  document.documentElement.removeAttribute(name);
  return wasThere ? name : '';
}

/** A one-time attribute on a page's root element, which Apple Events and DevTools can both see. */
export class Marker {
  readonly name = `data-arc-mcp-${randomUUID()}`;

  constructor(private readonly context: DriverContext) {}

  /** An expression that marks the page and gives its URL. */
  writeScript(expires = Date.now() + EXPIRY_MS): string {
    return `(${write})(${JSON.stringify(this.name)},${expires})`;
  }

  /** An expression that removes the marker, and gives its name if it was there. */
  takeScript(): string {
    return `(${take})(${JSON.stringify(this.name)})`;
  }

  /** Gives the page's URL, or an empty string if the tab does not answer. */
  async putIn(tabId: string, isOurs: boolean, deadline: Deadline): Promise<string> {
    const { registry, dialect } = this.context;
    const wasInternal = dialect.internalUrl.test(registry.record(tabId).url ?? '');
    if (wasInternal && dialect.internalUrl.test(await registry.urlOf(tabId, deadline))) return '';
    return this.#run(tabId, isOurs, (expires) => this.writeScript(expires), deadline);
  }

  async takeFrom(tabId: string, isOurs: boolean, deadline: Deadline): Promise<boolean> {
    const taking = this.#run(tabId, isOurs, () => this.takeScript(), deadline);
    return (await taking.catch(tolerate('tab_loading', 'tab_not_found'))) === this.name;
  }

  async #run(tabId: string, isOurs: boolean, source: (expires: number) => string, deadline: Deadline) {
    const options = { script: { source, changesPage: false }, replyTimeoutMs: REPLY_TIMEOUT_MS };
    try {
      return (await new ScriptRunner(this.context, tabId, isOurs).sendOnce(options, deadline)) ?? '';
    } catch (error) {
      if (error instanceof ScriptReplyLost) this.context.registry.record(tabId).alreadyWaitedMs = REPLY_TIMEOUT_MS;
      const cannotAnswer = hasCode(error, 'browser_unavailable', 'permission_denied', 'tab_unresponsive');
      if (error instanceof ScriptReplyLost || cannotAnswer) return '';
      throw error;
    }
  }
}
