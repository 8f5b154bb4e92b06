import type { Deadline } from '../../core/deadline.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import type { Script } from '../driver.ts';
import { betweenDocuments, wasNotRun } from './errors.ts';
import { ignore, type Protocol, REPLY_TIMEOUT_MS } from './protocol.ts';
import type { DevToolsTab } from './tab.ts';
import type { Worlds } from './worlds.ts';

/** One frame of a tab, in whichever process it runs. */
export class DevToolsFrame {
  constructor(
    readonly tab: DevToolsTab,
    readonly worlds: Worlds,
    readonly id: string,
  ) {}

  async #run(expression: string, returnByValue: boolean): Promise<Protocol.Runtime.RemoteObject> {
    const uniqueContextId = await this.worlds.isolatedIn(this.id).catch((error: unknown) => {
      throw /No frame|Session closed/.test(messageOf(error)) && this !== this.tab.mainFrame
        ? frameGone()
        : betweenDocuments();
    });
    if (!uniqueContextId) throw betweenDocuments();
    try {
      const request = { expression, uniqueContextId, returnByValue, silent: true };
      return (await this.worlds.session.send('Runtime.evaluate', request)).result;
    } catch (error) {
      if (this.worlds.session.detached && this !== this.tab.mainFrame) throw frameGone();
      if (!wasNotRun(error)) throw error;
      this.worlds.forget(uniqueContextId);
      throw betweenDocuments();
    }
  }

  async evaluate(script: Script, deadline: Deadline): Promise<string | undefined> {
    const { changesPage } = script;
    const replyTimeoutMs = script.replyTimeoutMs ?? REPLY_TIMEOUT_MS;
    const run = () => this.#run(script.source(Date.now() + replyTimeoutMs), true);
    const { value } = await this.tab.ask(run, deadline, { changesPage, replyTimeoutMs });
    return typeof value === 'string' ? value : undefined;
  }

  /** Starts a script in the page's own world, whatever its Content Security Policy. */
  async startInMainWorld(expression: string, deadline: Deadline, replyTimeoutMs: number): Promise<void> {
    const uniqueContextId = this.worlds.mainIn(this.id);
    if (!uniqueContextId) throw betweenDocuments();
    const start = () => this.worlds.session.send('Runtime.evaluate', { expression, uniqueContextId, silent: true });
    await this.tab.ask(start, deadline, { changesPage: true, replyTimeoutMs });
  }

  /** Lends `use` a handle on the element that an expression gives. */
  async withElement<Result>(
    expression: string,
    use: (objectId: string) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { objectId } = await this.#run(expression, false);
    if (!objectId) return undefined;
    try {
      return await use(objectId);
    } finally {
      this.worlds.session.send('Runtime.releaseObject', { objectId }).catch(ignore);
    }
  }

  /** The frame inside the frame element that an expression gives. */
  async childIn(expression: string, deadline: Deadline): Promise<DevToolsFrame | undefined> {
    const describe = (objectId: string) => this.worlds.session.send('DOM.describeNode', { objectId });
    const described = await this.tab.ask(() => this.withElement(expression, describe), deadline);
    const id = described?.node.frameId;
    return id ? new DevToolsFrame(this.tab, this.tab.worldsByFrame.get(id) ?? this.worlds, id) : undefined;
  }
}

function frameGone(): ToolError {
  return new ToolError('stale_ref', 'The frame has gone from the page. Take a new snapshot.', { isFrameGone: true });
}
