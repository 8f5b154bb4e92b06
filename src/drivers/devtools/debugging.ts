import type { Debugging } from '../capabilities.ts';
import type { DevToolsTab } from './tab.ts';

const REPLY_TIMEOUT_MS = 10_000;

/** Its parts are loaded on first use, as few sessions need them. */
export function debuggingOf(tab: DevToolsTab): Debugging {
  return {
    async newOverrides() {
      const { DevToolsOverrides } = await import('./overrides/overrides.ts');
      return new DevToolsOverrides(tab, await tab.browser.openSession(tab.targetId));
    },
    storage: async () => (await import('./site-storage.ts')).siteStorageOf(tab.session),
    async cookieValuesFor(urls) {
      const { cookies } = await tab.send('Network.getCookies', { urls });
      return cookies.map(({ value }) => value);
    },
    cookieHeaderFor: async (url) => (await import('./cookies.ts')).cookieHeaderFor(tab, url),
    acceptCookies: async (...args) => (await import('./cookies.ts')).acceptCookies(tab, ...args),
    readState: async (...args) => (await import('./browser-state.ts')).readState(tab, ...args),
    readStateInPlace: async (deadline) => (await import('./browser-state.ts')).readStateInPlace(tab, deadline),
    restoreState: async (...args) => (await import('./browser-state.ts')).restoreState(tab, ...args),
    whileAnswering: (work, deadline) => tab.awaitReply(work, deadline, { replyTimeoutMs: REPLY_TIMEOUT_MS }),
  };
}
