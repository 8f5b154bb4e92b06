import { quote } from '../../core/selectors.ts';
import type { Step } from '../format.ts';
import { NotImportable, type RecordedStep } from './format.ts';

const MAIN = 'main';
const NEEDS_TAB = ['navigate', 'close', 'setViewport'];

const mayOpenTab = ({ tool }: Step) => tool === 'click' || tool === 'press_key';

/** Roughly the site. Taking too few labels only makes a frame pass for a tab, at which the flow fails. */
function siteOf(address: string): string {
  return URL.canParse(address) ? new URL(address).hostname.split('.').slice(-2).join('.') : '';
}

/** Where a recorded step takes place: in the flow's nth tab, or in the document of some origin. */
export type Place = { tab: number; isNew?: boolean; frame?: undefined } | { tab?: undefined; frame: string };

/** Follows the `target` of steps. It is `main`, or else the address of another tab or of a frame from another site. */
export class RecordedTargets {
  readonly #tabs = new Map([[MAIN, 1]]);
  readonly #sites = new Set(['']);
  #tabCount = 1;
  #current: number | undefined = 1;
  /** The tab whose latest step made it load another page. */
  #navigatedTab: number | undefined;

  constructor(
    private readonly recorded: RecordedStep[],
    /** The steps that have been imported so far. */
    private readonly steps: Step[],
  ) {}

  #isSurelyTab(target: string): boolean {
    const needsTab = this.recorded.some((step) => step.target === target && NEEDS_TAB.includes(step.type));
    return needsTab || this.#sites.has(siteOf(target));
  }

  #add(target: string, tab: number): number {
    this.#tabs.set(target, tab);
    return tab;
  }

  placeOf({ type, target = MAIN }: RecordedStep): Place {
    const known = this.#tabs.get(target);
    if (known) return { tab: known };
    if (this.#navigatedTab && this.#navigatedTab > 1) return { tab: this.#add(target, this.#navigatedTab) };
    if (!this.#isSurelyTab(target)) return { frame: `frame=${quote(`${new URL(target).origin}/`)}` };
    const opener = type === 'navigate' ? undefined : this.steps.findLast(mayOpenTab);
    if (type !== 'navigate' && (!opener || opener.opensTab)) throw new NotImportable('no earlier step opens its tab');
    if (opener) opener.opensTab = true;
    // The flow is in that tab from its opener on, so the steps since then must go back.
    const [after] = opener ? this.steps.slice(this.steps.indexOf(opener) + 1) : [];
    if (after) after.tab ??= this.#current;
    this.#tabCount++;
    if (!after) this.#current = this.#tabCount;
    return { tab: this.#add(target, this.#tabCount), isNew: !opener };
  }

  /** Adds steps to the flow. A flow goes on in any tab that an action opens, so the step after one names its tab. */
  append(added: Step[], { tab }: Place, { url, assertedEvents = [] }: RecordedStep): void {
    for (const step of added) {
      const last = this.steps.at(-1);
      const mayHaveLeft = last && mayOpenTab(last) && !last.opensTab;
      const opensItself = step.tool === 'open_url' && step.args.new_tab !== false;
      if (tab && !opensItself && (tab !== this.#current || mayHaveLeft)) step.tab = tab;
      this.#current = tab;
      this.steps.push(step);
    }
    if (added.length > 0) this.#navigatedTab = assertedEvents.length > 0 ? tab : undefined;
    for (const address of [url, ...assertedEvents.map((event) => event.url)]) {
      if (!address || !tab) continue;
      this.#sites.add(siteOf(address));
      if (tab > 1) this.#add(address, tab);
      if (address !== url && added.length > 0) this.#navigatedTab = undefined;
    }
  }
}
