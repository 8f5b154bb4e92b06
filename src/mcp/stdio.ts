import type { Session } from '../session/session.ts';
import type { Registry } from '../tools/registry.ts';
import { createServer } from './server.ts';
import { StdioTransport } from './stdio-transport.ts';

/** Serves until the client goes away. */
export async function serveStdio(registry: Registry, session: Session): Promise<void> {
  // stdout carries the protocol, so whatever a dependency logs goes to stderr.
  console.log = console.info = console.debug = console.error;
  const transport = new StdioTransport(process.stdin, process.stdout);
  const server = createServer(registry, session, transport);
  const clientLeft = new Promise<void>((resolve) => {
    process.stdin
      .once('end', resolve)
      .once('close', resolve)
      .on('error', () => resolve());
    process.stdout.on('error', () => resolve());
    server.onclose = resolve;
  });
  await server.connect(transport);
  await clientLeft;
  await server.close();
}
