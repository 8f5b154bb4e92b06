import type { Result } from '../../core/result.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Step } from '../format.ts';
import type { CallInTab } from './evidence.ts';
import type { StepCaller } from './tool-runner.ts';

/** With no tab id at all, a read would fall back to the person's active tab. */
export const NO_TAB = 'none';

const idOf = (tab: unknown) => (tab as { id?: string } | null | undefined)?.id;

/** The tabs that a flow has opened, and the one that it is in. */
export class FlowTabs {
  readonly #opened: string[] = [];
  #open: string[] = [];

  /** Opened for the cookies of requests that came before any page. The flow's first page opens in it. */
  #blankId: string | undefined;

  /** With `lendsCookies`, even a blank tab gives a request the cookies for any site. */
  constructor(
    private readonly caller: StepCaller,
    private readonly lendsCookies: boolean,
  ) {}

  get currentId(): string | undefined {
    return this.#open.at(-1);
  }

  /** Returns false if the flow has no such tab. */
  switchTo(number: number): boolean {
    const id = this.#opened[number - 1];
    if (id !== undefined) this.#open = [...this.#open.filter((other) => other !== id), id];
    return id !== undefined;
  }

  readonly call: CallInTab = async (tool, args) => {
    if (tool === 'http_request' && this.lendsCookies && !this.currentId && !this.#blankId) {
      const { result } = await this.caller.call('open_url', { url: 'about:blank' });
      if (!result.ok) return { result, attachments: [] };
      this.#blankId = idOf(result.tab);
    }
    const { result, attachments, unmasked } = await this.caller.call(tool, this.#argsFor(tool, args));
    this.#update(tool, result);
    return { result, attachments, unmasked };
  };

  inCurrent<Value>(work: (tab: Tab) => Promise<Value>): Promise<Value> {
    return this.caller.inTab(this.currentId ?? NO_TAB, work);
  }

  /** Also reaches the blank tab of a flow that has only sent requests. Gives nothing if the flow has no tab. */
  inCurrentOrBlank<Value>(work: (tab: Tab) => Promise<Value>): Promise<Value> | undefined {
    const id = this.currentId ?? this.#blankId;
    return id === undefined ? undefined : this.caller.inTab(id, work);
  }

  #argsFor(tool: string, args: object): object {
    if (tool === 'http_request') return { ...args, tab_id: this.currentId ?? this.#blankId };
    if (tool !== 'open_url') return { ...args, tab_id: this.currentId ?? NO_TAB };
    if (this.#blankId) return { ...args, new_tab: false, tab_id: this.#blankId };
    const staysInTab = this.currentId && (args as Step['args']).new_tab === false;
    return staysInTab ? { ...args, tab_id: this.currentId } : { ...args, new_tab: true };
  }

  /** Notes any tab that a call opened or closed. */
  #update(tool: string, result: Result): void {
    const id = idOf(tool === 'open_url' ? result.tab : result.newTab);
    if (id === this.#blankId) this.#blankId = undefined;
    if (id !== undefined && !this.#opened.includes(id)) this.switchTo(this.#opened.push(id));
    if (tool === 'close_tab' && result.ok) this.#open.pop();
  }
}
