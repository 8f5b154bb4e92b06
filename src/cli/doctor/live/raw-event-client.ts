import { setTimeout as sleep } from 'node:timers/promises';
import { Deadline } from '../../../core/deadline.ts';
import { ToolError } from '../../../core/errors.ts';
import { createContext, type DriverContext } from '../../../drivers/apple-events/context.ts';
import type { Dialect } from '../../../drivers/apple-events/dialect.ts';
import { WorkerNoReply } from '../../../drivers/apple-events/errors.ts';
import type { Args, ChangeName, ReadName, Result } from '../../../drivers/apple-events/jxa/protocol.ts';
import type { TabAddress } from '../../../drivers/apple-events/jxa/verbs.ts';
import { restoreSelection } from '../../../drivers/apple-events/selection.ts';
import { eventually, type LiveCheckRun } from './live-check-run.ts';

const STEP_MS = 15_000;
const ANSWER_MS = 4_000;
const HANG_MS = 1_500;
/** A browser that drops hasty scripts has not been seen to drop one after this long. */
const SAFE_GAP_MS = 1_000;

const NO_REPLY = Symbol('no answer');
export const stepDeadline = () => new Deadline(STEP_MS);

/** Sends bare events, without the driver's retries and fallbacks, which would hide what the browser really does. */
export class RawEventClient {
  readonly context: DriverContext;
  /** What each of the person's windows showed at the start. */
  readonly before = new Map<string, Result<'selection'>>();
  address: TabAddress = { windowId: '', tabId: '' };
  hiddenTabsAnswer = false;

  constructor(
    readonly run: LiveCheckRun,
    readonly dialect: Dialect,
  ) {
    this.context = createContext(dialect, run.session.host.settings);
  }

  read<N extends ReadName>(name: N, args: Args<N>) {
    return this.context.bridge.read(name, args, stepDeadline());
  }

  change<N extends ChangeName>(name: N, args: Args<N>) {
    return this.context.bridge.change(name, args, stepDeadline());
  }

  selection(windowId = this.address.windowId) {
    return this.read('selection', { windowId });
  }

  async noteSelections(): Promise<void> {
    const dedicatedId = await this.context.agentWindow.id();
    for (const { id } of await this.context.registry.windows(stepDeadline())) {
      if (id !== dedicatedId) this.before.set(id, await this.selection(id));
    }
  }

  async changedWindowIds(): Promise<string[]> {
    const changed = [];
    for (const [windowId, before] of this.before) {
      const { tabId, spaceId } = await this.selection(windowId);
      // No script can make a window show nothing again.
      const isKnown = before.tabId !== undefined && (tabId !== undefined || !this.dialect.selectsOnlyInFront);
      if ((isKnown && tabId !== before.tabId) || spaceId !== before.spaceId) {
        changed.push(windowId);
      }
    }
    return changed;
  }

  async putSelectionBack(): Promise<void> {
    const { windowId, tabId } = this.address;
    const before = this.before.get(windowId);
    if (before) await restoreSelection(this.context.bridge, { windowId, before, newTabId: tabId }, stepDeadline());
  }

  /** Runs a function, which may use nothing outside itself, in the tab. Gives the browser's answer as it came. */
  async execute(inPage: () => unknown, address = this.address, replyTimeoutMs = ANSWER_MS) {
    if (this.dialect.mayReplyEmpty) await sleep(SAFE_GAP_MS);
    return this.executeAtOnce(inPage, address, replyTimeoutMs);
  }

  /** How the dialect says that a value comes back. */
  encoded(value: unknown): unknown {
    return this.dialect.result === 'json' ? JSON.stringify(value) : value;
  }

  async executeAtOnce(inPage: () => unknown, address = this.address, replyTimeoutMs = ANSWER_MS) {
    const args = () => ({ ...address, script: `(${inPage})()`, checksLoading: false });
    try {
      const request = { name: 'execute', args, replyTimeoutMs, isRepeatable: false } as const;
      return (await this.context.bridge.send(request, stepDeadline())).result;
    } catch (error) {
      if (error instanceof WorkerNoReply && error.stderr === undefined) return NO_REPLY;
      throw error;
    }
  }

  isLoading(): Promise<boolean> {
    return this.read('loading', this.address);
  }

  /** Waits for the load first, since a loading tab never answers. */
  async answers(): Promise<boolean> {
    const hasLoaded = await eventually(async () => !(await this.isLoading()));
    if (!hasLoaded) throw new ToolError('tab_loading', "The test's tab does not stop loading.");
    return (await this.execute(() => 1)) !== NO_REPLY;
  }

  async hangs(address = this.address): Promise<boolean> {
    return (await this.execute(() => 1, address, HANG_MS)) === NO_REPLY;
  }
}
