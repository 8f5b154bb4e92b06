import { messageOf, ToolError } from '../../core/errors.ts';
import { originOf } from '../../core/origins.ts';
import { DevToolsBrowser } from '../devtools/browser.ts';
import { connect } from '../devtools/puppeteer.ts';

const CONNECT_MS = 3_000;

async function webSocketUrlOf(url: string): Promise<string> {
  if (url.startsWith('ws')) return url;
  const response = await fetch(new URL('/json/version', url), { signal: AbortSignal.timeout(CONNECT_MS) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return ((await response.json()) as { webSocketDebuggerUrl: string }).webSocketDebuggerUrl;
}

/** Connects to a browser that someone else started with a debugging port. */
export async function attachToBrowser(url: string, stateDir: string): Promise<DevToolsBrowser> {
  try {
    return new DevToolsBrowser(await connect(await webSocketUrlOf(url)), { stateDir });
  } catch (error) {
    const reason = messageOf((error as Error).cause ?? (error as ErrorEvent).error ?? error);
    throw new ToolError(
      'browser_unavailable',
      `No DevTools answers at ${originOf(url)} (${reason}). Start the browser with --remote-debugging-port, or correct ARC_MCP_CDP_URL.`,
    );
  }
}
