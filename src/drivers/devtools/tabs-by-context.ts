import type { Connection } from './puppeteer.ts';

/** Knows which tabs are alone in their browser context. Contexts share no window, so such a tab is always in front. */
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
