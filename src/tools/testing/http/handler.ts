import type { Cause } from '../../../core/cause.ts';
import { ToolError } from '../../../core/errors.ts';
import { abbreviate, joinNotes, withNotes } from '../../../core/text.ts';
import type { Call } from '../../call.ts';
import type { HttpArgs } from '../http-request.ts';
import { admitRequest, MAX_RESPONSE_BYTES, requestFrom } from './request.ts';
import { readResponse } from './response.ts';
import type { Mismatch } from './schema.ts';
import { Sender } from './sending.ts';

const MAX_MISMATCHES = 5;
/** A report has only the message, and the start of the body mostly says what the server disliked. */
const MAX_QUOTED_CHARS = 300;

function statusTest(wanted: string) {
  const patterns = wanted.split(',').map((each) => each.trim().replace(/xx/i, ''));
  return (status: number) => patterns.some((pattern) => String(status).startsWith(pattern));
}

function mismatchesOf(response: Awaited<ReturnType<typeof readResponse>>, check: (body: unknown) => Mismatch[]) {
  if (response.json !== undefined) return check(response.json);
  const message = response.isTooLarge ? `is over the limit of ${MAX_RESPONSE_BYTES / 1e6} MB` : 'is not JSON';
  return [{ path: 'body', keyword: 'json', message }];
}

export async function handleHttpRequest(args: HttpArgs, call: Call) {
  const { session } = call;
  const request = requestFrom(args, session.host.secrets);
  call.subject = { url: request.url };
  await admitRequest(request, session);
  const check = args.schema && (await import('./schema.ts')).compileSchema(args.schema);
  const isExpected = statusTest(args.status);

  const { hops, note } = await new Sender(request, args, isExpected, call).send();
  const response = await readResponse(hops, args.max_chars, session);
  const shown = { ...response.shown, note: joinNotes(note, response.shown.note) };
  const { status, body } = shown;
  const subject = `${request.method} ${response.mask(new URL(request.url).pathname)}`;
  const fail = (message: string, expected: object, actual: object, cause: Cause) =>
    new ToolError('expectation_failed', withNotes(message, note), { expected, actual, ...shown, cause });

  if (!isExpected(status)) {
    const quoted = abbreviate(typeof body === 'string' ? body.trim() : (JSON.stringify(body) ?? ''), MAX_QUOTED_CHARS);
    const message = `${subject} gave the status ${status}, not ${args.status}${quoted ? `: ${quoted}` : '.'}`;
    const expected = /^\d+$/.test(args.status) ? Number(args.status) : args.status;
    throw fail(message, { status: expected }, { status }, { code: 'wrong_status', text: String(status) });
  }
  const hasBody = status !== 204 && request.method !== 'HEAD';
  const mismatches = check && hasBody ? mismatchesOf(response, check) : [];
  if (mismatches.length > 0) {
    const first = mismatches.slice(0, MAX_MISMATCHES);
    const listOf = (describe: (mismatch: Mismatch) => string) =>
      first.map((mismatch) => abbreviate(response.mask(describe(mismatch)), MAX_QUOTED_CHARS)).join('; ');
    const more = mismatches.length > first.length ? `; and ${mismatches.length - first.length} more` : '';
    const problems = listOf(({ path, message }) => `${path} ${message}`);
    const broken = listOf(({ path, keyword }) => `${path}: ${keyword}`);
    const message = `The response to ${subject} does not fit the schema: ${problems}${more}.`;
    throw fail(message, { fitsSchema: true }, { fitsSchema: false, broken }, { code: 'wrong_body', text: broken });
  }
  call.unmasked = response.unmasked;
  return shown;
}
