import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, afterEach, before } from 'node:test';
import { execa } from 'execa';
import { startArc } from '../../support/arc/index.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { eventually } from '../../support/wait.ts';

const PRELUDE = `
  var app = Application('Arc'), win = app.windows[0];
  function tab(id) { return win.tabs.byId(id); }
  function errorOf(action) { try { action(); } catch (error) { return error.errorNumber || error.message; } }
`;

/** One stand-in for the file, which is reset after each test. */
export let arc;

export function useArc({ allowsHeadlessShell = false, ...options } = {}) {
  if (!allowsHeadlessShell) useFullChromium();
  before(async () => {
    arc = await startArc(options);
  });
  afterEach(() => arc.reset());
  after(() => arc.stop());
}

export const osascript = (source, options = {}, ...argv) =>
  execa(arc.env.ARC_MCP_OSASCRIPT, ['-l', 'JavaScript', '-e', source, ...argv], { reject: false, ...options });

/** The value of the last statement of a JXA body that can use `app`, `win`, `tab(id)` and `errorOf(action)`. */
export async function jxa(body) {
  const { stdout, stderr } = await osascript(`${PRELUDE} JSON.stringify({ value: eval(${JSON.stringify(body)}) })`);
  assert.equal(stderr, '');
  return JSON.parse(stdout).value;
}

export const executeCall = (id, javascript) => `tab('${id}').execute(${JSON.stringify({ javascript })})`;

/** The decoded result of a page script. */
export const execute = async (id, javascript) => JSON.parse(await jxa(executeCall(id, javascript)));

export async function assertHangs(call) {
  await arc.set({ eventTimeoutMs: 400 });
  assert.equal(await jxa(`errorOf(() => ${call})`), -1712);
  await arc.set({ eventTimeoutMs: 120_000 });
}

export { eventually };

/** Resolves to the next Apple Event of that name, as it reaches Arc. */
export const nextEvent = (name) =>
  new Promise((resolve) => arc.onEvent((event) => event.name === name && resolve(event)));

export const loaded = (id, url) =>
  eventually(async () => {
    const committed = await arc.evaluate(id, 'location.href').catch(() => undefined);
    return committed === url && !(await jxa(`tab('${id}').loading()`));
  });

/** A loopback site: `page(html)` gives a URL, and `held` is answered only by `release()`. */
export async function startSite() {
  const pages = [];
  const waiting = [];
  const server = createServer((request, response) => {
    if (request.url === '/held') return void waiting.push(response);
    const page = pages[Number(request.url.slice(1))];
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html; charset=utf-8', ...page?.headers });
    response.end(page?.html ?? 'Not found');
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  after(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    held: `${origin}/held`,
    page: (html = '', headers = {}) => `${origin}/${pages.push({ html, headers }) - 1}`,
    release() {
      for (const response of waiting.splice(0)) response.writeHead(200, { 'content-type': 'text/html' }).end('Late');
    },
  };
}
