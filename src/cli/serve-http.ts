import { describeAuthentication } from '../mcp/http/authenticator.ts';
import { type DaemonOptions, startDaemon } from '../mcp/http/daemon.ts';
import { isLoopback } from '../mcp/http/hosts.ts';
import { withRuntime } from './runtime.ts';

export function serveHttp(options: DaemonOptions): Promise<void> {
  return withRuntime(async ({ host, registry }) => {
    const { url, closed } = await startDaemon(host, registry, options);
    console.error(`Serving MCP at ${url} to clients that send ${describeAuthentication(host.settings)}.`);
    if (!isLoopback(options.host)) {
      console.error(
        `Other machines may reach ${options.host}, and plain HTTP shows them the token. Put a proxy with TLS in front of it.`,
      );
    }
    await closed;
  });
}
