import { join } from 'node:path';
import { zipSync } from 'fflate';
import { bugOf } from '../../src/bugs/capture.ts';
import { writeBugFile } from '../../src/bugs/file.ts';
import { tempFolder } from '../support/server.ts';
import { entriesOf, saved } from './shop.ts';

export const ORIGIN = 'http://127.0.0.1:4100';

const listOf = (headers: object) => Object.entries(headers).map(([name, value]) => ({ name, value }));

export function exchange(path: string, body: string | Buffer = '', more = {}) {
  const { sent = {}, received = {}, requestBody, ...rest } = more;
  return {
    time: 1_700_000_000_000,
    type: 'fetch',
    method: 'GET',
    url: ORIGIN + path,
    requestHeaders: listOf(sent),
    requestBody: requestBody && Buffer.from(requestBody),
    status: 200,
    responseHeaders: listOf(received),
    body: Buffer.from(body),
    waitMs: 0,
    ...rest,
  };
}

export const cookie = (name: string, value: string) => ({
  name,
  value,
  domain: '127.0.0.1',
  path: '/',
  httpOnly: false,
  secure: false,
});

export const page = (path: string, html: string) =>
  exchange(path, html, { type: 'document', received: { 'content-type': 'text/html' } });

export function unredactedSample({ steps = [], passwords = {}, secrets = {}, inherited, about, ...content } = {}) {
  const all = [
    { tool: 'open_url', args: { url: `${ORIGIN}/` } },
    ...steps,
    { tool: 'expect', args: { text: 'Paid', timeout_ms: 0 } },
  ];
  return {
    content: {
      flow: { version: 1, name: 'sample', steps: all },
      failure: { failedIndex: all.length - 1, code: 'expectation_failed', error: 'Not paid.', fingerprint: '' },
      console: [],
      exchanges: [page('/', '<h1>Shop</h1>')],
      state: { cookies: [], storage: [] },
      outline: 'heading Shop',
      ...content,
    },
    known: {
      secrets: new Map(Object.entries(secrets)),
      passwords: new Map(Object.entries(passwords)),
      otherPasswords: [],
      inherited,
    },
    about: { browser: { name: 'chromium', version: 'Chrome/1.0' }, replay: 'offline', missing: [], ...about },
  };
}

/** A bug made with no browser, redacted as any other. */
export const sampleBug = (options = {}) => bugOf(unredactedSample(options));

export async function sampleFile(options = {}, signingKey?) {
  const path = join(tempFolder(), 'sample.bug');
  await writeBugFile(path, await sampleBug(options), signingKey);
  return path;
}

/** A copy with entries replaced, added or, for `undefined`, taken out. */
export function altered(path: string, changes: Record<string, string | undefined>) {
  const entries = entriesOf(path);
  for (const [name, text] of Object.entries(changes)) {
    if (text === undefined) delete entries[name];
    else entries[name] = Buffer.from(text);
  }
  return saved('altered.bug', zipSync(entries));
}
