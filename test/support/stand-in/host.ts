import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parse } from 'acorn';
import type { App } from './app.ts';
import type { AppleEvents } from './apple-events.ts';
import { captureWindow, listWindows } from './screen.ts';

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** Node accepts newer syntax than JXA is known to, so scripts are held to ES2019. */
function findSyntaxError(source: string) {
  try {
    parse(source, { ecmaVersion: 2019 });
  } catch (error) {
    return error.message;
  }
}

/** Plays the part of macOS: installs `osascript`, `screencapture` and `ps` in a folder, and answers their calls on a socket. */
export class Host {
  binFolder: string;
  #socketPath: string;
  #jxaModule: string;
  #server = createServer((socket) => this.#serve(socket));
  #clients = new Map<Socket, { program?: string; pid?: number }>();
  #calls;

  constructor(folder: string, app: App, events: AppleEvents) {
    this.binFolder = join(folder, 'bin');
    this.#socketPath = join(folder, 'host.sock');
    this.#jxaModule = app.scripting.jxa.href;
    this.#calls = {
      async start({ source }) {
        events.counts.spawns++;
        if (app.settings.spawnDelayMs) await delay(app.settings.spawnDelayMs);
        const appNames = [app.scripting.name, app.scripting.bundleId];
        return { withholdOutput: app.settings.neverGreets, syntaxError: findSyntaxError(source), appNames };
      },
      running: () => app.mac.processes.length > 0,
      countProcesses: ({ bundleId }) => (bundleId === app.scripting.bundleId ? app.mac.processes.length : 0),
      activationPolicy: ({ appPid }) => app.mac.activationPolicy(appPid),
      defaultBrowser: () => app.scripting.bundleId,
      listProcesses: () => app.mac.listProcesses(),
      idleSeconds: ({ type }) => app.mac.idleSeconds(type),
      notify: ({ title, message }) => void app.mac.notifications.push({ title, message }),
      event: ({ event, pid }) => events.send(event, pid),
      listWindows: () => listWindows(app),
      capture: ({ number, format }) => captureWindow(app, number, format),
    };
  }

  async start() {
    await mkdir(this.binFolder);
    for (const program of ['osascript', 'screencapture', 'ps']) {
      const script = fileURLToPath(new URL(`bin/${program}.js`, import.meta.url));
      const command = [process.execPath, script, this.#socketPath, this.#jxaModule].map(quoted).join(' ');
      // Questions about one process are about a real one.
      const realPs = program === 'ps' ? 'case " $* " in *" -p "*) exec /bin/ps "$@";; esac\n' : '';
      const launcher = `#!/bin/sh\n${realPs}unset NODE_OPTIONS NODE_V8_COVERAGE NODE_EXTRA_CA_CERTS\nexec ${command} "$@"\n`;
      await writeFile(join(this.binFolder, program), launcher, { mode: 0o755 });
    }
    await once(this.#server.listen(this.#socketPath), 'listening');
  }

  workerPids() {
    return [...this.#clients.values()].filter(({ program }) => program === 'osascript').map(({ pid }) => pid);
  }

  async stop() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    await this.killPrograms();
    await closed;
  }

  /** Ends each `osascript` and `screencapture` that is still running. */
  async killPrograms() {
    const closings = [...this.#clients.keys()].map((socket) => new Promise((resolve) => socket.once('close', resolve)));
    for (const [socket, { pid }] of this.#clients) {
      try {
        if (pid) process.kill(pid, 'SIGKILL');
        else socket.destroy();
      } catch {
        // It ended a moment ago, and its socket is about to close.
      }
    }
    await Promise.all(closings);
  }

  #serve(socket: Socket) {
    this.#clients.set(socket, {});
    socket.on('close', () => this.#clients.delete(socket));
    const lines = createInterface({ input: socket });
    // A killed process resets its socket, even in the middle of a line.
    for (const emitter of [socket, lines]) emitter.on('error', () => socket.destroy());
    lines.on('line', async (line) => {
      const reply = await this.#answer(socket, line);
      if (socket.writable) socket.write(`${JSON.stringify(reply)}\n`);
    });
  }

  async #answer(socket: Socket, line: string) {
    try {
      const { call, program, ...request } = JSON.parse(line);
      if (this.#clients.has(socket)) this.#clients.set(socket, { program, pid: request.pid });
      return { value: await this.#calls[call](request) };
    } catch ({ message, errorNumber = -10000 }) {
      return { error: { message, errorNumber } };
    }
  }
}
