import { createInterface } from 'node:readline';
import type { execa as Execa } from 'execa';
import { abbreviate, asciiJson, foldSpace, tryParseJson } from '../../core/text.ts';
import type { Line, Reply, Request } from './jxa/protocol.ts';

export type BridgeMode = 'worker' | 'one-shot';

const MAX_STDERR_CHARS = 300;

/** One osascript process, which takes one request at a time. */
export class Worker {
  /** False if the process ended before it said `ready`. */
  readonly ready: Promise<boolean>;
  /** Settles once the process has gone and all its output has been read. */
  readonly ended: Promise<void>;
  requestCount = 0;
  isAlive = true;
  /** Whether the current request may have got as far as its changing event. */
  mayHaveSent = false;
  /** The error code, if the program could not be run at all. */
  spawnError?: string;
  stderr = '';

  readonly #subprocess;
  #onReply?: (reply: Reply | undefined) => void;

  constructor(
    execa: typeof Execa,
    program: string,
    source: string,
    readonly mode: BridgeMode,
  ) {
    const script = `${source};bundle.${mode === 'worker' ? 'serve' : 'serveOnce'}()`;
    this.#subprocess = execa(program, ['-l', 'JavaScript', '-e', script], { buffer: false, reject: false });
    this.#subprocess.stderr.on('data', (chunk) => {
      this.stderr = abbreviate(foldSpace(`${this.stderr} ${chunk}`), MAX_STDERR_CHARS);
    });
    // Only the code is kept: execa's message holds the whole script.
    this.ended = this.#subprocess.then(({ code }) => {
      this.isAlive = false;
      if (this.#subprocess.pid === undefined) this.spawnError = code;
    });
    this.ready = new Promise((resolve) => {
      const lines = createInterface({ input: this.#subprocess.stdout });
      lines.on('error', () => this.kill());
      lines.on('line', (text) => {
        // osascript can print things of its own.
        const line = tryParseJson(text) as Line | undefined;
        if (line === 'ready') resolve(true);
        else if (line === 'sending') this.mayHaveSent = true;
        else if (typeof line?.wasSent === 'boolean') this.#onReply?.(line);
      });
      this.ended.then(() => {
        resolve(false);
        this.#onReply?.(undefined);
      });
    });
  }

  /** Gives nothing if the process ends first. */
  ask(request: Request): Promise<Reply | undefined> {
    this.requestCount++;
    // A one-shot process says nothing until it is done.
    this.mayHaveSent = this.mode === 'one-shot';
    return new Promise((resolve) => {
      if (!this.isAlive) return resolve(undefined);
      this.#onReply = resolve;
      this.#subprocess.stdin.write(`${asciiJson(request)}\n`);
      if (this.mode === 'one-shot') this.#subprocess.stdin.end();
    });
  }

  /** A process that waits on an Apple Event ignores gentler signals. */
  kill(): Promise<void> {
    this.isAlive = false;
    this.#subprocess.kill('SIGKILL');
    return this.ended;
  }
}
