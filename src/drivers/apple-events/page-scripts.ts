import type { Script } from '../driver.ts';

export const PROBE: Script = { source: () => '""', changesPage: false };
export const READY_STATE: Script = { source: () => 'document.readyState', changesPage: false };
export const LAY_OUT: Script = { source: () => 'String(document.documentElement?.clientWidth)', changesPage: false };

export const unlessExpired = (expression: string): Script => ({
  source: (expires) => `Date.now()>${expires}?"":${expression}`,
  changesPage: true,
});

export const COMMANDS = { reload: unlessExpired('location.reload()'), stop: unlessExpired('window.stop()') };

/** Unlike `location.assign`, a link can keep the old address from the new site, as an address that is typed does. */
function followLink(url: string): string {
  let navigation: Event | undefined;
  const listening = new AbortController();
  const note = (event: Event) => {
    navigation = event;
  };
  (window as { navigation?: EventTarget }).navigation?.addEventListener?.('navigate', note, listening);
  const link = document.createElementNS('http://www.w3.org/1999/xhtml', 'a');
  Object.assign(link, { href: url, target: '_self', referrerPolicy: 'no-referrer' }).click();
  listening.abort();
  return navigation?.defaultPrevented ? '' : 'leaving';
}

/** It gives an empty string if the page has refused to go. */
export const navigationTo = (url: string) => unlessExpired(`(${followLink})(${JSON.stringify(url)})`);

/** Gives no string in a page whose scheme matches. */
export const exceptIn = (schemes: RegExp, expression: string) =>
  `${schemes}.test(location.protocol)?null:(${expression})`;
