import { isUtf8 } from 'node:buffer';
import { type Body, MAX_KEPT_CHARS } from '../log.ts';
import type { Protocol, Session } from './puppeteer.ts';

const MAX_READ_BYTES = 10_000_000;
const READ_TIMEOUT_MS = 3_000;

/** A copy, since a slice would keep the whole of a long text alive. */
export const startOf = (text: string) => Buffer.from(text.slice(0, MAX_KEPT_CHARS)).toString();

export function textOfBase64(base64: string): string {
  const bytes = Buffer.from(base64, 'base64');
  return isUtf8(bytes) && !bytes.includes(0) ? startOf(bytes.toString()) : `(${bytes.length} bytes that are not text)`;
}

export function requestBodyOf({ hasPostData, postDataEntries = [] }: Protocol.Network.Request): string | undefined {
  if (!hasPostData) return undefined;
  const parts = postDataEntries.map(({ bytes }) => (bytes === undefined ? '(a file)' : textOfBase64(bytes)));
  return startOf(parts.join('')) || '(a file or a stream)';
}

/** The parts of a request's body that came with the request. A file's are not among them. */
export function postDataOf({ postDataEntries }: Protocol.Network.Request): Buffer | undefined {
  return postDataEntries && Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
}

export function decode(content: string, isBase64: boolean): Buffer {
  return Buffer.from(content, isBase64 ? 'base64' : 'utf8');
}

/** Gives nothing if the browser does not have the body, or the session has ended. */
export async function getResponseBody(session: Session, requestId: string) {
  try {
    return await session.send('Network.getResponseBody', { requestId }, { timeout: READ_TIMEOUT_MS });
  } catch {
    return undefined;
  }
}

export async function readResponse(session: Session, requestId: string, bytes: number): Promise<Body> {
  if (bytes > MAX_READ_BYTES) return { missing: `It has ${bytes} bytes, which is too many to read.` };
  const found = await getResponseBody(session, requestId);
  if (!found) return { missing: 'The browser does not have it: the page has not read it, or has navigated since.' };
  return { text: found.base64Encoded ? textOfBase64(found.body) : startOf(found.body) };
}
