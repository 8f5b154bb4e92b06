import { Deadline } from '../../../core/deadline.ts';
import { ToolError } from '../../../core/errors.ts';
import { type Arc, createArc } from '../../../drivers/apple-events/context.ts';
import { WorkerNoReply } from '../../../drivers/apple-events/errors.ts';
import type { Args, Changes, Reads, Selection, TabAddress } from '../../../drivers/apple-events/jxa/protocol.ts';
import { restoreSelection } from '../../../drivers/apple-events/selection.ts';
import { comesTrue, type LiveCheckRun } from './live-check-run.ts';

const STEP_MS = 15_000;
const ANSWER_MS = 4_000;
const HANG_MS = 1_500;

const SILENCE = Symbol('no answer');
export const step = () => new Deadline(STEP_MS);

/** Sends Arc bare events, without the driver's retries and detours, which would hide what Arc really does. */
export class RawEventClient {
  readonly arc: Arc;
  /** What each of the person's windows showed at the start. */
  readonly before = new Map<string, Selection>();
  address: TabAddress = { windowId: '', tabId: '' };
  hiddenTabsAnswer = false;

  constructor(readonly trial: LiveCheckRun) {
    this.arc = createArc(trial.session.host.settings);
  }

  read<N extends keyof Reads>(name: N, args: Args<N>) {
    return this.arc.bridge.read(name, args, step());
  }

  change<N extends keyof Changes>(name: N, args: Args<N>) {
    return this.arc.bridge.change(name, args, step());
  }

  selection(windowId = this.address.windowId): Promise<Selection> {
    return this.read('selection', { windowId });
  }

  async noteSelections(): Promise<void> {
    const dedicatedId = await this.arc.agentWindow.id();
    for (const { id } of await this.arc.registry.windows(step())) {
      if (id !== dedicatedId) this.before.set(id, await this.selection(id));
    }
  }

  async disturbedWindowIds(): Promise<string[]> {
    const disturbed = [];
    for (const [windowId, before] of this.before) {
      const { tabId, spaceId } = await this.selection(windowId);
      // No script can make a window show nothing again.
      if ((before.tabId !== undefined && tabId !== before.tabId) || spaceId !== before.spaceId) {
        disturbed.push(windowId);
      }
    }
    return disturbed;
  }

  async putSelectionBack(): Promise<void> {
    const { windowId, tabId } = this.address;
    const before = this.before.get(windowId);
    if (before) await restoreSelection(this.arc.bridge, { windowId, before, newTabId: tabId }, step());
  }

  /** Runs a function, which may use nothing outside itself, in the tab. Gives Arc's answer as it came. */
  async execute(inPage: () => unknown, address = this.address, replyTimeoutMs = ANSWER_MS) {
    const args = () => ({ ...address, script: `(${inPage})()`, asksLoading: false });
    try {
      const exchange = { name: 'execute', args, replyTimeoutMs, isRepeatable: false } as const;
      return (await this.arc.bridge.exchange(exchange, step())).result;
    } catch (error) {
      if (error instanceof WorkerNoReply && error.stderr === undefined) return SILENCE;
      throw error;
    }
  }

  isLoading(): Promise<boolean> {
    return this.read('loading', this.address);
  }

  /** Waits for the load first, since the silence of a loading tab proves nothing else. */
  async answers(): Promise<boolean> {
    const hasLoaded = await comesTrue(async () => !(await this.isLoading()));
    if (!hasLoaded) throw new ToolError('tab_loading', "The test's tab does not stop loading.");
    return (await this.execute(() => 1)) !== SILENCE;
  }

  async hangs(address = this.address): Promise<boolean> {
    return (await this.execute(() => 1, address, HANG_MS)) === SILENCE;
  }
}
