import { ignore } from '../../core/errors.ts';
import type { DocumentOf } from './console.ts';
import type { Protocol, Session } from './puppeteer.ts';

export const WORLD_NAME = 'arc-control';

type Context = Protocol.Runtime.ExecutionContextDescription;

/** The script contexts of the frames that one session reaches. */
export class Worlds {
  hasPreloaded = false;
  readonly #contexts = new Map<number, Context>();

  constructor(
    readonly session: Session,
    readonly rootFrameId: string,
  ) {
    session.on('Runtime.executionContextCreated', ({ context }) => this.#contexts.set(context.id, context));
    session.on('Runtime.executionContextDestroyed', ({ executionContextId }) =>
      this.#contexts.delete(executionContextId),
    );
    session.on('Runtime.executionContextsCleared', () => this.#contexts.clear());
  }

  #find(frameId: string, isOurs: boolean): Context | undefined {
    return [...this.#contexts.values()].findLast(
      ({ name, auxData }) => auxData?.frameId === frameId && (isOurs ? name === WORLD_NAME : auxData.isDefault),
    );
  }

  readonly documentOf: DocumentOf = (contextId) => {
    const frameId = this.#contexts.get(contextId ?? 0)?.auxData?.frameId ?? this.rootFrameId;
    const context = this.#find(frameId, false);
    return { key: context?.uniqueId ?? '', origin: context?.origin.replace(/^:\/\/$/, '') ?? '' };
  };

  get origins(): string[] {
    return [...this.#contexts.values()].map((context) => context.origin).filter((origin) => origin !== '://');
  }

  /** Gives the context's unique id, which no other document ever has, so a late script cannot run in the next page. */
  async isolatedIn(frameId: string): Promise<string | undefined> {
    if (!this.#find(frameId, true)) {
      await this.session.send('Page.createIsolatedWorld', { frameId, worldName: WORLD_NAME });
    }
    return this.#find(frameId, true)?.uniqueId;
  }

  /** Runs a script in our world of each later document, before any script of the page. */
  preload(source: string): void {
    this.hasPreloaded = true;
    this.session.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD_NAME }).catch(ignore);
  }

  mainIn(frameId: string): string | undefined {
    return this.#find(frameId, false)?.uniqueId;
  }

  forget(uniqueId: string | undefined): void {
    for (const [id, context] of this.#contexts) {
      if (context.uniqueId === uniqueId) this.#contexts.delete(id);
    }
  }
}
