import type { Deadline } from '../core/deadline.ts';
import { ignore } from '../core/errors.ts';
import { restoreStorage } from '../drivers/devtools/playback.ts';
import type { DevToolsTab } from '../drivers/devtools/tab.ts';
import { PLACEHOLDER } from '../flows/fingerprint.ts';
import type { BugMetadata, State } from './format.ts';

/** The state for a live replay: moved to the new origin, and without the placeholders that a real server would refuse. */
export function liveState({ cookies, storage }: State, from: URL | undefined, to: URL | undefined): State {
  const isReal = (value: string) => !PLACEHOLDER.test(value);
  const realItems = (items: Record<string, string>) =>
    Object.fromEntries(Object.entries(items).filter(([, value]) => isReal(value)));
  return {
    cookies: cookies
      .filter(({ value }) => isReal(value))
      .map((cookie) => (to && cookie.domain === from?.hostname ? { ...cookie, domain: to.hostname } : cookie)),
    storage: storage.map(({ origin, localStorage, sessionStorage }) => ({
      origin: to && origin === from?.origin ? to.origin : origin,
      localStorage: realItems(localStorage),
      sessionStorage: realItems(sessionStorage),
    })),
  };
}

/** Gives a blank tab the size, cookies and storage that the captured one began with. */
export async function restoreState(
  tab: DevToolsTab,
  { viewport }: BugMetadata,
  { cookies, storage }: State,
  deadline: Deadline,
) {
  const metrics = viewport && { ...viewport, deviceScaleFactor: 1, mobile: false };
  if (metrics) await tab.session.send('Emulation.setDeviceMetricsOverride', metrics);
  // If the browser refuses one cookie, the others must still be set.
  await Promise.all(cookies.map((cookie) => tab.session.send('Network.setCookie', cookie).catch(ignore)));
  await restoreStorage(tab, storage, deadline);
}
