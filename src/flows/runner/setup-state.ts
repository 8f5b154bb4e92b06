import { isDeepStrictEqual } from 'node:util';
import { ignore } from '../../core/errors.ts';
import { originOf } from '../../core/origins.ts';
import { type BrowserState, requireCapability } from '../../drivers/capabilities.ts';
import type { Host } from '../../session/host.ts';
import type { Session } from '../../session/session.ts';
import type { Inheritance } from './outcome.ts';
import { readStateInPlace } from './state-in-place.ts';
import type { FlowTabs } from './tabs.ts';
import type { StepCaller } from './tool-runner.ts';

export function sharesCookies({ driver, settings }: Host): boolean {
  return !driver.isolatesSessions || settings.profile !== undefined;
}

export interface SetupRole {
  /** What the flow's setup left. */
  inherited?: Inheritance;
  /** Other flows start with what this one leaves. */
  isSetup?: boolean;
}

/** Finds the cookies and storage of setups during one attempt at a flow, to hand them on and to keep them off the disk. */
export class SetupState {
  /** What the setups had at any time that it was read. */
  readonly toMask: BrowserState[];
  readonly #readOrigins = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly caller: StepCaller,
    private readonly tabs: FlowTabs,
    private readonly role: SetupRole,
  ) {
    this.toMask = [...(role.inherited?.statesToMask ?? [])];
  }

  /** A page may be unable to answer, and the flow's result is worth keeping all the same. */
  async #readInPlace(): Promise<void> {
    const requested = this.session.sentRequests.exchanges.map(({ url }) => originOf(url));
    const origins = [...this.caller.visitedOrigins(), ...requested];
    const state = await this.tabs.inCurrentOrBlank((tab) => readStateInPlace(tab, origins))?.catch(ignore);
    if (!state) return;
    for (const { origin } of state.storage) this.#readOrigins.add(origin);
    if (!this.toMask.some((known) => isDeepStrictEqual(known, state))) this.toMask.push(state);
  }

  /**
   * Where tabs share cookies, nothing is handed over, and only an open page shows its origin's storage. So a setup is
   * read after every step, and a flow that has a setup once on each origin. `url` is the page that the step led to.
   */
  async afterStep(url: string | undefined): Promise<void> {
    if (!sharesCookies(this.session.host)) return;
    const { isSetup, inherited } = this.role;
    const isNewOrigin = url !== undefined && !this.#readOrigins.has(originOf(url));
    if (isSetup || (inherited && isNewOrigin)) await this.#readInPlace();
  }

  /** A setup may fail after it has signed in, and a step that fails may have opened a page. */
  async afterFailure(url: string | undefined): Promise<void> {
    await (this.role.isSetup ? this.#readInPlace() : this.afterStep(url));
  }

  /** What the flows that name this setup start with. They need nothing where tabs share cookies. */
  async readToHandOver(): Promise<BrowserState | undefined> {
    const { tabs } = this;
    if (sharesCookies(this.session.host)) return undefined;
    const earlier = this.role.inherited?.state?.storage.map(({ origin }) => origin) ?? [];
    const origins = [...new Set([...earlier, ...this.caller.visitedOrigins()])];
    if (!tabs.currentId) await tabs.call('open_url', { url: 'about:blank' });
    const state = await tabs.inCurrent((tab) =>
      requireCapability(tab.link, 'debugging').readState(origins, tab.deadline),
    );
    this.toMask.push(state);
    return state;
  }
}
