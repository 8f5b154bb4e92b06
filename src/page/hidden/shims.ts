import { exportsOf } from '../../core/bundles.ts';
import type { FrameSupply } from '../protocol.ts';
import { injectScript, newChannelName } from '../scripts/main-world.ts';
import { type Order, openChannel, type Report } from './channel.ts';

/** The `frame-shims` bundle: its source, or a function that runs it where the library is in the page's world itself. */
export type ShimInstaller = string | ((channel: string) => void);

const RUNNABLE_SCRIPTS = 'script:is(:not([type]), [type=""], [type=module], [type*=javascript])';

/** A script that is still being fetched has no timing entry yet. */
function mayHaveRunScripts(): boolean {
  const scripts = [...Document.prototype.querySelectorAll.call(document, RUNNABLE_SCRIPTS)] as HTMLScriptElement[];
  const hasArrived = ({ src }: HTMLScriptElement) => !src || performance.getEntriesByName(src).length > 0;
  return document.readyState === 'complete' ? scripts.length > 0 : scripts.some(hasArrived);
}

/** The library's hold on the shims in the page's own world. */
export class Shims {
  readonly supply: FrameSupply;
  readonly order: (order: Order) => void;
  #hasRun = false;

  constructor(install: ShimInstaller, onFrameWanted: () => void) {
    const channel = newChannelName();
    this.order = openChannel<Order, Report>(
      { outgoing: `${channel}-order`, incoming: `${channel}-report` },
      (report) => {
        if (report === 'wanted') onFrameWanted();
        else this.#hasRun = true;
      },
    );
    this.supply = mayHaveRunScripts() ? 'late' : 'full';
    if (typeof install === 'function') install(channel);
    else if (!/html/.test(document.contentType)) this.supply = 'full';
    else if (!injectScript(`${exportsOf(install)}.install("${channel}")`)) this.supply = 'blocked';
  }

  /** Gives true if the frame called into the page. */
  runFrame(): boolean {
    this.#hasRun = false;
    this.order('frame');
    return this.#hasRun;
  }
}
