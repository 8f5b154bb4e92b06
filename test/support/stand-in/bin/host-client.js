import { once } from 'node:events';
import { readSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';

const NEWLINE = 10;
const GONE = { error: { message: 'Connection is invalid.', errorNumber: -609 } };

/** Connects to the stand-in, and returns a function that blocks until `{ value }` or `{ error }` comes back. */
export async function connect(socketPath, program) {
  const socket = createConnection({ path: socketPath }).pause();
  await once(socket, 'connect');
  // Node has no public blocking socket, and a helper thread would double the time to start.
  socket._handle.setBlocking(true);
  const buffer = Buffer.allocUnsafe(65_536);

  function readLine() {
    const chunks = [];
    do {
      const length = readSync(socket._handle.fd, buffer);
      if (length === 0) throw new Error('The stand-in has stopped.');
      chunks.push(Buffer.from(buffer.subarray(0, length)));
    } while (chunks.at(-1).at(-1) !== NEWLINE);
    return Buffer.concat(chunks).toString();
  }

  return (call, request) => {
    try {
      writeFileSync(socket._handle.fd, `${JSON.stringify({ call, program, pid: process.pid, ...request })}\n`);
      return JSON.parse(readLine());
    } catch {
      return GONE;
    }
  };
}
