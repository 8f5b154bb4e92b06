import { abbreviate, foldSpace, plural } from '../../core/text.ts';
import { filesOf } from '../../flows/composition.ts';
import { entriesOf, pictureOf } from '../../flows/steps.ts';
import { isTooShortToMask } from '../../privacy/masker.ts';
import { SECRET_REFERENCE, type Secrets } from '../../privacy/secrets.ts';
import { allStepsOf, type Bug } from '../format.ts';
import { versionsOf } from '../inspect.ts';

const MAX_LISTED = 10;
const MAX_CHARS = 160;
const EMAIL_ADDRESS = /(?<![\w.+-])[\w.+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,5}(?!invalid\b)[a-z]{2,24}\b/gi;

const socketMessagesOf = ({ exchanges }: Bug) => exchanges.flatMap(({ socket }) => socket?.messages ?? []);

/** All of the file but its screenshot, to be searched. */
function textsOf(bug: Bug): string[] {
  const { exchanges, uploads = [], screenshot, ...rest } = bug;
  const bodies = [
    ...exchanges.flatMap(({ requestBody, body }) => [requestBody, body]),
    ...socketMessagesOf(bug).map(({ data }) => data),
    ...uploads.map(({ content }) => content),
  ];
  const heads = exchanges.map(({ requestBody, body, socket, ...head }) => head);
  return [JSON.stringify([rest, heads]), ...bodies.flatMap((body) => body?.toString() ?? [])];
}

/** The names of the secrets whose values the file holds in clear, as it can if they were not set at its capture. */
export function exposedSecrets(bug: Bug, secrets: Secrets): string[] {
  const texts = textsOf(bug);
  const holds = (spelling: string) => texts.some((text) => text.includes(spelling));
  const isExposed = (value: string) =>
    !isTooShortToMask(value) && [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)].some(holds);
  return [...secrets.byName].filter(([, { value }]) => isExposed(value)).map(([name]) => name);
}

function visibleIn(bug: Bug): Record<string, string[]> {
  const { about, exchanges, state, outline = '', screenshot } = bug;
  const placeholders = new Set(about.masked.map(({ standIn }) => standIn));
  const isClear = (value: string) =>
    value !== '' && !placeholders.has(value.split('.').at(-1) ?? '') && !placeholders.has(value);
  const inClear = (pairs: [string, string][]) =>
    pairs.filter(([, value]) => isClear(value)).map(([name, value]) => `${name} = ${value}`);
  const entered = allStepsOf(bug)
    .flatMap(entriesOf)
    .map(({ holder, key, selector }): [string, string] => [selector ?? key, String(holder[key])])
    .filter(([, value]) => value.replace(SECRET_REFERENCE, '') !== '');
  const stored = state.storage.flatMap((each) => [each.localStorage, each.sessionStorage].flatMap(Object.entries));
  const databases = state.storage.flatMap(({ indexedDB = [] }) => indexedDB);
  const messages = socketMessagesOf(bug).length;
  const { browser, os, gitCommit } = versionsOf(about);

  return {
    content: [
      `The headers and bodies of ${plural(exchanges.length, 'request')}, apart from credentials`,
      messages > 0 ? `${plural(messages, 'WebSocket message')}, apart from credentials` : '',
      screenshot ? 'The screenshot, in which nothing is masked' : '',
    ],
    credentials: (about.unmasked ?? []).map(
      ({ kind, name }) => `${kind} ${name}, where the page's code uses it as a name`,
    ),
    uploads: bug.uploads ? allStepsOf(bug).flatMap((step) => pictureOf(step) ?? filesOf(step)) : [],
    addresses: exchanges.map(({ url }) => url),
    entered: inClear(entered),
    cookies: inClear(state.cookies.map(({ name, value }) => [name, value])),
    storage: [...databases.map(({ name }) => `The records of the database ${name}`), ...inClear(stored)],
    saved: inClear(Object.entries(state.values ?? {})),
    emails: textsOf(bug).flatMap((text) => text.match(EMAIL_ADDRESS) ?? []),
    page: outline.split('\n'),
    console: bug.console.map(({ text }) => text),
    machine: [browser, os, gitCommit ? `commit ${gitCommit}` : ''],
  };
}

/** What a reader of the file can see, by kind. `mask` is applied before a text is cut. */
export function notMaskedIn(bug: Bug, mask: (text: string) => string): Record<string, string[]> {
  const listed = Object.entries(visibleIn(bug)).map(([kind, all]) => {
    const distinct = [...new Set(all)].filter(Boolean);
    const shown = distinct.slice(0, MAX_LISTED).map((text) => abbreviate(foldSpace(mask(text)), MAX_CHARS));
    if (distinct.length > MAX_LISTED) shown.push(`and ${distinct.length - MAX_LISTED} more`);
    return [kind, shown] as const;
  });
  return Object.fromEntries(listed.filter(([, lines]) => lines.length > 0));
}
