import { tolerate } from '../core/errors.ts';
import type { FrameLink } from '../drivers/driver.ts';
import { outcomeUnknown } from '../drivers/errors.ts';
import type { Frame } from './frame.ts';

const START_MS = 3_500;

/** The source of a function that starts the interceptor on a channel. */
async function starterSource(): Promise<string> {
  const { source } = await import('../generated/page-interceptor.ts');
  return `channel=>{${source};bundle.intercept(channel)}`;
}

/** An expression for the page's `InterceptorCode`, where the page library has to start the interceptor itself. */
export async function interceptorPayload({ scripts, isInPageWorld }: FrameLink): Promise<string | undefined> {
  if (scripts) return undefined;
  return isInPageWorld ? starterSource() : JSON.stringify(await starterSource());
}

/** With DevTools, no policy of the page's can keep the interceptor out. */
export async function startInterceptor({ link, tab }: Frame, channel: string): Promise<void> {
  const expression = `(${await starterSource()})(${JSON.stringify(channel)})`;
  const activity = tab.link.events?.watch();
  // A frame that may run no scripts has no such world.
  await link.scripts?.startInMainWorld(expression, START_MS, tab.deadline).catch(tolerate('tab_loading'));
  if (activity?.hasCommitted) throw outcomeUnknown('The page went away before the action was finished.');
}
