import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { MASK } from '../../core/text.ts';
import type { StoredCookie, StoredData } from '../../drivers/overrides.ts';
import { isPrivateCookie } from '../../privacy/credentials.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { flag } from '../fields.ts';
import { confirmationFor } from '../flows/confirmation.ts';
import { defineTabTool } from '../targeting.ts';
import { debuggingInOwnTab } from './own-tab.ts';

const MAX_ITEMS = 200;
const MAX_SHOWN_CHARS = 500;

function presentCookie(cookie: StoredCookie, mask: (text: string) => string) {
  const { name, value, domain, path, expires, httpOnly, secure, sameSite } = cookie;
  return {
    name: mask(name),
    value: value && isPrivateCookie(cookie) ? MASK : mask(value),
    domain,
    path,
    expires: expires > 0 ? new Date(expires * 1_000).toISOString() : undefined,
    httpOnly: httpOnly || undefined,
    secure: secure || undefined,
    sameSite,
  };
}

async function present({ cookies, localStorage, sessionStorage, indexedDB, caches }: StoredData, session: Session) {
  const { presenterOf } = await import('../browser/site-data.ts');
  const [local, perTab] = [Object.entries(localStorage), Object.entries(sessionStorage)];
  const known = cookies.filter(isPrivateCookie).map(({ value }) => value);
  const searched = [...local.slice(0, MAX_ITEMS), ...perTab.slice(0, MAX_ITEMS)];
  const presentText = await presenterOf(session, searched, known);
  let isCut = [cookies, local, perTab, indexedDB, caches].some(({ length }) => length > MAX_ITEMS);
  const mask = (text: string) => {
    const presented = presentText(text, MAX_SHOWN_CHARS);
    isCut ||= presented.isCut;
    return presented.text;
  };
  const itemsOf = (items: [string, string][]) =>
    Object.fromEntries(items.slice(0, MAX_ITEMS).map(([key, value]) => [mask(key), mask(value)]));
  const shown = {
    cookies: cookies.slice(0, MAX_ITEMS).map((cookie) => presentCookie(cookie, mask)),
    localStorage: itemsOf(local),
    sessionStorage: itemsOf(perTab),
    indexedDB: indexedDB.slice(0, MAX_ITEMS).map(mask),
    caches: caches.slice(0, MAX_ITEMS).map(mask),
  };
  return { ...shown, truncated: isCut || undefined };
}

function countsOf(data: StoredData): Record<string, number> {
  return Object.fromEntries(Object.entries(data).map(([kind, items]) => [kind, Object.keys(items).length]));
}

/** The storage of the site that the tab shows. */
async function siteIn(tab: Tab, call: Call) {
  const debugging = debuggingInOwnTab(tab, call);
  await tab.mainFrame.call('ping', undefined);
  const url = tab.page?.url ?? '';
  if (!/^https?:/.test(url)) {
    throw new ToolError('not_found', 'This tab shows no site, so it has no storage. Call open_url.');
  }
  const { origin } = new URL(url);
  const stores = await debugging.storage();
  return {
    origin,
    read: () => debugging.whileAnswering(() => stores.list(origin), tab.deadline),
    clear: () => debugging.whileAnswering(() => stores.clear(origin), tab.deadline),
  };
}

async function list(tab: Tab, call: Call) {
  const { origin, read } = await siteIn(tab, call);
  return { origin, ...(await present(await read(), call.session)) };
}

async function clear(tab: Tab, call: Call, isConfirmed: boolean) {
  const site = await siteIn(tab, call);
  const { origin } = site;
  await confirmationFor(call, isConfirmed)(`Clear the cookies and storage of ${origin}? That signs all its tabs out.`);
  const cleared = countsOf(await site.read());
  await site.clear();
  const left = Object.entries(countsOf(await site.read())).filter(([, count]) => count > 0);
  return {
    origin,
    /** How many items of each kind there were. */
    cleared,
    /** How many are there again. */
    left: left.length > 0 ? Object.fromEntries(left) : undefined,
    note: left.length > 0 ? 'A page that is open has stored some things again.' : undefined,
  };
}

const ACTIONS = { list, clear };

export const storage = defineTabTool({
  name: 'storage',
  description:
    "List the cookies and storage of the origin in a tab of this session's own, with credentials masked, or clear them. Clearing signs every tab of that site out, so it needs confirm. Needs DevTools.",
  kind: 'remove',
  shape: { action: z.enum(['list', 'clear']).default('list'), confirm: flag() },
  handler: (args, tab, call) => ACTIONS[args.action](tab, call, args.confirm),
});
