import { messageOf } from './errors.ts';

/** Stops soon after `maxBytes`, so a result that is longer than that is only the start of the body. */
export async function readBody({ body }: Response, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > maxBytes) break;
  }
  return Buffer.concat(chunks);
}

/**
 * Why a connection failed, which `fetch` and a WebSocket both wrap. For a host with several addresses, such as
 * localhost, Node gives only a code.
 */
export function networkFailureOf(error: unknown): { code: string; reason: string } {
  const cause: unknown = Object(error).cause ?? Object(error).error ?? error;
  const code = String(Object(cause).code ?? '');
  return { code, reason: messageOf(cause) || code || 'no reason was given' };
}
