import type { Deadline } from '../../core/deadline.ts';
import { ignore, messageOf, ToolError } from '../../core/errors.ts';
import type { Input } from '../capabilities.ts';
import type { FrameLink, Script } from '../driver.ts';
import { REPLY_TIMEOUT_MS, tabLoading, wasNotRun } from './errors.ts';
import { inputOf } from './input.ts';
import type { Protocol } from './puppeteer.ts';
import type { DevToolsTab, ReplyOptions } from './tab.ts';
import type { Worlds } from './worlds.ts';

/** One frame of a tab, in whichever process it runs. */
export class DevToolsFrame implements FrameLink {
  readonly input: Input;
  readonly frames: FrameLink['frames'];
  readonly scripts: FrameLink['scripts'] = this;

  constructor(
    readonly tab: DevToolsTab,
    readonly worlds: Worlds,
    private readonly id: string,
  ) {
    this.input = inputOf(this);
    this.frames = { id, child: (expression, deadline) => this.#child(expression, deadline) };
  }

  get hasPreloaded(): boolean {
    return this.worlds.hasPreloaded;
  }

  /** Waits for a command that this frame's process must answer. */
  awaitReply<Reply>(send: () => Promise<Reply>, deadline: Deadline, options: ReplyOptions = {}): Promise<Reply> {
    return this.tab.awaitReply(send, deadline, { ...options, answeredBy: this.worlds.session });
  }

  async #run(expression: string, returnByValue: boolean): Promise<Protocol.Runtime.RemoteObject> {
    const isChild = this !== this.tab.mainFrame;
    const uniqueContextId = await this.worlds.isolatedIn(this.id).catch((error: unknown) => {
      throw isChild && /No frame|Session closed/.test(messageOf(error)) ? frameGone() : tabLoading();
    });
    if (!uniqueContextId) throw tabLoading();
    try {
      const request = { expression, uniqueContextId, returnByValue, awaitPromise: true, silent: true };
      return (await this.worlds.session.send('Runtime.evaluate', request)).result;
    } catch (error) {
      if (isChild && this.worlds.session.detached) throw frameGone();
      if (!wasNotRun(error)) throw error;
      this.worlds.forget(uniqueContextId);
      throw tabLoading();
    }
  }

  async evaluate(script: Script, deadline: Deadline): Promise<string | undefined> {
    const { changesPage, replyTimeoutMs = REPLY_TIMEOUT_MS } = script;
    const run = () => this.#run(script.source(Date.now() + replyTimeoutMs), true);
    const { value } = await this.awaitReply(run, deadline, { changesPage, replyTimeoutMs });
    return typeof value === 'string' ? value : undefined;
  }

  async startInMainWorld(expression: string, replyTimeoutMs: number, deadline: Deadline): Promise<void> {
    const uniqueContextId = this.worlds.mainIn(this.id);
    if (!uniqueContextId) throw tabLoading();
    const start = () => this.worlds.session.send('Runtime.evaluate', { expression, uniqueContextId, silent: true });
    await this.awaitReply(start, deadline, { changesPage: true, replyTimeoutMs });
  }

  /** Calls `use` with a handle on the element that an expression gives, and releases the handle afterwards. */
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

  async #child(expression: string, deadline: Deadline): Promise<DevToolsFrame | undefined> {
    const describe = (objectId: string) => this.worlds.session.send('DOM.describeNode', { objectId });
    const described = await this.awaitReply(() => this.withElement(expression, describe), deadline);
    const id = described?.node.frameId;
    return id ? new DevToolsFrame(this.tab, this.tab.worldsByFrame.get(id) ?? this.worlds, id) : undefined;
  }
}

function frameGone(): ToolError {
  return new ToolError('stale_ref', 'The frame has gone from the page. Take a new snapshot.', { isFrameGone: true });
}
