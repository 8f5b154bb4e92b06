import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Connection } from 'puppeteer-core/internal/cdp/Connection.js';
import { NodeWebSocketTransport } from 'puppeteer-core/internal/node/NodeWebSocketTransport.js';
import { eventually } from '../support/wait.ts';

const FLAGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  '--no-proxy-server',
  '--remote-debugging-port=0',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

const NEXT_IDLE_MOMENT = `new Promise((resolve) => requestAnimationFrame(() => requestIdleCallback(resolve, { timeout: 2000 })))`;

const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** The executable that a contender is given: a script that starts Chromium with a debugging port, on loopback only. */
export async function writeLauncher(folder: string, chromium: string) {
  const launcher = join(folder, 'chromium');
  const script = [
    '#!/bin/sh',
    `printf '%s\\n' "$@" >> ${quote(join(folder, 'flags'))}`,
    `exec ${quote(chromium)} "$@" ${FLAGS.map(quote).join(' ')}`,
  ];
  await writeFile(launcher, `${script.join('\n')}\n`, { mode: 0o755 });
  return launcher;
}

/** Reads pages over a DevTools connection of its own, so that no check relies on a server's reply. */
export class PageInspector {
  #connection: Connection;
  #sessions = new Map();
  #page;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Connects to the browser that the folder's launcher started. */
  static async connect(folder: string) {
    const flags = await readFile(join(folder, 'flags'), 'utf8');
    const [, profile] = [...flags.matchAll(/^--user-data-dir=(.+)$/gm)].at(-1);
    const address = await eventually(() => readFile(join(profile, 'DevToolsActivePort'), 'utf8').catch(() => ''));
    const [port, path] = address.split('\n');
    const endpoint = `ws://127.0.0.1:${port}${path}`;
    return new PageInspector(new Connection(endpoint, await NodeWebSocketTransport.create(endpoint), 0, 120_000));
  }

  /** Attaches to the tab at the URL, and fails unless that page has finished loading. */
  async expectLoaded(url: string) {
    const { targetInfos } = await this.#connection.send('Target.getTargets');
    const tab = targetInfos.find((target) => target.type === 'page' && target.url === url);
    assert.ok(tab, `No tab is at ${url}`);
    if (!this.#sessions.has(tab.targetId)) this.#sessions.set(tab.targetId, await this.#connection.createSession(tab));
    this.#page = this.#sessions.get(tab.targetId);
    await this.expect('[location.href, document.readyState]', [url, 'complete']);
  }

  send(method: string, params: object) {
    return this.#page.send(method, params);
  }

  async read(expression: string) {
    const request = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.#page.send('Runtime.evaluate', request);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  async expect(expression: string, expected: unknown) {
    const actual = await this.read(expression);
    assert.deepEqual(actual, expected, `${expression} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
  }

  /** Waits until the page has been drawn, so that the next timed call does not pay for what came before it. */
  async waitUntilIdle() {
    await this.read(NEXT_IDLE_MOMENT);
  }

  /** Bytes of script heap that the page's process keeps, in all its worlds. */
  async retainedBytes() {
    await this.#page.send('HeapProfiler.collectGarbage');
    return (await this.#page.send('Runtime.getHeapUsage')).usedSize;
  }

  close() {
    this.#connection.dispose();
  }
}
