import { abbreviate, abbreviateMiddle, joinNotes } from '../core/text.ts';

// These cuts are made in text that has been masked, so none can leave a part of a secret behind.

const MAX_REPLY_CHARS = 100_000;
const MAX_FAILURE_CHARS = 20_000;
export const MAX_ERROR_CHARS = 2_000;
/** Text this short is left whole, so that ids and most addresses survive. */
const MIN_TEXT_CHARS = 300;
/** For the keys that report a cut. */
const RESERVED_CHARS = 300;

type Reply = Record<string, unknown>;

interface Request {
  args?: Record<string, unknown>;
  /** The tool's `offset` counts back from the end of its list. */
  pagesFromEnd?: boolean;
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** The length as JSON, less the escapes, which `max_chars` does not count either. */
function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return String(value).length;
  if (Array.isArray(value)) return 1 + sum(value.map((item) => sizeOf(item) + 1));
  return 1 + sum(Object.entries(value).map(([key, item]) => sizeOf(key) + sizeOf(item) + 2));
}

/** A reply with a `total` is one page of its first list. This ends the page early, with one item at least. */
function withShorterPage(reply: Reply, maxChars: number, { args, pagesFromEnd }: Request): Reply {
  const [key, list] = Object.entries(reply).find(([, value]) => Array.isArray(value)) ?? [];
  if (!reply.ok || reply.total === undefined || key === undefined || !Array.isArray(list)) return reply;
  const items: unknown[] = [];
  let room = maxChars - (sizeOf(reply) - sizeOf(list));
  for (const item of pagesFromEnd ? list.toReversed() : list) {
    room -= sizeOf(item) + 1;
    if (room < 0 && items.length > 0) break;
    items.push(item);
  }
  if (items.length === list.length) return reply;
  const counts = ['count', 'returned'].filter((name) => name in reply).map((name) => [name, items.length]);
  return {
    ...reply,
    ...Object.fromEntries(counts),
    [key]: pagesFromEnd ? items.reverse() : items,
    nextOffset: (Number(args?.offset) || 0) + items.length,
    truncated: true,
  };
}

function shortened(value: unknown, maxTextChars: number, maxItems: number): unknown {
  if (typeof value === 'string') return abbreviate(value, maxTextChars);
  if (typeof value !== 'object' || value === null) return value;
  const shorten = (inner: unknown) => shortened(inner, maxTextChars, maxItems);
  if (Array.isArray(value)) return value.slice(0, maxItems).map(shorten);
  const entries = Object.entries(value).slice(0, maxItems);
  return Object.fromEntries(entries.map(([key, inner]) => [abbreviate(key, MIN_TEXT_CHARS), shorten(inner)]));
}

/** Cuts the longest texts, and only if that is not enough, the longest lists too. The reply keeps its own keys. */
function withShorterValues(reply: Reply, maxChars: number): Reply {
  let [maxTextChars, maxItems] = [maxChars, maxChars];
  let shorter = reply;
  while (sizeOf(shorter) > maxChars && maxItems > 0) {
    if (maxTextChars > MIN_TEXT_CHARS) maxTextChars = Math.max(MIN_TEXT_CHARS, Math.floor(maxTextChars / 2));
    else maxItems = Math.floor(maxItems / 2);
    const shorten = (key: string, value: unknown) =>
      key === 'error' ? value : shortened(value, maxTextChars, maxItems);
    shorter = Object.fromEntries(Object.entries(reply).map(([key, value]) => [key, shorten(key, value)]));
  }
  if (shorter === reply) return reply;
  const cutNote = `Long values were cut to keep this reply within ${maxChars + RESERVED_CHARS} characters.`;
  return { ...shorter, truncated: shorter.truncated || true, note: joinNotes(shorter.note as string, cutNote) };
}

/** Keeps the JSON of a reply within its limit, which a call raises by its `max_chars`. */
export function limitReply({ text: json, isOk }: { text: string; isOk: boolean }, request: Request = {}): string {
  const successLimit = MAX_REPLY_CHARS + (Number(request.args?.max_chars) || 0);
  if (json.length <= (isOk ? successLimit : MAX_ERROR_CHARS)) return json;
  const reply: Reply = JSON.parse(json);
  if (!isOk && String(reply.error).length > MAX_ERROR_CHARS) {
    Object.assign(reply, { error: abbreviateMiddle(String(reply.error), MAX_ERROR_CHARS), truncated: true });
  }
  const room = (isOk ? successLimit : MAX_FAILURE_CHARS) - RESERVED_CHARS;
  return JSON.stringify(withShorterValues(withShorterPage(reply, room, request), room));
}
