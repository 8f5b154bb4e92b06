import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { WebSocketServer } from 'ws';
import { readBugFile, writeBugFile } from '../../src/bugs/file.ts';
import { assertHoldsNone, bugCli, PLANTED, secretsEnv } from '../bugs/shop.ts';
import { tempFolder } from '../support/server.ts';
import { startSite } from '../support/site.ts';

const TOKEN = 'Zq8xk2Lm9Pw4Rt7v';
const OPAQUE = 'opaquevalue';
const open = (url: string) => ({ tool: 'open_url', args: { url } });
const click = (selector: string) => ({ tool: 'click', args: { selector } });
const shows = (text: string) => ({ tool: 'expect', args: { text, timeout_ms: 15_000 } });
const FAILS = { tool: 'click', args: { selector: '#gone', timeout_ms: 0 } };
const SAY = `const say = (...words) => document.body.append(words.join(' '), document.createElement('br'));
  const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) });`;

/** Captures the flow `main` of these files, which must get to its last step. */
async function capture(files: Record<string, object | string>, flags: string[] = []) {
  const folder = join(tempFolder(), 'flows');
  mkdirSync(folder);
  for (const [file, content] of Object.entries(files)) {
    const named = { version: 1, name: file.split('.')[0], ...content };
    writeFileSync(join(folder, file), typeof content === 'string' ? content : JSON.stringify(named));
  }
  const env = { ...secretsEnv(), ARC_MCP_FLOWS_DIR: folder };
  const result = await bugCli(['capture', 'main', '-o', join(tempFolder(), 'a.bug'), ...flags], env);
  assert.equal(result.failure?.step, 'click #gone', JSON.stringify(result));
  rmSync(folder, { recursive: true });
  return result;
}

async function assertReproduces(path: string, flags: string[] = [], env = {}) {
  const result = await bugCli(['replay', path, ...flags], env);
  assert.equal(result.verdict, 'reproduced', JSON.stringify(result));
  return result;
}

test("a setup's cookies, storage and IndexedDB are inherited, masked, restored offline and made anew live", async (t) => {
  const site = await startSite();
  t.after(() => site.stop());
  const signIn = site.page(`<body><input id="word" type="password"><button>Go</button><script>${SAY}
    document.querySelector('button').onclick = async () => {
      const { a, b, order } = await (await fetch('/session', { method: 'POST', body: word.value })).json();
      localStorage.a = a;
      const opening = indexedDB.open('notes', 3);
      opening.onupgradeneeded = () => {
        const notes = opening.result.createObjectStore('notes', { keyPath: 'id', autoIncrement: true });
        notes.createIndex('byTag', 'tags', { multiEntry: true });
        const file = new File(['for ' + b], 'a.txt', { type: 'text/plain' });
        notes.put({ tags: ['red'], at: new Date(5), map: new Map([[1, new Set([2n])]]), file, bytes: new Uint16Array(2), b });
        opening.result.createObjectStore('counts').put(1, ['visits', new Date(7)]);
      };
      await done(opening);
      document.title = order;
      say('Signed in');
    }</script>`);
  site.route('/session', (_, response) => {
    if (site.requestsTo('/session').at(-1).body !== PLANTED.password) return response.writeHead(401).end();
    const order = `order ${site.requestsTo('/session').length}`;
    response.writeHead(200, { 'set-cookie': 'u=k7z' }).end(JSON.stringify({ a: OPAQUE, b: TOKEN, order }));
  });
  site.route('/me', ({ headers }, response) => {
    const isKnown = headers.cookie === 'u=k7z' && headers['x-a'] === `${OPAQUE} ${TOKEN}`;
    response.end(isKnown ? `Welcome, order ${site.requestsTo('/session').length}` : 'Who?');
  });
  const home = site.page(`<body><script>${SAY}
    const opening = indexedDB.open('notes', 3);
    opening.onsuccess = async () => {
      const transaction = opening.result.transaction(['notes', 'counts'], 'readwrite');
      const [notes, counts] = ['notes', 'counts'].map((name) => transaction.objectStore(name));
      const key = ['visits', new Date(7)];
      const before = done(counts.get(key));
      counts.put(2, key);
      const { at, map, file, bytes, b } = await done(notes.index('byTag').get('red'));
      const next = await done(notes.add({}));
      say('Read', await before, next, at.getTime(), map.get(1).has(2n), file.name, await file.text() === 'for ' + b, bytes.byteLength);
      say(await (await fetch('/me', { headers: { 'x-a': localStorage.a + ' ' + b } })).text());
    }</script>`);
  const fill = { tool: 'fill', args: { selector: '#word', value: PLANTED.password } };
  const saveOrder = { tool: 'get_page_info', saveAs: { order: 'title' } };
  const { path, missing } = await capture({
    'login.flow.json': { steps: [open(signIn), fill, click('button'), shows('Signed in'), saveOrder] },
    'main.flow.json': {
      setup: 'login',
      steps: [open(home), shows('Read 1 2 5 true a.txt true 4'), shows('Welcome, {{order}}'), FAILS],
    },
  });
  assertHoldsNone(path, [PLANTED.password, TOKEN, `for ${TOKEN}`, OPAQUE, 'u=k7z', '"k7z"']);
  assert.match(missing.join(), /^Binary values in the setup's IndexedDB/);

  const asked = site.requests.length;
  await assertReproduces(path);
  assert.equal(site.requests.length, asked);
  await assertReproduces(path, ['--base-url', site.origin, '--secret', 'SHOP_PASSWORD'], secretsEnv());
  assert.equal(site.requestsTo('/session').length, 2);

  const bug = await readBugFile(path);
  bug.setups[0].steps[3].args.timeout_ms = 0;
  await writeBugFile(path, bug);
  const { exitCode, error } = await bugCli(['replay', path, '--live']);
  assert.equal(exitCode, 2);
  assert.match(error, /^The setup login failed at step 3, .* not lent to the replay, .*: SHOP_PASSWORD/s);
});

test('the clock, the emulation, uploads and sockets come back, in pages and workers', async (t) => {
  const site = await startSite();
  const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  t.after(() => site.stop());
  t.after(() => sockets.close());
  await once(sockets, 'listening');
  sockets.on('connection', (socket) => {
    socket.send(JSON.stringify({ text: 'Hello', token: TOKEN }));
    socket.on('message', (data, isBinary) =>
      socket.send(isBinary ? data.reverse() : JSON.stringify({ re: JSON.parse(data).id })),
    );
  });
  site.route('/ring', (_, response) => {
    for (const socket of sockets.clients) socket.send('{"text":"Rung"}');
    response.end();
  });
  const address = `ws://127.0.0.1:${sockets.address().port}/?client=`;
  const clock = `[new Date().getFullYear() === 2001, new Date(0).getHours(), (1.5).toLocaleString()].join(' ')`;
  site.file(
    `new WebSocket('${address}worker').onmessage = ({ data }) => postMessage('Worker ' + JSON.parse(data).text + ' ' + ${clock})`,
    'text/javascript',
    { path: '/worker.js' },
  );
  const url =
    site.page(`<body><input type="file"><button id="ask">Ask</button><button id="ring">Ring</button><script>${SAY}
    const started = Date.now();
    say('Page', ${clock}, navigator.language, innerWidth, matchMedia('(prefers-color-scheme: dark)').matches);
    document.cookie = 'a=1; expires=' + new Date(Date.now() + 60000).toUTCString();
    setTimeout(() => Date.now() > started && say('Runs on', document.cookie), 20);
    new Worker('/worker.js').onmessage = ({ data }) => say(data);
    const socket = new WebSocket('${address}' + Math.random(), 'chat');
    const id = crypto.randomUUID();
    let last = 'nothing';
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('message', ({ data }) => {
      if (typeof data !== 'string') return say('Bytes', new Uint8Array(data));
      const { text, re } = JSON.parse(data);
      say(text ?? 'Answer ' + (re === id), socket.protocol, 'after', last);
    });
    ask.onclick = () => { last = 'ask'; socket.send(JSON.stringify({ id })); socket.send(new Uint8Array([0, 255])) };
    ring.onclick = () => { last = 'ring'; fetch('/ring', { method: 'POST' }) };
    document.querySelector('input').onchange = async ({ target: { files: [file] } }) => say(file.name, JSON.parse(await file.text()).rows);
    </script>`);
  const emulate = { locale: 'de-DE', timezone: 'Asia/Tokyo', width: 500, height: 600, color_scheme: 'dark' };
  const steps = [
    open(url),
    shows('Page false 9 1,5 de-DE 500 true'),
    shows('Worker Hello false 9 1,5'),
    shows('Runs on a=1'),
    shows('Hello chat after nothing'),
    { tool: 'upload_file', args: { selector: 'input', paths: ['data.json'] } },
    shows('data.json 3'),
    click('#ask'),
    shows('Answer true chat after ask'),
    shows('Bytes 255,0'),
    click('#ring'),
    shows('Rung chat after ring'),
    FAILS,
  ];
  const files = {
    'main.flow.json': { steps },
    'tokyo.environment.json': { emulate },
    'data.json': JSON.stringify({ rows: 3, apiKey: PLANTED.csrf }),
  };
  const { path, missing } = await capture(files, ['--env', 'tokyo']);
  const bug = await readBugFile(path);
  assert.equal(missing, undefined);
  assertHoldsNone(path, [TOKEN]);
  assert.match(bug.uploads[0].content.toString(), /^\{"rows":3,"apiKey":"Masked_Value_\d+"\}$/);
  assert.ok(Math.abs(Date.parse(bug.about.startedAt) - bug.exchanges[0].time) < 1);

  // As if it had been captured long ago, and the server had been quicker than any step.
  bug.about.startedAt = '2001-06-01T00:00:00.000Z';
  for (const step of bug.flow.steps.slice(1, 3)) step.args.text = step.args.text.replace('false', 'true');
  const [first] = bug.exchanges;
  const hastened = (time: number) => first.time + (time - first.time) / 10;
  for (const each of bug.exchanges.flatMap((exchange) => [exchange, ...(exchange.socket?.messages ?? [])])) {
    each.time = hastened(each.time);
  }
  await writeBugFile(path, bug);
  assert.deepEqual((await assertReproduces(path)).unrecorded, []);
});

test('what cannot be kept is named in missing', async (t) => {
  const site = await startSite();
  t.after(() => site.stop());
  const url = site.page(`<body><input type="file"><script>${SAY}
    const opening = indexedDB.open('loops');
    const loop = {};
    loop.self = loop;
    opening.onupgradeneeded = () => opening.result.createObjectStore('all').put(loop, 1);
    done(opening).then(() => say('Stored'))</script>`);
  const upload = { tool: 'upload_file', args: { selector: 'input', paths: ['large.txt'] } };
  const { missing } = await capture({
    'main.flow.json': { steps: [open(url), shows('Stored'), open(url), upload, FAILS] },
    'large.txt': 'a'.repeat(8_000_001),
  });
  assert.match(missing[0], /^Some of the storage or IndexedDB of http:/);
  assert.equal(missing[1], 'The upload large.txt: it is over the limit of 8 MB.');
});
