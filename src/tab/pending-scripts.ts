import { tolerate } from '../core/errors.ts';
import { AFTER_RESPONSE_MS } from './effects.ts';
import type { Tab } from './tab.ts';

/** A script that takes longer is given up on, and is not waited for again. */
const MAX_SCRIPT_MS = 10_000;
/** The page cannot tell a script that is on its way from one that the browser never asked for. */
const MAX_UNSEEN_SCRIPT_MS = 5_000;

/** Waits until the scripts that the page has asked for have arrived, and those that they ask for in turn. */
export async function waitForScripts(tab: Tab, mayAskForMore = () => false): Promise<void> {
  const { events } = tab.link;
  const wait = tab.deadline.within(MAX_SCRIPT_MS);
  const isLoading = async () => {
    if (events) return !events.blockingError() && (events.isLoadingScripts(MAX_SCRIPT_MS) || mayAskForMore());
    const asked = tab.mainFrame.call('isLoadingScripts', { maxWaitMs: MAX_UNSEEN_SCRIPT_MS }, { failIfLoading: true });
    return (await asked.catch(tolerate('tab_loading'))) ?? true;
  };
  while (await isLoading()) {
    if (!(await wait.until(async () => !(await isLoading()), tab.nextEvent))) return;
    await wait.sleep(AFTER_RESPONSE_MS);
    // The page answers only once it has run the script.
    await tab.mainFrame.call('ping', undefined, { failIfLoading: true }).catch(tolerate('tab_loading', 'dialog_open'));
  }
}
