import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore, ToolError } from '../../core/errors.ts';
import { networkFailureOf } from '../../core/fetching.ts';
import { originOf } from '../../core/origins.ts';
import type { Settings } from '../../core/settings.ts';
import { type Browser, SWITCH_PAGE, userDataFolderOf } from '../browsers.ts';

const PROBE_MS = 3_000;
const SWITCH_ORIGIN = 'http://127.0.0.1:9222';
/** A browser that asks for consent accepts this path without the id that usually follows it. */
const BROWSER_PATH = '/devtools/browser';
const PORT_FILE = /^(\d{1,5})\r?\n(\/devtools\/browser[\w/-]*)\s*$/;

/** Where a running browser takes DevTools connections. */
export interface Endpoint {
  webSocketUrl: string;
  /** The browser asks the person about each connection. */
  needsConsent: boolean;
  /** The error to give if the connection fails. */
  explain(cause: unknown): ToolError;
}

/** Raises no prompt. Gives nothing where the browser asks for consent, since it then answers no HTTP request. */
async function advertisedUrl(address: string): Promise<string | undefined> {
  const url = new URL('/json/version', address.replace(/^ws/, 'http'));
  const response = await fetch(url, { signal: AbortSignal.timeout(PROBE_MS) });
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const { webSocketDebuggerUrl } = (await response.json()) as { webSocketDebuggerUrl?: string };
  if (!webSocketDebuggerUrl) throw new Error('it is not a browser');
  return webSocketDebuggerUrl;
}

function requireAnswer(address: string, explain: Endpoint['explain']): Promise<string | undefined> {
  return advertisedUrl(address).catch((cause: unknown) => Promise.reject(explain(cause)));
}

function webSocketUrlAt(address: string, path: string): string {
  return new URL(path, address.replace(/^http/, 'ws')).href;
}

async function endpointAt(address: string): Promise<Endpoint> {
  const explain = (cause: unknown) =>
    new ToolError(
      'browser_unavailable',
      `No DevTools answers at ${originOf(address)} (${networkFailureOf(cause).reason}). Turn on the switch at ${SWITCH_PAGE}, ` +
        'start the browser with --remote-debugging-port, or correct ARC_MCP_CDP_URL.',
    );
  if (address.startsWith('ws')) {
    // A hosted browser has a path of its own, and may serve no HTTP either.
    const isBrowserPath = new URL(address).pathname.startsWith(BROWSER_PATH);
    const needsConsent = isBrowserPath && (await advertisedUrl(address).catch(() => address)) === undefined;
    return { webSocketUrl: address, needsConsent, explain };
  }
  const advertised = await requireAnswer(address, explain);
  return { webSocketUrl: advertised ?? webSocketUrlAt(address, BROWSER_PATH), needsConsent: !advertised, explain };
}

function switchIsOff({ appName }: Browser, evidence: string): ToolError {
  return new ToolError(
    'browser_unavailable',
    `${appName} is not running, or its remote debugging is off: ${evidence}. Ask the person to open ${SWITCH_PAGE} ` +
      `in ${appName} (Chromium 144 or newer) and turn on the switch there, then try again. It needs no restart. ` +
      'If the switch is on, set ARC_MCP_USER_DATA_DIR to the folder that holds DevToolsActivePort.',
  );
}

/** Nothing says whose port this is, so it is used only if the person will be asked. */
async function usualEndpoint(browser: Browser, folder = 'its data folder'): Promise<Endpoint> {
  const explain = (cause: unknown) =>
    switchIsOff(
      browser,
      `${folder} cannot be read, and port 9222 is not its switch (${networkFailureOf(cause).reason})`,
    );
  const advertised = await requireAnswer(SWITCH_ORIGIN, explain);
  if (advertised) throw explain('it is an open debugging port, which only ARC_MCP_CDP_URL attaches to');
  return { webSocketUrl: webSocketUrlAt(SWITCH_ORIGIN, BROWSER_PATH), needsConsent: true, explain };
}

async function endpointOfSwitch(browser: Browser, folder: string | undefined): Promise<Endpoint> {
  if (folder === undefined) return usualEndpoint(browser);
  const file = join(folder, 'DevToolsActivePort');
  const text = await readFile(file, 'utf8').catch(ignore);
  if (text === undefined) {
    const isAbsent = (await readdir(folder).catch(ignore))?.includes('DevToolsActivePort') === false;
    if (isAbsent) throw switchIsOff(browser, `there is no ${file}`);
    return usualEndpoint(browser, folder);
  }
  const [, port, path] = PORT_FILE.exec(text) ?? [];
  if (!port || !path) throw switchIsOff(browser, `${file} names no port`);

  const origin = `http://127.0.0.1:${port}`;
  const explain = (cause: unknown) =>
    switchIsOff(browser, `port ${port} does not answer for it (${networkFailureOf(cause).reason})`);
  const advertised = await requireAnswer(origin, explain);
  // The file outlives the browser. Its path holds an id, by which another browser that has the port now refuses us.
  return { webSocketUrl: webSocketUrlAt(origin, path), needsConsent: !advertised, explain };
}

/** Looks at `ARC_MCP_CDP_URL` if that is set, and otherwise for the port that the browser's own switch opens. */
export function findEndpoint(settings: Settings, browser: Browser | undefined): Promise<Endpoint> {
  if (settings.cdpUrl) return endpointAt(settings.cdpUrl);
  if (!browser) throw new Error('There is neither an address nor a browser to attach to.');
  return endpointOfSwitch(browser, settings.userDataDir ?? userDataFolderOf(browser));
}
