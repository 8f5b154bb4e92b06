import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { tempFolder } from '../../support/server.ts';
import { deadOrigin } from '../../support/site.ts';
import { eventually } from '../../support/wait.ts';

const START_MS = 120_000;

export const PASSWORD = 'correct-horse-7';

/** A proxy that passes nothing on, and notes what it was asked for. */
async function startClosedProxy() {
  const requests: string[] = [];
  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    socket.once('data', (data) => {
      requests.push(String(data).split('\r\n')[0]);
      socket.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { requests, env: { http_proxy: url, https_proxy: url, HTTP_PROXY: url, HTTPS_PROXY: url } };
}

/** An empty home folder and a loopback address for an installed application, which sees none of the developer's settings. */
export async function prepareHome(installation: string) {
  const home = tempFolder();
  const origin = await deadOrigin();
  const proxy = await startClosedProxy();
  const env = { HOME: home, LANG: 'C.UTF-8', PATH: join(installation, 'bin') + delimiter + process.env.PATH };
  const run = execa({ cwd: home, extendEnv: false, env: { ...env, ...proxy.env }, all: true });

  /** Starts the application, waits until it answers, and gives the function that stops it. */
  async function serve(program: string, args: string[]) {
    const child = run(program, args, { reject: false });
    const answers = () => fetch(origin).then(Boolean, () => false);
    const hasStarted = await Promise.race([eventually(() => child.exitCode !== null || answers(), START_MS), child]);
    if (child.exitCode !== null || hasStarted !== true) assert.fail(`${program} did not start: ${(await child).all}`);
    return async function stop() {
      child.kill();
      await child;
      assert.deepEqual(proxy.requests, [], `${program} tried to reach another host`);
    };
  }

  return { home, origin, port: Number(new URL(origin).port), run, serve };
}

/** Calls a JSON API, with POST if there is a body. It gives nothing for what is not found. */
export function jsonApi(base: string, headers: Record<string, string> = {}) {
  return async (path: string, body?: object, method = body ? 'POST' : 'GET') => {
    const request = { method, headers: { ...headers, 'content-type': 'application/json' }, body: JSON.stringify(body) };
    const response = await fetch(base + path, request);
    const text = await response.text();
    if (response.status === 404 && method === 'GET') return undefined;
    assert.ok(response.ok, `${method} ${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
}
