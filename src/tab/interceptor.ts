import { tolerate } from '../core/errors.ts';
import { outcomeUnknown } from '../drivers/errors.ts';
import type { Frame } from './frame.ts';
import { loadLibrary } from './library.ts';

const START_MS = 3_500;

/** With DevTools, no policy of the page's can keep the interceptor out. */
export async function startInterceptor({ link, tab }: Frame, channel: string): Promise<void> {
  const expression = `(${(await loadLibrary()).startInterceptor})(${JSON.stringify(channel)})`;
  const activity = tab.link.events?.watch();
  // A frame that may run no scripts has no such world.
  await link.scripts?.startInMainWorld(expression, START_MS, tab.deadline).catch(tolerate('tab_loading'));
  if (activity?.hasCommitted) throw outcomeUnknown('The page went away before the action was finished.');
}
