import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { findChromium } from '../../../../src/drivers/chromium/find.ts';
import { headlessShell } from '../../headless-shell.ts';

// Puppeteer's launcher would turn off throttling and popup blocking, and the stand-in needs both.
const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  '--no-startup-window',
  '--no-first-run',
  '--no-sandbox',
  '--disable-gpu',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-component-extensions-with-background-pages',
  '--disable-default-apps',
  '--disable-sync',
  '--password-store=basic',
  '--use-mock-keychain',
  '--mute-audio',
  // Hidden Arc tabs can be captured over DevTools; without this, headless Chromium waits for a frame for ever.
  '--enable-features=CDPScreenshotNewSurface',
  '--screen-info={1920x1080}',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.*, EXCLUDE ::1',
  // Chromium's own toolbar is partly made of web pages, which cost a process for every window.
  '--disable-features=Translate,OptimizationHints,MediaRouter,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,' +
    'WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI',
];

/** A headless Chromium on a DevTools pipe. Emits the browser's events by method, and a session's by its id. */
export class Chromium extends EventEmitter {
  debuggingUrl?: string;
  #process;
  #ended;
  #calls = new Map();
  #lastId = 0;
  #unread = '';

  static async launch(folder: string, devtools: boolean) {
    const executable = process.env.ARC_MCP_CHROMIUM || headlessShell() || (await findChromium());
    if (!executable) throw new Error('The stand-in needs Chromium. Run `arc-control-mcp install-browser`.');
    const chromium = new Chromium(executable, folder, devtools);
    await chromium.#ready(devtools);
    return chromium;
  }

  constructor(executable: string, folder: string, devtools: boolean) {
    super();
    const port = devtools ? ['--remote-debugging-port=0'] : [];
    this.#process = spawn(executable, [...FLAGS, ...port, `--user-data-dir=${join(folder, 'profile')}`], {
      // Downloads, crash reports and scratch files all land in the folder that `stop` removes.
      env: { ...process.env, HOME: folder, TMPDIR: folder, XDG_CONFIG_HOME: folder, XDG_CACHE_HOME: folder },
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    this.#ended = once(this.#process, 'close').finally(() => this.#failCalls(() => true));
    this.#process.stdio[3].on('error', () => this.#failCalls(() => true));
    this.#process.stdio[4].on('error', () => this.#failCalls(() => true));
    this.#process.stdio[4].setEncoding('utf8').on('data', (text) => this.#read(text));
    this.on('Target.detachedFromTarget', ({ sessionId }) => this.#failCalls((call) => call.sessionId === sessionId));
  }

  send(method: string, params = {}, sessionId?: string) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#calls.set(id, { method, sessionId, resolve, reject });
      if (!this.#process.stdio[3].writable) return this.#failCalls(() => true);
      this.#process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
  }

  /** Ends the whole process group, and resolves when its last process has closed the pipes. */
  kill() {
    const { pid, exitCode, signalCode } = this.#process;
    if (exitCode === null && signalCode === null) process.kill(-pid, 'SIGKILL');
    return this.#ended;
  }

  async #ready(devtools: boolean) {
    let log = '';
    const listening = new Promise((resolve) => {
      this.#process.stderr.setEncoding('utf8').on('data', (text) => {
        log = (log + text).slice(-4000);
        const address = /DevTools listening on ws:\/\/([^/]+)\//.exec(log)?.[1];
        if (address) resolve(`http://${address}`);
      });
    });
    await this.send('Browser.getVersion').catch(() => {
      throw new Error(`Chromium did not start:\n${log}`);
    });
    if (devtools) this.debuggingUrl = await listening;
  }

  #read(text: string) {
    const messages = text.split('\0');
    messages[0] = this.#unread + messages[0];
    this.#unread = messages.pop();
    // Each message gets its own turn of the event loop, so that code awaiting a reply runs before the next event.
    for (const message of messages) setImmediate(() => this.#dispatch(JSON.parse(message)));
  }

  #dispatch({ id, result, error, method, params, sessionId }) {
    if (method) return sessionId ? this.emit(sessionId, method, params) : this.emit(method, params);
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(new Error(`${call.method}: ${error.message}`));
    else call?.resolve(result);
  }

  #failCalls(matches) {
    for (const [id, call] of this.#calls) {
      if (!matches(call)) continue;
      this.#calls.delete(id);
      call.reject(new Error(`${call.method}: the target is gone`));
    }
  }
}
