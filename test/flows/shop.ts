import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/server.ts';

export const PASSWORD = 'hunter2 & "co"';

type Look = { skin?: string; payLabel?: string; isBroken?: boolean };

/** A sign-in and a checkout. `skin` goes into every id and class; a broken shop's order API answers 500. */
export function serveShop(site, { skin = 'a', payLabel = 'Pay now', isBroken = false }: Look = {}) {
  const marks = (name: string) => `id="${name}-${skin}" class="${skin}-${name}"`;
  site.route('/session', (_, response) => {
    const isKnown = new URLSearchParams(site.requestsTo('/session').at(-1).body).get('password') === PASSWORD;
    response.writeHead(303, isKnown ? { location: '/shop', 'set-cookie': 'shopper=1' } : { location: '/login' }).end();
  });
  site.route('/api/order', (_, response) => response.writeHead(isBroken ? 500 : 200).end('{}'));
  const row = (item: string) => `<tr><td>${item}</td><td><button ${marks(`add-${item}`)}
    onclick="document.querySelector('output').textContent = '${item} in the cart'">Add</button></td></tr>`;
  site.page(
    `<title>Shop</title><h1>Shop</h1><table>${['Tea', 'Coffee', 'Cocoa'].map(row).join('')}</table>
    <output>Nothing in the cart</output>
    <label>Delivery <select ${marks('delivery')}><option>Standard<option>Express</select></label>
    <label><input type="checkbox" ${marks('gift')}> Gift wrap</label>
    <button ${marks('pay')} name="pay" onclick="pay()">${payLabel}</button><p role="status"></p>
    <script>async function pay() {
      const { ok } = await fetch('/api/order', { method: 'POST' });
      if (!ok) console.error('Order 48213 was refused');
      document.querySelector('p').textContent = ok ? 'Thank you' : 'Sorry <img src=x onerror=alert(1)>';
    }</script>`,
    { path: '/shop' },
  );
  return site.page(
    `<title>Sign in</title><h1>Sign in</h1><form method="post" action="/session">
    <label>Email <input name="email" ${marks('email')}></label>
    <label>Password <input name="password" type="password" ${marks('password')}></label>
    <button ${marks('submit')}>Sign in</button></form>`,
    { path: '/login' },
  );
}

/** The selector of the nth outline line that starts with the wording. */
export function refOf(outline: string, wording: string, nth = 0) {
  const lines = [...outline.matchAll(/\[(e\d+)\] (.*)/g)].filter(([, , line]) => line.startsWith(wording));
  return `ref=${lines[nth][1]}`;
}

/** Buys coffee as an agent would, by refs alone, with one failed call on the way. */
export async function buyCoffee(server, url: string) {
  const { snapshot: login, tab } = await server.ok('open_url', { url, snapshot: true });
  const fields = [
    { selector: refOf(login, 'textbox Email'), value: 'ada@example.test' },
    { selector: refOf(login, 'textbox Password'), value: PASSWORD },
  ];
  await server.ok('fill_form', { fields, tab_id: tab.id });
  await server.ok('click', { selector: refOf(login, 'button Sign in') });
  await server.ok('expect', { title_contains: 'Shop' });
  const { snapshot: shop } = await server.ok('snapshot');
  await server.fails('no_match', 'click', { selector: 'text=Lemonade', timeout_ms: 0 });
  await server.ok('click', { selector: refOf(shop, 'button Add', 1) });
  await server.ok('expect', { text: 'Coffee in the cart' });
  await server.ok('select_option', { selector: refOf(shop, 'combobox Delivery'), option: 'Express' });
  await server.ok('expect', { selector: refOf(shop, 'combobox Delivery'), value: 'Express' });
  await server.ok('click', { selector: refOf(shop, 'button Pay now'), timeout_ms: 500 });
  await server.ok('expect', { text: 'Thank you', timeout_ms: 1500 });
}

/** Settings for servers and commands that share flows, runs and the shop's password. */
export function workspace() {
  const folder = tempFolder();
  const env = {
    ARC_MCP_TOOLSETS: 'browser,testing',
    ARC_MCP_FLOWS_DIR: join(folder, 'flows'),
    ARC_MCP_STATE_DIR: join(folder, 'state'),
  };
  const secrets = join(folder, 'secrets.env');
  mkdirSync(env.ARC_MCP_FLOWS_DIR);
  writeFileSync(secrets, `PASSWORD='${PASSWORD}'\n`);
  const pathOf = (name: string) => join(env.ARC_MCP_FLOWS_DIR, `${name}.flow.json`);
  function write(name: string, steps: object[], more = {}) {
    writeFileSync(pathOf(name), JSON.stringify({ version: 1, name, ...more, steps }, null, 2));
    return pathOf(name);
  }
  return { folder, env, withSecrets: { ...env, ARC_MCP_SECRETS: secrets }, pathOf, write };
}

export const step = (tool: string, args: object = {}, more = {}) => ({ tool, args, ...more });
export const open = (url: string) => step('open_url', { url });
export const sees = (text: string, timeout_ms = 0) => step('expect', { text, timeout_ms });
