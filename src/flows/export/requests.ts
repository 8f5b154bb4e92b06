import { contentTypeOf, FORM_TYPE, isInsideQuotes, isPastOrigin } from '../../core/request-template.ts';
import {
  awaited,
  escapedTextCode,
  listCode,
  markedPathBelow,
  NotExportable,
  objectCode,
  stringLiteral,
  textCode,
} from './code.ts';
import type { StepContext } from './context.ts';
import type { Statements } from './statements.ts';

const METHODS_WITH_A_CALL = ['get', 'head', 'post', 'put', 'patch', 'delete'];

function keyCode(key: string): string {
  if (key === '__proto__') return `['__proto__']`;
  return /^[A-Za-z_]\w*$/.test(key) ? key : stringLiteral(key);
}

function jsonCode(value: unknown): string {
  if (typeof value === 'string') return textCode(value);
  if (Array.isArray(value)) return listCode(value.map(jsonCode));
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, inner]) => `${keyCode(key)}: ${jsonCode(inner)}`);
  return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
}

/** A variable that follows a slash or is in the query is one segment or parameter. Elsewhere it may be a whole path. */
function addressCode(url: string, start: URL | undefined): string {
  const path = markedPathBelow(start, url);
  const code = escapedTextCode(path ?? url, (identifier, before) => {
    if (path === undefined && !isPastOrigin(before)) return identifier;
    return `${/[?#]|\/$/.test(before) ? 'encodeURIComponent' : 'encodeURI'}(${identifier})`;
  });
  return path === undefined ? code : `BASE_URL + ${code}`;
}

function textBodyCode(body: string, type: string): string {
  return escapedTextCode(body, (identifier, before) => {
    if (type.startsWith(FORM_TYPE)) return `encodeURIComponent(${identifier})`;
    if (type.includes('json') && isInsideQuotes(before)) return `JSON.stringify(${identifier}).slice(1, -1)`;
    if (type.includes('xml')) throw new NotExportable('Playwright does not escape a variable in XML');
    return identifier;
  });
}

function bodyOptions(body: unknown, type: string) {
  if (typeof body === 'string') return { data: textBodyCode(body, type) };
  if (!type.startsWith(FORM_TYPE)) return { data: jsonCode(body) };
  const isFlat = Object.values(Object(body)).every((value) => typeof value !== 'object');
  if (!isFlat) throw new NotExportable("Playwright's form takes one plain value for each name");
  return { form: jsonCode(body) };
}

function statusAssertion(response: string, status: string): string {
  if (status === '2xx') return awaited(`expect(${response}).toBeOK`);
  if (/^\d+$/.test(status)) return `expect(${response}.status()).toBe(${status});`;
  const pattern = status
    .replace(/[^\dx,]/g, '')
    .replaceAll('x', '\\d')
    .replaceAll(',', '|');
  return `expect(String(${response}.status())).toMatch(/^(${pattern})$/);`;
}

/** A request of the context shares its cookies with the pages, as that of a flow does. */
export function requestStatements({ args, test, timeout }: StepContext): Statements {
  const method = String(args.method ?? 'GET').toLowerCase();
  const status = String(args.status ?? '2xx').toLowerCase();
  const type = contentTypeOf({ headers: args.headers, body: args.body });
  const hasBody = args.body !== undefined && args.body !== '';
  const given = Object.entries(args.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)]);
  const headers = Object.fromEntries(
    typeof args.body === 'string' && hasBody ? [['content-type', type], ...given] : given,
  );
  const hasCall = METHODS_WITH_A_CALL.includes(method);
  const options = objectCode({
    method: hasCall ? undefined : stringLiteral(method.toUpperCase()),
    headers: Object.keys(headers).length > 0 ? jsonCode(headers) : undefined,
    ...(hasBody && bodyOptions(args.body, type.toLowerCase())),
    maxRedirects: /(?:^|,)\s*3/.test(status) ? 0 : undefined,
    timeout,
  });
  const response = test.names.take('response');
  const sending = awaited(
    `context.request.${hasCall ? method : 'fetch'}`,
    addressCode(String(args.url), test.start),
    options,
  );
  return {
    lines: [`const ${response} = ${sending}`, statusAssertion(response, status)],
    results: { status: `${response}.status()`, headers: `${response}.headers()`, body: `(await ${response}.json())` },
    texts: { body: `await ${response}.text()` },
  };
}
