import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { runCliAsJson, tempFolder } from '../support/server.ts';
import { startSite } from '../support/site.ts';

const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

export const PLANTED = {
  password: 'c0rrect horse&battery/é',
  cookie: 'sess-7f3a9c1d5e2b8a4f',
  csrf: 'csrf9d8e7f6a5b4c',
  jwt: `${part({ alg: 'HS256' })}.${part({ name: 'Ada', exp: 4e9 })}.c2lnbmF0dXJlLXBsYW50ZWQ`,
  urlToken: 'u5e6r7t8o9k0e1n',
  github: `ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'}`,
};

const SIGN_IN = `<title>Sign in</title><form method="post" action="/session">
<input type="hidden" name="csrf" value="${PLANTED.csrf}">
<label>Email <input name="email"></label><label>Password <input name="pw" type="password"></label>
<button>Sign in</button></form>`;

const CART = `<title>Cart</title><link rel="stylesheet" href="/shop.css"><h1>Loading</h1>
<p>1 × Teapot, €24</p><button disabled>Check out</button><p role="status"></p><script src="/cart.js"></script>`;

const SCRIPT = `const [heading, button, status] = document.querySelectorAll('h1, button, [role=status]');
fetch('/api/me?_=' + Date.now()).then((response) => response.json()).then(({ accessToken, deploy }) => {
  localStorage.setItem('accessToken', accessToken);
  console.log('deploying with', deploy);
  const claims = JSON.parse(atob(accessToken.split('.')[1].replace(/-/g, '+').replace(/_/g, '/')));
  heading.textContent = 'Cart of ' + claims.name;
  button.disabled = false;
});
button.onclick = async () => {
  const headers = { authorization: 'Bearer ' + localStorage.accessToken };
  const response = await fetch('/api/checkout?access_token=${PLANTED.urlToken}', { method: 'POST', headers });
  if (!response.ok) console.error('Checkout failed with', response.status);
  status.textContent = response.ok ? 'Order placed' : 'Something went wrong';
};`;

/** A shop that checks its password, its cookie and its token, and whose checkout answers 500 until it is mended. */
export async function startShop(test, { isMended = false } = {}) {
  const site = await startSite();
  test.after(() => site.stop());
  const json = (response, status: number, body: object) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  const isSignedIn = (request) => request.headers.cookie?.includes(PLANTED.cookie);

  site.page(SIGN_IN, { path: '/' });
  site.page(CART, { path: '/cart' });
  site.file(SCRIPT, 'text/javascript', { path: '/cart.js' });
  site.file('body { font-family: sans-serif; margin: 3rem }', 'text/css', { path: '/shop.css' });
  site.route('/session', (_, response) => {
    if (new URLSearchParams(site.requestsTo('/session').at(-1).body).get('pw') !== PLANTED.password) {
      return response.writeHead(401, { 'content-type': 'text/html' }).end('<h1>Wrong password</h1>');
    }
    response.writeHead(303, { location: '/cart', 'set-cookie': `shop=${PLANTED.cookie}; HttpOnly` }).end();
  });
  site.route('/api/me', (request, response) =>
    isSignedIn(request)
      ? json(response, 200, { accessToken: PLANTED.jwt, deploy: PLANTED.github })
      : json(response, 401, {}),
  );
  site.route('/api/checkout', (request, response) => {
    if (!isSignedIn(request) || request.headers.authorization !== `Bearer ${PLANTED.jwt}`) {
      return json(response, 401, {});
    }
    return isMended ? json(response, 200, {}) : json(response, 500, { error: 'The ledger is locked' });
  });
  return site;
}

export const checkoutSteps = (origin: string, password = '{{secret:SHOP_PASSWORD}}') => [
  { tool: 'open_url', args: { url: `${origin}/` } },
  { tool: 'fill', args: { selector: 'label=Email', value: 'ada@example.com' } },
  { tool: 'fill', args: { selector: '[name=pw]', value: password, submit: true } },
  { tool: 'expect', args: { selector: 'h1', text: 'Cart of Ada', timeout_ms: 3_000 } },
  { tool: 'click', args: { selector: 'text=Check out' } },
  { tool: 'expect', args: { selector: '[role=status]', text: 'Order placed', timeout_ms: 500 } },
];

export function saved(name: string, content: string | Uint8Array) {
  const path = join(tempFolder(), name);
  writeFileSync(path, content);
  return path;
}

export const flowFile = (steps: object[], name = 'checkout') =>
  saved(`${name}.flow.json`, JSON.stringify({ version: 1, name, steps }));

export const secretsEnv = (more = '') => ({
  ARC_MCP_SECRETS: saved('secrets.env', `SHOP_PASSWORD="${PLANTED.password}"\n${more}`),
});

/** Runs `bug … --json`, each time with an empty state folder unless `env` names one. */
export const bugCli = (args: string[], env = {}) => runCliAsJson(['bug', ...args], env);

export async function captureSteps(steps: object[], env = {}, flags: string[] = []) {
  const result = await bugCli(['capture', flowFile(steps), '-o', join(tempFolder(), 'a.bug'), ...flags], env);
  assert.equal(result.exitCode, 0, JSON.stringify(result));
  return result;
}

export function entriesOf(path: string): Record<string, Buffer> {
  const entries = Object.entries(unzipSync(readFileSync(path)));
  return Object.fromEntries(entries.map(([name, content]) => [name, Buffer.from(content)]));
}

export function assertHoldsNone(path: string, values: string[]) {
  const spellings = values.flatMap((value) => [
    value,
    encodeURIComponent(value),
    new URLSearchParams({ value }).toString().slice('value='.length),
    Buffer.from(value).toString('base64'),
  ]);
  for (const [name, content] of Object.entries(entriesOf(path))) {
    for (const spelling of spellings) assert.ok(!content.includes(spelling), `${name} holds ${spelling}`);
  }
}

/** Takes a stopped site's port, and counts even a connection on which nothing is sent. */
export async function watchPort(test, origin: string) {
  const watch = { connections: 0 };
  const listener = createServer((socket) => {
    watch.connections++;
    socket.destroy();
  });
  await once(listener.listen(Number(new URL(origin).port), '127.0.0.1'), 'listening');
  test.after(() => listener.close());
  return watch;
}
