import { exportsOf } from '../../core/bundles.ts';
import { type Deadline, TIMED_OUT } from '../../core/deadline.ts';
import { ignore, ToolError } from '../../core/errors.ts';
import { source as storageBundle } from '../../generated/page-storage.ts';
import type { OriginStorage } from '../../page/bundles/storage.ts';
import type { BrowserState } from '../capabilities.ts';
import { fulfillment } from './fulfillment.ts';
import type { Protocol } from './puppeteer.ts';
import type { DevToolsTab } from './tab.ts';

const BLANK_PATH = '/arc-control-storage';

async function visit(tab: DevToolsTab, url: string, deadline: Deadline): Promise<void> {
  const { events } = tab;
  const activity = events.watch();
  await tab.navigate(url, deadline);
  const hasLoaded = () => activity.hasCommitted && !events.state.isLoading;
  if (await deadline.until(hasLoaded, () => events.next())) return;
  throw new ToolError('timed_out', `The storage of a site could not be reached: ${url} did not load.`);
}

/** Runs each call of the storage bundle in an empty page on its origin, and leaves the tab blank. No server is asked. */
async function runOnOrigins(tab: DevToolsTab, calls: { origin: string; call: string }[], deadline: Deadline) {
  if (calls.length === 0) return [];
  const { session } = tab;
  const answerBlank = ({ requestId }: Protocol.Fetch.RequestPausedEvent) => {
    const headers = [{ name: 'content-type', value: 'text/html' }];
    const body = Buffer.from('<link rel="icon" href="data:,">');
    session.send('Fetch.fulfillRequest', fulfillment(requestId, { status: 200, headers, body })).catch(ignore);
  };
  session.on('Fetch.requestPaused', answerBlank);
  const stopAnswering = tab.dialogs.answerAll({ accept: true }, ({ type }) => type === 'beforeunload');
  await Promise.all([
    session.send('Fetch.enable', { patterns: [{ urlPattern: `*${BLANK_PATH}` }] }),
    session.send('Network.setBypassServiceWorker', { bypass: true }),
  ]);
  const values: unknown[] = [];
  for (const { origin, call } of calls) {
    await visit(tab, origin + BLANK_PATH, deadline);
    const expression = `${exportsOf(storageBundle)}.${call}`;
    const evaluating = session.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
    const { result, exceptionDetails } = await tab.browser.replyTo(evaluating);
    const problem = exceptionDetails?.exception?.description?.split('\n')[0];
    if (problem) throw new ToolError('script_error', `The storage of ${origin} could not be used: ${problem}`);
    values.push(result.value);
  }
  await visit(tab, 'about:blank', deadline);
  await Promise.all([
    session.send('Page.resetNavigationHistory'),
    session.send('Network.setBypassServiceWorker', { bypass: false }),
    session.send('Fetch.disable'),
  ]);
  stopAnswering();
  session.off('Fetch.requestPaused', answerBlank);
  return values;
}

/** The cookies of the tab's context, and the storage of these origins. The tab leaves its page for that. */
export async function readState(tab: DevToolsTab, origins: string[], deadline: Deadline): Promise<BrowserState> {
  const calls = origins.map((origin) => ({ origin, call: 'read()' }));
  const found = (await runOnOrigins(tab, calls, deadline)) as (OriginStorage | undefined)[];
  const { cookies } = await tab.send('Network.getAllCookies');
  return { cookies, storage: found.filter((storage) => storage !== undefined).filter(holdsAnything) };
}

export async function readStateInPlace(tab: DevToolsTab, deadline: Deadline): Promise<BrowserState> {
  const expression = `${exportsOf(storageBundle)}.read()`;
  const reading = tab.session.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
  const reply = await deadline.race(reading.catch(ignore));
  const isRead = reply && reply !== TIMED_OUT && !reply.exceptionDetails;
  const storage: OriginStorage | undefined = isRead ? reply.result.value : undefined;
  const { cookies } = await tab.send('Network.getAllCookies');
  return { cookies, storage: storage ? [storage] : [] };
}

export function holdsAnything({ localStorage, sessionStorage, indexedDB = [] }: OriginStorage): boolean {
  return indexedDB.length > 0 || Object.keys({ ...localStorage, ...sessionStorage }).length > 0;
}

/** Gives a blank tab its cookies and storage. */
export async function restoreState(tab: DevToolsTab, { cookies, storage }: BrowserState, deadline: Deadline) {
  // If the browser refuses one cookie, the others must still be set.
  await Promise.all(cookies.map((cookie) => tab.session.send('Network.setCookie', cookie).catch(ignore)));
  const calls = storage.map((saved) => ({
    origin: saved.origin,
    call: `restore(JSON.parse(${JSON.stringify(JSON.stringify(saved))}))`,
  }));
  await runOnOrigins(tab, calls, deadline);
  tab.events.log.clearRequests();
}
