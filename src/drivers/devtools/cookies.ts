import { Cookie, defaultPath, domainMatch } from 'tough-cookie';
import { ignore } from '../../core/errors.ts';
import type { Protocol } from './puppeteer.ts';
import type { DevToolsTab } from './tab.ts';

const SAME_SITE: Record<string, Protocol.Network.CookieSameSite> = { strict: 'Strict', lax: 'Lax', none: 'None' };

export async function cookieHeaderFor(tab: DevToolsTab, url: string): Promise<string> {
  const { cookies } = await tab.send('Network.getCookies', { urls: [url] });
  const longestPathFirst = cookies.toSorted((a, b) => b.path.length - a.path.length);
  return longestPathFirst.map(({ name, value }) => (name ? `${name}=${value}` : value)).join('; ');
}

/** DevTools sets any cookie that it is given, so one for another site is refused here. */
function parseCookie(header: string, url: URL): Protocol.Network.SetCookieRequest | undefined {
  const cookie = Cookie.parse(header, { loose: true });
  if (!cookie || (cookie.domain && !domainMatch(url.hostname, cookie.domain))) return undefined;
  const expiresAt = cookie.expiryTime() ?? Number.POSITIVE_INFINITY;
  return {
    url: url.origin,
    name: cookie.key,
    value: cookie.value,
    domain: cookie.domain ? `.${cookie.domain}` : undefined,
    path: cookie.path ?? defaultPath(url.pathname),
    secure: cookie.secure,
    httpOnly: cookie.httpOnly,
    sameSite: SAME_SITE[cookie.sameSite ?? ''],
    // Any time in the past deletes the cookie, but DevTools takes a negative one for no time at all.
    expires: expiresAt === Number.POSITIVE_INFINITY ? undefined : Math.max(1, expiresAt / 1_000),
  };
}

export async function acceptCookies(tab: DevToolsTab, url: string, headers: string[]): Promise<void> {
  for (const cookie of headers.flatMap((header) => parseCookie(header, new URL(url)) ?? [])) {
    // A browser passes over a cookie that breaks its rules.
    await tab.browser.replyTo(tab.session.send('Network.setCookie', cookie).catch(ignore));
  }
}
