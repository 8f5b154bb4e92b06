import { serveStdio } from '../mcp/stdio.ts';
import { Session } from '../session/session.ts';
import { withRuntime } from './runtime.ts';

export async function serve(): Promise<void> {
  await withRuntime(({ host, registry }) => serveStdio(registry, new Session(host)));
}
