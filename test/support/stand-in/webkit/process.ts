import { spawn, spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import which from 'which';

/** Only the system's own Python has the bindings. */
const PYTHON = '/usr/bin/python3';
const FIND_BINDINGS = 'import gi; gi.require_version("WebKit2", "4.1")';

let isInstalled: boolean | undefined;

/** Why WebKit cannot run here, if it cannot. */
export function whyNoWebKit() {
  isInstalled ??=
    which.sync('Xvfb', { nothrow: true }) !== null && spawnSync(PYTHON, ['-c', FIND_BINDINGS]).status === 0;
  if (isInstalled) return undefined;
  return 'Safari was left out: its stand-in needs the Debian packages xvfb, python3-gi and gir1.2-webkit2-4.1';
}

async function startDisplay() {
  // It picks a free display, and ends with its last client even if the test is killed.
  const options = ['-displayfd', '3', '-terminate', '-nolisten', 'tcp', '-screen', '0', '1280x900x24'];
  const server = spawn('Xvfb', options, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  const ended = once(server, 'exit');
  const number = (await text(server.stdio[3])).trim();
  if (!number) throw new Error('Xvfb did not start.');
  return { name: `:${number}`, stop: () => (server.kill() ? ended : undefined) };
}

/** WebKitGTK on a display of its own, run by `views.py`. Emits each view's events under that view's name. */
export class WebKit extends EventEmitter {
  #display;
  #process;
  #ended;
  #calls = new Map<number, (reply) => void>();
  #lastId = 0;

  static async launch(folder: string) {
    const webkit = new WebKit(folder, await startDisplay());
    await webkit.#ready();
    return webkit;
  }

  constructor(folder: string, display) {
    super();
    this.#display = display;
    this.#process = spawn(PYTHON, [fileURLToPath(new URL('views.py', import.meta.url))], {
      env: {
        PATH: process.env.PATH,
        HOME: folder,
        TMPDIR: folder,
        LANG: 'C.UTF-8',
        DISPLAY: display.name,
        // No desktop is here: no session bus, settings daemon, screen reader or GPU.
        DBUS_SESSION_BUS_ADDRESS: 'disabled:',
        GIO_USE_VFS: 'local',
        GSETTINGS_BACKEND: 'memory',
        NO_AT_BRIDGE: '1',
        WEBKIT_DISABLE_COMPOSITING_MODE: '1',
        WEBKIT_DISABLE_DMABUF_RENDERER: '1',
      },
      detached: true,
    });
    this.#ended = once(this.#process, 'close').finally(() => this.#abandonCalls());
    this.#process.stdin.on('error', () => this.#abandonCalls());
    createInterface({ input: this.#process.stdout }).on('line', (line) => this.#dispatch(JSON.parse(line)));
  }

  /** The reply has `isGone` if the view has closed. */
  send(command: string, page: string, details = {}) {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      this.#calls.set(id, resolve);
      if (!this.#process.stdin.writable) return this.#abandonCalls();
      this.#process.stdin.write(`${JSON.stringify({ id, command, page, ...details })}\n`);
    });
  }

  /** Ends the whole process group, and then the display. */
  async kill() {
    const { pid, exitCode, signalCode } = this.#process;
    if (exitCode === null && signalCode === null) process.kill(-pid, 'SIGKILL');
    await this.#ended;
    await this.#display.stop();
  }

  async #ready() {
    let log = '';
    this.#process.stderr.setEncoding('utf8').on('data', (chunk) => {
      log = (log + chunk).slice(-4000);
    });
    if (await Promise.race([once(this, 'ready'), this.#ended.then(() => false)])) return;
    await this.#display.stop();
    throw new Error(`WebKit did not start:\n${log}`);
  }

  #dispatch({ id, page, event, ...details }) {
    if (event) return this.emit(page ?? event, event, details);
    this.#calls.get(id)?.(details);
    this.#calls.delete(id);
  }

  #abandonCalls() {
    for (const resolve of this.#calls.values()) resolve({ isGone: true });
    this.#calls.clear();
  }
}
