import type { Connection } from 'puppeteer-core/internal/cdp/Connection.js';

/** Knows which tabs are alone in their browser context. Contexts share no window, so no tab can cover one that is. */
export class TabsByContext {
  readonly #contextByTab = new Map<string, string | undefined>();

  constructor(connection: Connection, onChange: () => void) {
    connection.on('Target.targetCreated', ({ targetInfo }) => {
      this.#contextByTab.set(targetInfo.targetId, targetInfo.browserContextId);
      onChange();
    });
    connection.on('Target.targetDestroyed', ({ targetId }) => {
      this.#contextByTab.delete(targetId);
      onChange();
    });
  }

  isAlone(targetId: string): boolean {
    if (!this.#contextByTab.has(targetId)) return false;
    const context = this.#contextByTab.get(targetId);
    return [...this.#contextByTab.values()].filter((other) => other === context).length === 1;
  }
}
