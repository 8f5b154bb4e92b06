import assert from 'node:assert/strict';
import { CDP_WEBSOCKET_ENDPOINT_REGEX, launch } from '@puppeteer/browsers';
import { Connection } from 'puppeteer-core/internal/cdp/Connection.js';
import { NodeWebSocketTransport } from 'puppeteer-core/internal/node/NodeWebSocketTransport.js';
import { findChromium } from '../../src/drivers/chromium/find.ts';
import { headlessShell } from './headless-shell.ts';
import { tempFolder } from './server.ts';
import { eventually } from './wait.ts';

/** They keep a test's Chromium small and off the network. */
export const QUIET_FLAGS = [
  '--no-sandbox',
  '--no-first-run',
  '--no-proxy-server',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-dev-shm-usage',
  '--disable-extensions',
  '--disable-sync',
  '--disable-gpu',
  '--disable-component-extensions-with-background-pages',
  // Chromium's own toolbar is partly made of web pages, which cost a process for every window.
  '--disable-features=InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  '--password-store=basic',
  '--use-mock-keychain',
];
const FLAGS = [...QUIET_FLAGS, '--headless', '--remote-debugging-port=0', '--window-size=1280,900'];

/** The test's own view of a Chromium, and the person's hands in it. It is attached to a tab only while reading it. */
export async function observeChromium(endpoint: string) {
  const connection = new Connection(endpoint, await NodeWebSocketTransport.create(endpoint), 0, 15_000);

  async function tabs() {
    const { targetInfos } = await connection.send('Target.getTargets');
    return targetInfos.filter(({ type }) => type === 'page').map((target) => ({ ...target, id: target.targetId }));
  }

  async function send(targetId: string, method: string, params = {}) {
    const { sessionId } = await connection.send('Target.attachToTarget', { targetId, flatten: true });
    try {
      return await connection.session(sessionId).send(method, params);
    } finally {
      await connection.send('Target.detachFromTarget', { sessionId });
    }
  }

  async function evaluate(targetId: string, expression: string) {
    const request = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await send(targetId, 'Runtime.evaluate', request);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  const person = {
    openTab: async (url: string) => (await connection.send('Target.createTarget', { url })).targetId,
    openWindow: async (url: string) =>
      (await connection.send('Target.createTarget', { url, newWindow: true })).targetId,
    async minimizeWindowOf(targetId: string) {
      const windowId = await windowOf(targetId);
      await connection.send('Browser.setWindowBounds', { windowId, bounds: { windowState: 'minimized' } });
    },
    selectTab: (targetId: string) => connection.send('Target.activateTarget', { targetId }),
    /** Only a session that saw a dialog open can answer it. This starts one, and gives the function that answers. */
    async expectDialog(targetId: string) {
      const { sessionId } = await connection.send('Target.attachToTarget', { targetId, flatten: true });
      const session = connection.session(sessionId);
      await session.send('Page.enable');
      return () => session.send('Page.handleJavaScriptDialog', { accept: false });
    },
    async closeTab(targetId: string) {
      // A tab that is already closing is no longer found, which is the outcome wanted.
      await connection.send('Target.closeTarget', { targetId }).catch(() => {});
      // It leaves the list while its page is still unloading.
      const isGone = () =>
        connection.send('Target.getTargetInfo', { targetId }).then(
          () => false,
          () => true,
        );
      await eventually(isGone);
    },
  };

  async function state() {
    return { tabs: await tabs(), contexts: (await connection.send('Target.getBrowserContexts')).browserContextIds };
  }

  const windowOf = async (targetId: string) =>
    (await connection.send('Browser.getWindowForTarget', { targetId })).windowId;

  await eventually(async () => (await tabs()).length > 0);
  return { person, evaluate, send, state, windowOf, disconnect: () => connection.dispose() };
}

/** A person's Chromium with a debugging port and one blank tab. */
export async function startChromium() {
  const executablePath = headlessShell() ?? (await findChromium());
  assert.ok(executablePath, 'No Chromium was found. Run: node dist/main.js install-browser');
  const browser = launch({
    executablePath,
    env: { ...process.env, LANG: 'C.UTF-8', TMPDIR: tempFolder() },
    args: [...FLAGS, `--user-data-dir=${tempFolder()}`, 'about:blank'],
  });
  const endpoint = await browser.waitForLineOutput(CDP_WEBSOCKET_ENDPOINT_REGEX, 60_000);
  const { disconnect, ...observer } = await observeChromium(endpoint);

  async function stop() {
    disconnect();
    await browser.close();
  }

  const env = { ARC_MCP_BROWSER: 'chromium', ARC_MCP_CDP_URL: `http://${new URL(endpoint).host}` };
  return { ...observer, env, stop };
}
