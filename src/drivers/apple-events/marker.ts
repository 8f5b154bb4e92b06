import { randomUUID } from 'node:crypto';
import type { Deadline } from '../../core/deadline.ts';
import { hasCode } from '../../core/errors.ts';
import type { Arc } from './context.ts';
import { Courier, ScriptReplyLost } from './courier.ts';
import { isArcPage } from './scripts.ts';

/** Short, because the call that waits on it has its own script still to send. */
const PATIENCE_MS = 900;
const LIFE_MS = 2_000;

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
  readonly #arc: Arc;

  constructor(arc: Arc) {
    this.#arc = arc;
  }

  /** An expression that marks the page and gives its URL. */
  writing(expires = Date.now() + LIFE_MS): string {
    return `(${write})(${JSON.stringify(this.name)},${expires})`;
  }

  /** An expression that removes the marker, and gives its name if it was there. */
  taking(): string {
    return `(${take})(${JSON.stringify(this.name)})`;
  }

  /** Gives the page's URL, or an empty string if the tab does not answer. */
  async putIn(tabId: string, isOurs: boolean, deadline: Deadline): Promise<string> {
    const { registry } = this.#arc;
    if (isArcPage(registry.record(tabId).url) && isArcPage(await registry.urlOf(tabId, deadline))) return '';
    return this.#run(tabId, isOurs, (expires) => this.writing(expires), deadline);
  }

  async takeFrom(tabId: string, isOurs: boolean, deadline: Deadline): Promise<boolean> {
    try {
      return (await this.#run(tabId, isOurs, () => this.taking(), deadline)) === this.name;
    } catch (error) {
      if (hasCode(error, 'tab_loading', 'tab_not_found')) return false;
      throw error;
    }
  }

  async #run(tabId: string, isOurs: boolean, source: (expires: number) => string, deadline: Deadline) {
    const delivery = { script: { source, changesPage: false }, replyTimeoutMs: PATIENCE_MS };
    try {
      return (await new Courier(this.#arc, tabId, isOurs).deliver(delivery, deadline)) ?? '';
    } catch (error) {
      if (error instanceof ScriptReplyLost) this.#arc.registry.record(tabId).silentMs = PATIENCE_MS;
      if (error instanceof ScriptReplyLost || hasCode(error, 'browser_unavailable', 'permission_denied')) return '';
      throw error;
    }
  }
}
