import { ignore } from '../../../core/errors.ts';
import { OUR_PRESSURE } from '../../../core/gestures.ts';
import type { OriginPolicy } from '../../../core/origins.ts';
import type { OriginGuard } from '../../capabilities.ts';
import type { DevToolsTab } from '../tab.ts';
import { NetworkGuard } from './network-guard.ts';
import type { TabGuard } from './tab-guard.ts';

const WORLD_NAME = 'arc-control-guard';
const BINDING = 'notePersonsClick';
/** No call lasts this long. */
const MAX_CALL_MS = 60_000;

/** A script that reports each click of the person's, for as long as `lifetimeMs` if that is given. */
function clickReporter(lifetimeMs?: number): string {
  const signal = lifetimeMs ? `AbortSignal.timeout(${lifetimeMs})` : 'undefined';
  const report = `(event) => event.isTrusted && event.pressure !== ${OUR_PRESSURE} && ${BINDING}('')`;
  return `addEventListener('pointerdown', ${report}, { capture: true, passive: true, signal: ${signal} })`;
}

/** Says when a tab's guard is on: always in a session's tab, for one call in the person's, and not once they click. */
export class DevToolsOriginGuard implements OriginGuard {
  #isKeptOn = false;

  constructor(private readonly tab: DevToolsTab) {
    tab.session.on('Runtime.bindingCalled', ({ name }) => {
      if (name === BINDING && this.#guard) this.#guard.isPersonInControl = true;
    });
  }

  get #guard(): TabGuard | undefined {
    return this.tab.browser.networkGuard?.find(this.tab.targetId);
  }

  #networkGuard(policy: OriginPolicy): NetworkGuard {
    const { browser } = this.tab;
    browser.networkGuard ??= new NetworkGuard(browser, policy);
    return browser.networkGuard;
  }

  /** Gives the function that keeps the script out of later documents. */
  #watchForPerson(lifetimeMs?: number): () => void {
    const { session } = this.tab;
    session.send('Runtime.addBinding', { name: BINDING, executionContextName: WORLD_NAME }).catch(ignore);
    const script = { source: clickReporter(lifetimeMs), worldName: WORLD_NAME, runImmediately: true };
    const added = session.send('Page.addScriptToEvaluateOnNewDocument', script).catch(ignore);
    const remove = async () => {
      const identifier = await added;
      if (identifier) await session.send('Page.removeScriptToEvaluateOnNewDocument', identifier);
    };
    return () => void remove().catch(ignore);
  }

  async keepOn(policy: OriginPolicy): Promise<void> {
    const guard = await this.#networkGuard(policy).guardOf(this.tab.targetId);
    await guard?.workerBypass.ready;
    if (this.#isKeptOn) return;
    this.#isKeptOn = true;
    guard?.hold();
    this.#watchForPerson();
  }

  async during<Result>(policy: OriginPolicy, work: () => Promise<Result>): Promise<Result> {
    const networkGuard = this.#networkGuard(policy);
    const guard = await networkGuard.guardOf(this.tab.targetId);
    await guard?.workerBypass.ready;
    const cleanUps = [await networkGuard.watchPopups(), guard?.hold()];
    if (!this.#isKeptOn) cleanUps.push(this.#watchForPerson(MAX_CALL_MS));
    this.noteOurInput();
    try {
      return await work();
    } finally {
      for (const cleanUp of cleanUps) cleanUp?.();
    }
  }

  noteOurInput(): void {
    if (this.#guard) this.#guard.isPersonInControl = false;
  }
}
