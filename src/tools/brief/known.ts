import { isRecord } from '../../core/json.ts';
import { includesIgnoringCase } from '../../core/text.ts';
import type { Fields } from './prune.ts';

/** What is true of a call that went as expected. */
const USUAL: Fields = {
  matched: 1,
  settled: true,
  trusted: true,
  loaded: true,
  ready: 'complete',
  status: 200,
  restoredUserTab: true,
  dropped: 0,
  collapsed: 0,
};
/** These tell how a call went about its work, which a caller needs only when it fails. */
const METHOD = ['action', 'form', 'waitedMs', 'usedFocusedElement', 'historyLength', 'openedIn', 'from'];
/** Second names for `matched`, for `code` and for the address that the agent was last told. */
const SYNONYMS = ['matches', 'timedOut', 'urlBefore'];
/** The keys under which a call describes the element that it was aimed at. */
const TARGETS = ['clicked', 'hovered', 'scrolledTo', 'filled', 'typed', 'target', 'first'];

/** An element that was the only match is told by its words alone, and only if the selector does not have them. */
function briefTarget(element: Fields, { selector }: Fields): Fields | undefined {
  const { text, value } = element;
  const isNamedBySelector =
    /^(?:ref=|\[?e\d+\]?$)/.test(String(selector)) || includesIgnoringCase(String(selector), String(text));
  return text === value || isNamedBySelector ? undefined : { text };
}

function dropRepeatedCounts(reply: Fields): void {
  const list = Object.values(reply).find(Array.isArray);
  for (const key of ['count', 'returned']) {
    if (reply[key] === (list?.length ?? reply.matched)) delete reply[key];
  }
  if (reply.matched === reply.total) delete reply.matched;
  if (!reply.truncated && typeof reply.text === 'string' && reply.length === reply.text.length) delete reply.length;
}

function dropWhatSuccessImplies(reply: Fields, args: Fields): void {
  const isPlain = !args.verbose && (reply.matched ?? 1) === 1;
  for (const key of METHOD) if (typeof reply[key] !== 'object') delete reply[key];
  for (const key of TARGETS) {
    const element = reply[key];
    // Where no selector was given, the element is news.
    if (isPlain && args.selector && isRecord(element) && element.tag) reply[key] = briefTarget(element, args);
  }
  // A browser that stayed behind took no tab from the person, so there was none to restore.
  if (!reply.raised) delete reply.restoredUserTab;
  const { selected, navigated, fields } = reply;
  if (isRecord(selected)) {
    reply.selected = Object.fromEntries(Object.entries(selected).filter(([, name]) => name !== args.option));
  }
  if (isRecord(navigated)) reply.navigated = { ...navigated, from: undefined };
  if (Array.isArray(fields) && args.fields) {
    const hasNews = ({ selector, matched, ...more }: Fields) => matched !== 1 || Object.keys(more).length > 0;
    reply.fields = fields.filter(hasNews);
  }
}

/** Leaves out what the agent knows from its own call: its arguments, the usual outcome, and second names. */
export function withoutKnown(result: Fields, args: Fields): Fields {
  const reply = { ...result };
  dropRepeatedCounts(reply);
  if (reply.ok) dropWhatSuccessImplies(reply, args);
  for (const key of SYNONYMS) delete reply[key];
  for (const [key, value] of Object.entries(reply)) {
    const isEcho = value === args[key] && key !== 'text';
    if (isEcho || (reply.ok && value === USUAL[key])) delete reply[key];
  }
  if (typeof reply.note === 'string' && String(reply.error).includes(reply.note)) delete reply.note;
  return reply;
}
