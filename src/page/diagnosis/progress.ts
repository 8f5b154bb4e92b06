import { BUSY, LOADING_WORDS } from '../dom/loading-signs.ts';
import { bodyOf, selectAll } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { visibleTextOf } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { isLoadingScripts } from '../reading/pending-scripts.ts';
import { injectScript } from '../scripts/main-world.ts';
import { WORK_ASKED, WORK_TOLD } from './work-channel.ts';

const WORDLESS_CONTENT = 'img, svg, canvas, video, iframe, embed, object, input, textarea, select, button';
const MAX_READ_CHARS = 5_000;
const MAX_WORK_CHARS = 500_000;

let hasTriedWatcher = false;
let runningPauses = 0;

function askWatcher(): string | undefined {
  let told: string | undefined;
  const keep = ({ detail }: CustomEventInit) => {
    if (typeof detail === 'string' && detail.length <= MAX_WORK_CHARS) told = detail;
  };
  addEventListener(WORK_TOLD, keep);
  dispatchEvent(new CustomEvent(WORK_ASKED));
  removeEventListener(WORK_TOLD, keep);
  return told;
}

/** The page is empty, or says that it is loading. */
function showsPlaceholder(): boolean {
  const text = visibleTextOf(bodyOf(document), MAX_READ_CHARS).trim();
  if (!text && !selectEverywhere(WORDLESS_CONTENT).some(isVisible)) return true;
  return text.split('\n').some((line) => LOADING_WORDS.test(line.trim())) || selectEverywhere(BUSY).some(isVisible);
}

/**
 * How far the page's application has come. `pauseMs` starts a pause by the page's own clock, which ends after the timers
 * that were due before it, however much a hidden tab holds them all back.
 */
export function progress({ watcher, pauseMs, maxWaitMs }: { watcher: string; pauseMs?: number; maxWaitMs: number }) {
  const hasScripts = selectAll(document, 'script, [onload]').length > 0;
  if (!hasTriedWatcher && hasScripts && askWatcher() === undefined) {
    hasTriedWatcher = true;
    injectScript(watcher);
  }
  if (pauseMs !== undefined) {
    runningPauses++;
    setTimeout(() => runningPauses--, pauseMs);
  }
  const isPausing = runningPauses > 0;
  return {
    startedAt: performance.timeOrigin,
    hasScripts,
    isPausing,
    isLoadingScripts: isLoadingScripts({ maxWaitMs }),
    elementCount: selectAll(document, '*').length,
    showsPlaceholder: hasScripts && !isPausing && showsPlaceholder(),
    /** Unvalidated JSON from the page's own world. It is missing where the watcher could not be started. */
    work: askWatcher(),
  };
}

/** Gives the document another address without a word to its router, so that a reload starts there. */
export function replaceAddress({ url }: { url: string }): null {
  history.replaceState(null, '', url);
  return null;
}
