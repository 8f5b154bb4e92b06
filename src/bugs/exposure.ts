import { abbreviate, foldSpace, plural } from '../core/text.ts';
import { entriesOf } from '../flows/steps.ts';
import { isTooShortToMask } from '../privacy/masker.ts';
import { SECRET_REFERENCE, type Secrets } from '../privacy/secrets.ts';
import type { Bug } from './format.ts';
import { versionsOf } from './inspect.ts';

const MAX_LISTED = 10;
const MAX_CHARS = 160;
const EMAIL_ADDRESS = /(?<![\w.+-])[\w.+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,5}(?!invalid\b)[a-z]{2,24}\b/gi;

const bodiesOf = ({ exchanges }: Bug) =>
  exchanges.flatMap(({ requestBody, body }) => [requestBody ?? [], body ?? []].flat());

/** The names of the secrets whose values the file holds in clear, as it can if they were not set at its capture. */
export function exposedSecrets(bug: Bug, secrets: Secrets): string[] {
  const exchanges = bug.exchanges.map(({ requestBody, body, ...rest }) => rest);
  const rest = JSON.stringify({ ...bug, exchanges, screenshot: undefined });
  const bodies = bodiesOf(bug);
  const holds = (spelling: string) => rest.includes(spelling) || bodies.some((body) => body.includes(spelling));
  const isExposed = (value: string) =>
    !isTooShortToMask(value) && [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)].some(holds);
  return [...secrets.byName].filter(([, { value }]) => isExposed(value)).map(([name]) => name);
}

/** What a reader of the file can see, by kind. `mask` is applied before a text is cut. */
export function notMaskedIn(bug: Bug, mask: (text: string) => string): Record<string, string[]> {
  const { about, flow, exchanges, state, outline = '', screenshot } = bug;
  const standIns = new Set(about.masked.map(({ standIn }) => standIn));
  const isClear = (value: string) =>
    value !== '' && !standIns.has(value.split('.').at(-1) ?? '') && !standIns.has(value);
  const inClear = (pairs: [string, string][]) =>
    pairs.filter(([, value]) => isClear(value)).map(([name, value]) => `${name} = ${value}`);
  const entered = flow.steps
    .flatMap(entriesOf)
    .map(({ holder, key, selector }): [string, string] => [selector ?? key, String(holder[key])])
    .filter(([, value]) => value.replace(SECRET_REFERENCE, '') !== '');
  const stored = state.storage.flatMap((each) => [each.localStorage, each.sessionStorage].flatMap(Object.entries));
  const bodies = bodiesOf(bug);
  const kilobytes = Math.ceil(bodies.reduce((sum, body) => sum + body.length, 0) / 1_000);
  const texts = [outline, JSON.stringify([flow, state, bug.console]), ...bodies.map((body) => body.toString())];
  const { browser, os, gitCommit } = versionsOf(about);

  const kinds = {
    content: [
      `The headers and bodies of ${plural(exchanges.length, 'request')} (${kilobytes} kB), but for credentials`,
      screenshot ? 'The screenshot, in which nothing is masked' : '',
    ],
    addresses: exchanges.map(({ url }) => url),
    entered: inClear(entered),
    cookies: inClear(state.cookies.map(({ name, value }) => [name, value])),
    storage: inClear(stored),
    emails: texts.flatMap((text) => text.match(EMAIL_ADDRESS) ?? []),
    page: outline.split('\n'),
    console: bug.console.map(({ text }) => text),
    machine: [browser, os, gitCommit ? `commit ${gitCommit}` : ''],
  };
  const listed = Object.entries(kinds).map(([kind, all]) => {
    const distinct = [...new Set(all)].filter(Boolean);
    const shown = distinct.slice(0, MAX_LISTED).map((text) => abbreviate(foldSpace(mask(text)), MAX_CHARS));
    return [
      kind,
      distinct.length > MAX_LISTED ? [...shown, `and ${distinct.length - MAX_LISTED} more`] : shown,
    ] as const;
  });
  return Object.fromEntries(listed.filter(([, lines]) => lines.length > 0));
}
