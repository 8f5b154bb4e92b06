import { type Deadline, TIMED_OUT } from '../../core/deadline.ts';
import type { Body, RequestEntry } from '../../drivers/log.ts';
import { isCredentialName, MIN_PRIVATE_COOKIE_CHARS, withoutQueries } from '../../privacy/credentials.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../tab/tab.ts';
import { type NamedValue, presenterOf } from './site-data.ts';

const MAX_BODY_CHARS = 4_000;
/** How many of a stream's newest messages are shown, and how much of each. */
const MESSAGES = { plain: { count: 10, chars: 200 }, withBodies: { count: 100, chars: MAX_BODY_CHARS } };
const MEDIA = /^(?:image|font|media)$/;

/** A body may repeat a token or a cookie under any name. The log's headers are cut, so the browser is asked for cookies. */
async function knownCredentials(entries: RequestEntry[], { link }: Tab): Promise<string[]> {
  const sent = entries.flatMap(({ requestHeaders = {} }) =>
    Object.entries(requestHeaders).flatMap(([name, value]) => {
      if (name === 'cookie') return value.split('; ').map((cookie) => cookie.slice(cookie.indexOf('=') + 1));
      return isCredentialName(name) ? value.replace(/^\w+ /, '') : [];
    }),
  );
  const urls = new Set(entries.map(({ url }) => withoutQueries(url).replace(/^ws/, 'http')));
  const kept = (await link.debugging?.cookieValuesFor([...urls])) ?? [];
  return [...sent, ...kept].filter(({ length }) => length >= MIN_PRIVATE_COOKIE_CHARS);
}

async function responseOf(entry: RequestEntry, deadline: Deadline): Promise<Body | undefined> {
  const hasNone = entry.stream || entry.status === 204 || entry.method === 'HEAD' || entry.type === 'preflight';
  if (hasNone || MEDIA.test(entry.type) || !entry.readResponse) return undefined;
  const body = await deadline.race(entry.readResponse());
  return body === TIMED_OUT ? { missing: 'The time ran out.' } : body;
}

/** For each request, its masked messages and, if `withBodies`, its bodies. */
export async function contentsOf(session: Session, entries: RequestEntry[], withBodies: boolean, tab: Tab) {
  const limits = withBodies ? MESSAGES.withBodies : MESSAGES.plain;
  const read = async (entry: RequestEntry) => {
    const response = withBodies ? await responseOf(entry, tab.deadline) : undefined;
    return {
      request: withBodies ? entry.requestBody : undefined,
      response: response && 'text' in response ? response.text : undefined,
      missing: response && 'missing' in response ? response.missing : undefined,
      messages: entry.stream?.messages.slice(-limits.count),
      total: entry.stream && entry.stream.dropped + entry.stream.messages.length,
    };
  };
  const contents = await Promise.all(entries.map(read));
  const texts = contents.flatMap(({ request, response, messages = [] }) => [
    request,
    response,
    ...messages.map(({ data }) => data),
  ]);
  const values = texts.flatMap((text): NamedValue[] => (text ? [['', text]] : []));
  const present = await presenterOf(session, values, await knownCredentials(entries, tab));

  return contents.map(({ request, response, missing, messages, total = 0 }) => {
    let truncated = total > (messages?.length ?? 0);
    const show = (text: string, maxChars: number) => {
      const shown = present(text, maxChars);
      truncated ||= shown.isCut;
      return shown.text;
    };
    return {
      requestBody: request && show(request, MAX_BODY_CHARS),
      responseBody: response && show(response, MAX_BODY_CHARS),
      responseBodyMissing: missing,
      messages: messages?.map(({ direction, data }) => ({ direction, data: show(data, limits.chars) })),
      messageCount: total || undefined,
      truncated: truncated || undefined,
    };
  });
}
