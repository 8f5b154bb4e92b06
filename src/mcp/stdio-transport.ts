import type { Readable, Writable } from 'node:stream';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { tryParseJson } from '../core/text.ts';

/** The SDK's clients have the same limit for what they read. */
const MAX_MESSAGE_BYTES = 10 * 2 ** 20;
const LINE_FEED = 0x0a;
/** How much is kept of each end of a message that is too long. */
const END_BYTES = 1_000;

const SCALAR = String.raw`\s*(?:-?\d+|"(?:[^"\\]|\\.)*")\s*`;
const MEMBER = String.raw`\s*"\w+"\s*:${SCALAR}`;
/** Only `params` can be long, so a message's own id comes among the short members before it or after it. */
const ID_AT_START = new RegExp(String.raw`^\s*\{(?:${MEMBER},)*\s*"id"\s*:(${SCALAR}),`);
const ID_AT_END = new RegExp(String.raw`,\s*"id"\s*:(${SCALAR})(?:,${MEMBER})*\}\s*$`);

/**
 * JSON-RPC, one message a line. The SDK's own transport closes at a message that is too long, and drops a malformed
 * one in silence. This one answers both with an error, and goes on.
 */
export class StdioTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  /** The line so far. Past the limit, only its two ends. */
  #parts: Buffer[] = [];
  #bytes = 0;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {}

  async start(): Promise<void> {
    this.input.on('data', this.#read);
  }

  async close(): Promise<void> {
    this.input.off('data', this.#read).pause();
    this.onclose?.();
  }

  send(message: object): Promise<void> {
    return new Promise((resolve) => this.output.write(`${JSON.stringify(message)}\n`, () => resolve()));
  }

  readonly #read = (chunk: Buffer): void => {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      this.#append(chunk.subarray(start, end));
      this.#endLine();
      start = end + 1;
    }
    this.#append(chunk.subarray(start));
  };

  #append(part: Buffer): void {
    this.#parts.push(part);
    this.#bytes += part.length;
    if (this.#bytes <= MAX_MESSAGE_BYTES) return;
    const kept = Buffer.concat(this.#parts);
    this.#parts = [kept.subarray(0, END_BYTES), kept.subarray(-END_BYTES)];
  }

  #endLine(): void {
    const [line, bytes] = [Buffer.concat(this.#parts).toString(), this.#bytes];
    this.#parts = [];
    this.#bytes = 0;
    if (bytes > MAX_MESSAGE_BYTES) {
      const [, id = ''] = ID_AT_START.exec(line) ?? ID_AT_END.exec(line) ?? [];
      const problem = `The message has ${bytes} bytes, and the limit is ${MAX_MESSAGE_BYTES}.`;
      this.#refuse(tryParseJson(id), ErrorCode.InvalidRequest, problem);
    } else if (line.trim()) {
      this.#deliver(tryParseJson(line));
    }
  }

  #deliver(content: unknown): void {
    const { data: message } = JSONRPCMessageSchema.safeParse(content);
    const { id, result, error } = (content ?? {}) as Record<string, unknown>;
    // An error in answer to an answer could go back and forth for ever.
    const isAnswer = result !== undefined || error !== undefined;
    const refuse = (code: ErrorCode, problem: string) => isAnswer || this.#refuse(id, code, problem);
    try {
      if (message) this.onmessage?.(message);
      else if (content === undefined) refuse(ErrorCode.ParseError, 'The line is not JSON.');
      else refuse(ErrorCode.InvalidRequest, 'The line is not one JSON-RPC 2.0 message.');
    } catch {
      refuse(ErrorCode.InvalidRequest, 'The message could not be read.');
    }
  }

  #refuse(id: unknown, code: ErrorCode, problem: string): void {
    const message = `${problem} Nothing was done.`;
    console.error(`A message from the client was refused. ${message}`);
    const isId = typeof id === 'string' || typeof id === 'number';
    void this.send({ jsonrpc: '2.0', id: isId ? id : undefined, error: { code, message } });
  }
}
