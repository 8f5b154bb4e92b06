import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { abbreviate } from '../../core/text.ts';
import { SECRET_REFERENCE } from '../../privacy/secrets.ts';
import { parseAddress } from '../browser/address.ts';
import { atMost, MAX_VALUE_CHARS, maxChars, name, tabId, timeout } from '../fields.ts';
import { type ArgsOf, defineTool } from '../tool.ts';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
const MAX_URL_CHARS = 100_000;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const STATUSES = /^\s*[1-5](?:\d\d|xx)(?:\s*,\s*[1-5](?:\d\d|xx))*\s*$/i;

const upperCased = (value: unknown) => (typeof value === 'string' ? value.toUpperCase() : value);
const listed = (value: unknown) => (Array.isArray(value) ? value.join(',') : value);

const shape = {
  url: atMost(MAX_URL_CHARS, name()),
  method: z.preprocess(upperCased, z.enum(METHODS)).default('GET'),
  headers: z.record(z.unknown()).optional().describe('The text of each header, by its name'),
  body: z.unknown().describe('Text, or a value to send as JSON or as the form that Content-Type names'),
  status: z
    .preprocess(listed, z.union([z.number(), z.string()]))
    .transform(String)
    .refine((text) => STATUSES.test(text), 'Give a status such as 201, a class such as "4xx", or a list: "200,204"')
    .default('2xx')
    .describe('Such as 404, "4xx" or "200,204"'),
  schema: z.record(z.unknown()).optional().describe('A JSON Schema for the body of the response'),
  max_chars: maxChars,
  timeout_ms: timeout(15_000),
  tab_id: tabId,
};
export type HttpArgs = ArgsOf<typeof shape>;

function problemWith({ url, method, headers = {}, body, schema }: HttpArgs): string | undefined {
  const address = new URL(parseAddress(url.replace(SECRET_REFERENCE, '1')));
  if (!/^https?:$/.test(address.protocol)) return 'url: It must be an http or https address.';
  if (address.username || address.password) return 'url: Give a user and a password in an Authorization header.';
  for (const [header, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(header)) return `headers: "${abbreviate(header, 100)}" cannot be the name of a header.`;
    if (typeof value === 'object') return `headers.${header}: It must be text.`;
  }
  if (body !== undefined && body !== '' && /GET|HEAD/.test(method))
    return `body: ${method} sends none. Give a method such as POST.`;
  const tooLong = Object.entries({ headers, body, schema }).find(
    ([, value]) => JSON.stringify(value ?? '').length > MAX_VALUE_CHARS,
  );
  return tooLong && `${tooLong[0]}: Too long: the limit is ${MAX_VALUE_CHARS} characters.`;
}

export const httpRequest = defineTool({
  name: 'http_request',
  title: 'HTTP request',
  description:
    "Send a request with the tab's cookies, for test data or an API test. It fails unless the response has the " +
    'status and fits the schema. Gives status, headers and body, parsed if it is JSON, with credentials masked. ' +
    '{{secret:NAME}} works in url, headers and body. It needs no open tab.',
  kind: 'script',
  shape,
  check(args) {
    const problem = problemWith(args);
    if (problem) throw new ToolError('invalid_arguments', problem);
  },
  handler: async (args, call) => (await import('./http/handler.ts')).handleHttpRequest(args, call),
});
