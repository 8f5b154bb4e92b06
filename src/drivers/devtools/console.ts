import { ignore } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import type { ConsoleEntry, Level, TabLog } from '../log.ts';
import type { Protocol, Session } from './puppeteer.ts';

const MAX_TEXT_CHARS = 2_000;
const MAX_STACK_LINES = 8;
const LEVELS_BY_TYPE = new Map<string, Level>([
  ['error', 'error'],
  ['assert', 'error'],
  ['warning', 'warning'],
  ['info', 'info'],
  ['debug', 'debug'],
  ['verbose', 'debug'],
]);

function textOf(value: Protocol.Runtime.RemoteObject): string {
  if (value.type === 'string') return value.value;
  const { preview, subtype } = value;
  if (subtype === 'error') return value.description?.split(/\n\s+at /)[0] ?? 'Error';
  if (!preview || (subtype && subtype !== 'array')) return value.description ?? String(value.value);
  const parts = preview.properties.map((property) => {
    const shown = property.type === 'string' ? JSON.stringify(property.value) : property.value;
    return subtype === 'array' ? shown : `${property.name}: ${shown}`;
  });
  const inside = [...parts, ...(preview.overflow ? ['…'] : [])].join(', ');
  return subtype === 'array' ? `[${inside}]` : `{${inside}}`;
}

function formatted([first, ...rest]: Protocol.Runtime.RemoteObject[]): string {
  if (!first) return '';
  const substitute = (specifier: string) => {
    const value = rest.shift();
    if (!value) return specifier;
    return specifier === '%c' ? '' : textOf(value);
  };
  const head = first.type === 'string' ? textOf(first).replace(/%[sdifoOc]/g, substitute) : textOf(first);
  return [head, ...rest.map(textOf)].join(' ');
}

function stackOf(error?: Protocol.Runtime.RemoteObject, trace?: Protocol.Runtime.StackTrace): string | undefined {
  const own = error?.subtype === 'error' ? error.description?.match(/(?<=\n\s+)at .*/g) : undefined;
  const traced = trace?.callFrames.map(
    (call) => `at ${call.functionName || '<anonymous>'} (${call.url}:${call.lineNumber + 1}:${call.columnNumber + 1})`,
  );
  const lines = (own ?? traced ?? []).slice(0, MAX_STACK_LINES).map((line) => excerpt(line, 300));
  return lines.join('\n') || undefined;
}

/** Tells which document a script context, or with none the session itself, belongs to. */
export type DocumentOf = (contextId?: number) => { key: string; origin: string };

/** The browser keeps each logged or thrown object alive for every session that hears of it, until that one releases it. */
export function releaseLoggedObjects(session: Session): void {
  let isReleasing = false;
  const releaseObjects = () => {
    if (isReleasing) return;
    isReleasing = true;
    // A message that arrives before the reply was logged before the release, which therefore covers it.
    void session
      .send('Runtime.releaseObjectGroup', { objectGroup: 'console' })
      .catch(ignore)
      .then(() => {
        isReleasing = false;
      });
  };
  session.on('Runtime.consoleAPICalled', ({ args }) => args.some((value) => value.objectId) && releaseObjects());
  session.on('Runtime.exceptionThrown', releaseObjects);
  session.on('Log.entryAdded', ({ entry }) => entry.args && releaseObjects());
}

export function recordConsole(session: Session, log: TabLog, documentOf: DocumentOf): void {
  releaseLoggedObjects(session);
  const add = (entry: Omit<ConsoleEntry, 'count' | 'source'>, contextId?: number) => {
    const { key, origin } = documentOf(contextId);
    const url = entry.url ? excerpt(entry.url, 300) : undefined;
    log.addMessage({ ...entry, text: excerpt(entry.text, MAX_TEXT_CHARS), url, count: 1, source: origin }, key);
  };

  session.on('Runtime.consoleAPICalled', ({ type, args, stackTrace, timestamp, executionContextId }) => {
    if (type === 'endGroup' || type === 'clear') return;
    const level = LEVELS_BY_TYPE.get(type) ?? 'log';
    const error = args.find((value) => value.subtype === 'error');
    const stack = level === 'error' || type === 'trace' ? stackOf(error, stackTrace) : undefined;
    add({ level, text: formatted(args), stack, time: timestamp }, executionContextId);
  });
  session.on('Runtime.exceptionThrown', ({ exceptionDetails: details, timestamp }) => {
    const text = details.exception ? `${details.text} ${textOf(details.exception)}` : details.text;
    const stack = stackOf(details.exception, details.stackTrace);
    const url = stack ? undefined : details.url;
    add({ level: 'error', text, stack, url, time: timestamp }, details.executionContextId);
  });
  session.on('Log.entryAdded', ({ entry }) => {
    // The browser's advice to developers, and its own request for an icon, are not the page's doing.
    if (entry.source === 'recommendation' || entry.url?.endsWith('/favicon.ico')) return;
    const isAboutRequest = entry.source === 'network' || /Content Security Policy/.test(entry.text);
    const level = LEVELS_BY_TYPE.get(entry.level) ?? 'log';
    add({ level, text: entry.text, url: entry.url, isAboutRequest, time: entry.timestamp });
  });
}
