import { exportsOf } from '../../core/bundles.ts';
import { Deadline } from '../../core/deadline.ts';
import type { BrowserState } from '../../drivers/capabilities.ts';
import type { OriginStorage } from '../../page/bundles/storage.ts';
import { runScript } from '../../tab/script.ts';
import type { Tab } from '../../tab/tab.ts';

const READ_MS = 3_000;
const MAX_CHARS = 32_000_000;

function cookiesIn(header: string, domain: string): BrowserState['cookies'] {
  return header.split('; ').map((pair) => {
    const separator = pair.indexOf('=');
    const name = pair.slice(0, Math.max(separator, 0));
    return { name, value: pair.slice(separator + 1), domain, path: '/', httpOnly: false, secure: false };
  });
}

/** A script cannot see the cookies that are `HttpOnly`. A page that has no storage, such as a blank one, gives nothing. */
async function readByScript(tab: Tab): Promise<BrowserState | undefined> {
  const { source: bundle } = await import('../../generated/page-storage.ts');
  const source = `async()=>{const storage=await ${exportsOf(bundle)}.read();return storage&&{storage,cookie:document.cookie}}`;
  const { json } = await runScript(tab, { source, world: 'isolated', maxChars: MAX_CHARS, timeoutMs: READ_MS });
  const found: { storage: OriginStorage; cookie: string } | null = JSON.parse(json);
  if (!found) return undefined;
  return { cookies: cookiesIn(found.cookie, new URL(found.storage.origin).hostname), storage: [found.storage] };
}

/**
 * Reads the storage of the tab's page, and the cookies of these origins, while the tab stays on its page. Other
 * cookies are left out, since the browser may hold those of all the person's sites.
 */
export async function readStateInPlace(tab: Tab, origins: string[]): Promise<BrowserState | undefined> {
  const { debugging } = tab.link;
  if (!debugging) return readByScript(tab);
  const { cookies, storage } = await debugging.readStateInPlace(new Deadline(READ_MS));
  const hosts = [...origins, ...storage.map(({ origin }) => origin)].map((origin) => `.${new URL(origin).hostname}`);
  const isForAHost = (domain: string) => hosts.some((host) => host.endsWith(domain.replace(/^\.?/, '.')));
  return { cookies: cookies.filter(({ domain }) => isForAHost(domain)), storage };
}
