// The only file that imports puppeteer-core. Its public API attaches to every tab of a browser, so the server uses
// internal modules instead. Those may change in any release, which is why package.json pins the version.
import type { Readable, Writable } from 'node:stream';
import type { Connection } from 'puppeteer-core/internal/cdp/Connection.js';

export type { Protocol } from 'puppeteer-core';
export { type CDPSession as Session, CDPSessionEvent } from 'puppeteer-core/internal/api/CDPSession.js';
export { _keyDefinitions as US_KEYBOARD, type KeyDefinition } from 'puppeteer-core/internal/common/USKeyboardLayout.js';
export type { Connection };

const COMMAND_TIMEOUT_MS = 60_000;

/** The modules are loaded here, on first use, so that a server which needs no DevTools starts sooner. */
export async function connect(endpoint: string | { toBrowser: Writable; fromBrowser: Readable }): Promise<Connection> {
  const { Connection } = await import('puppeteer-core/internal/cdp/Connection.js');
  if (typeof endpoint === 'string') {
    const { NodeWebSocketTransport } = await import('puppeteer-core/internal/node/NodeWebSocketTransport.js');
    return new Connection('', await NodeWebSocketTransport.create(endpoint), 0, COMMAND_TIMEOUT_MS);
  }
  const { PipeTransport } = await import('puppeteer-core/internal/node/PipeTransport.js');
  return new Connection('', new PipeTransport(endpoint.toBrowser, endpoint.fromBrowser), 0, COMMAND_TIMEOUT_MS);
}

export async function loadPresets() {
  const { KnownDevices } = await import('puppeteer-core/internal/common/Device.js');
  const { PredefinedNetworkConditions } = await import('puppeteer-core/internal/cdp/PredefinedNetworkConditions.js');
  const devices = Object.entries(KnownDevices).map(([name, device]) => ({ ...device, name }));
  return { devices, networks: Object.entries(PredefinedNetworkConditions) };
}

/** The `Disconnected` event comes too late to tell: a closing connection first fails its commands and sessions. */
export function isOpen(connection: Connection): boolean {
  return !connection._closed;
}
