import { messageOf } from '../../core/errors.ts';
import { toBase64 } from '../base64.ts';

/** Small enough for one Apple Event. */
const PIECE_BYTES = 1_500_000;

export type Piece = { base64: string; isLast: boolean };

/** Stops soon after `maxBytes`, so a result that is longer than that is only the start of the body. */
export async function readBody({ body }: Response, maxBytes: number): Promise<Uint8Array> {
  const reader = body?.getReader();
  const chunks: BlobPart[] = [];
  for (let bytes = 0; reader && bytes <= maxBytes; ) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    bytes += value.length;
  }
  await reader?.cancel();
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

export type Unfinished = { isPending: true } | { error: string };

/** A fetch that the host polls. Each job loads this bundle anew, so an earlier one that ends late cannot be taken for it. */
export class Transfer<Outcome extends object> {
  state: Unfinished | Outcome = { error: 'another call took over' };

  async start(work: Promise<Outcome>): Promise<void> {
    this.state = { isPending: true };
    this.state = await work.catch((error) => ({ error: messageOf(error) }));
  }
}

/** The host names the offset, so that a read which is sent twice skips nothing. */
export function pieceAt(bytes: Uint8Array, offset: number): Piece {
  const end = offset + PIECE_BYTES;
  return { base64: toBase64(bytes.subarray(offset, end)), isLast: end >= bytes.length };
}
