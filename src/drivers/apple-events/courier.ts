import type { Deadline } from '../../core/deadline.ts';
import type { Script } from '../driver.ts';
import type { Arc } from './context.ts';
import { isGone, mayHaveHappened, tabLoading, tabNotFound } from './errors.ts';
import type { TabAddress } from './jxa/protocol.ts';

/** Long enough for Arc to hand the script to the page, and short enough that a stuck tab delays no other by much. */
const SELECTION_HOLD_MS = 750;
const SELECT_PATIENCE_MS = 3_000;

export interface SendOptions {
  script: Script;
  replyTimeoutMs: number;
  /** For a script that follows straight on an answer. */
  skipsLoadingCheck?: boolean;
  /** Send through this window, in place of the remembered one. */
  windowId?: string;
}

/** Arc gives the JSON text of a script's value, and nothing or null for a script that failed. */
function decode(result: unknown): string | undefined {
  return typeof result === 'string' && result.startsWith('"') ? JSON.parse(result) : undefined;
}

/** The script reached Arc and no answer came back. */
export class ScriptReplyLost extends Error {
  constructor(
    readonly expires: number,
    override readonly cause: Error,
  ) {
    super(cause.message);
  }
}

/** A change was held back: the tab is now reached through another window, and has not answered there yet. */
export class TabChangedWindow extends Error {}

/** Takes one script to one tab, once. */
export class Courier {
  /** The tab is selected in the dedicated window before each script. */
  readonly selectsFirst: boolean;

  constructor(
    readonly arc: Arc,
    readonly tabId: string,
    isOurs: boolean,
  ) {
    this.selectsFirst = isOurs && arc.agentWindow.isDedicated;
  }

  async deliver(delivery: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const { tabId, arc } = this;
    const { windowId } = delivery;
    await arc.bridge.ensurePermission(deadline);
    if (this.selectsFirst) return this.#selectAndExecute(delivery, deadline);
    if (windowId) return this.#execute({ tabId, windowId }, delivery, deadline);
    return arc.registry.withAddress(tabId, deadline, (address) => this.#execute(address, delivery, deadline));
  }

  async #selectAndExecute(delivery: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const { answer } = await this.arc.agentWindow.exclusively(deadline, async () => {
      const address = await selectInDedicatedWindow(this.arc, this.tabId, deadline);
      const answer = this.#execute(address, delivery, deadline);
      await deadline.race(answer, SELECTION_HOLD_MS).catch(() => undefined);
      return { answer };
    });
    return answer.catch(async (error: unknown) => {
      if (isGone(error)) await this.arc.registry.windowsOf(this.tabId, deadline);
      throw error;
    });
  }

  async #execute(address: TabAddress, delivery: SendOptions, deadline: Deadline): Promise<string | undefined> {
    const { script, replyTimeoutMs, skipsLoadingCheck } = delivery;
    if (script.changesPage && !this.arc.registry.record(this.tabId).isAnswering) throw new TabChangedWindow();
    let expiry = 0;
    const args = (expires: number) => {
      expiry = expires;
      return { ...address, script: script.source(expires), asksLoading: !skipsLoadingCheck };
    };
    const { isLoading, result } = await this.arc.bridge
      .exchange({ name: 'execute', args, replyTimeoutMs, isRepeatable: !script.changesPage }, deadline)
      .catch((error: unknown) => {
        throw mayHaveHappened(error) ? new ScriptReplyLost(expiry, error) : error;
      });
    if (isLoading) throw tabLoading();
    Object.assign(this.arc.registry.record(this.tabId), {
      windowId: address.windowId,
      isAnswering: true,
      answeredAt: performance.now(),
      url: '',
      silentMs: 0,
    });
    return decode(result);
  }
}

/** Call it inside `agentWindow.exclusively`. */
export async function selectInDedicatedWindow(arc: Arc, tabId: string, deadline: Deadline): Promise<TabAddress> {
  const { bridge, agentWindow, registry } = arc;
  async function selectIn(windowId: string | undefined): Promise<TabAddress | undefined> {
    if (!windowId) return undefined;
    const address = { windowId, tabId };
    // Selecting twice does no harm, and a doubt about it must not read as a doubt about the script.
    const show = { name: 'show', args: () => address, replyTimeoutMs: SELECT_PATIENCE_MS, isRepeatable: true } as const;
    if (!(await bridge.exchange(show, deadline))) return undefined;
    registry.place(address);
    return address;
  }

  const selected = await selectIn(await agentWindow.id());
  if (selected) return selected;
  // No window is made for a tab that has gone.
  await registry.windowsOf(tabId, deadline);
  const address = await selectIn(await agentWindow.ensure(deadline));
  if (!address) throw tabNotFound(tabId);
  return address;
}
