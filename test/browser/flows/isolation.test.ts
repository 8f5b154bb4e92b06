import assert from 'node:assert/strict';
import { it } from 'node:test';
import { open, sees, workspace } from '../../flows/shop.ts';
import { runCli } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';

const DIRTY = `<body><script>(async () => {
  localStorage.left = sessionStorage.left = name = document.cookie = 'left=1';
  await new Promise((resolve) => { indexedDB.open('left').onsuccess = resolve });
  await caches.open('left');
  await (await navigator.storage.getDirectory()).getFileHandle('left', { create: true });
  await navigator.serviceWorker.register('/worker.js');
  await (await fetch('/cached')).text();
  await new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { onloadend: resolve });
    request.open('GET', '/guarded', true, 'ada', 'left');
    request.send();
  });
  document.body.append('Dirty');
})()</script>`;
const LOOKING = `<body><script>(async () => {
  await Promise.all([fetch('/cached'), fetch('/after')]);
  const files = await Array.fromAsync((await navigator.storage.getDirectory()).keys());
  const lists = [await indexedDB.databases(), await caches.keys(), await navigator.serviceWorker.getRegistrations()];
  const all = [localStorage, sessionStorage, name, document.cookie, files, ...lists];
  document.body.append('Found ' + all.map(({ length }) => length).join(''));
})()</script>`;

// DevTools cannot clear a context's client hints, HTTP credentials or connections, so no flow may reuse another's.
it('a flow finds nothing that the flow before it left in the browser', async (test) => {
  const { env, write } = workspace();
  const site = await startSite();
  test.after(() => site.stop());
  const connections = { '/cached': [], '/after': [] };
  for (const [path, seen] of Object.entries(connections)) {
    site.route(path, ({ socket }, response) => {
      seen.push(socket);
      response.setHeader('cache-control', 'max-age=600').end();
    });
  }
  site.route('/worker.js', (_, response) => response.setHeader('content-type', 'text/javascript').end());
  site.route('/guarded', ({ headers }, response) =>
    response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic realm="site"' }).end(),
  );
  const headers = { 'accept-ch': 'Sec-CH-UA-Model', 'set-cookie': 'sid=left; HttpOnly' };
  write('first', [open(site.page(DIRTY, { headers })), sees('Dirty', 10_000)]);
  write('second', [open(site.page(LOOKING)), sees('Found 00000000', 10_000)]);

  const { exitCode, stdout } = await runCli(['run', 'first', 'second', '--workers=1'], { env });
  assert.equal(exitCode, 0, stdout);
  const leftOversIn = ({ headers }) => ['cookie', 'authorization', 'sec-ch-ua-model'].filter((name) => name in headers);
  assert.equal(leftOversIn(site.requestsTo('/guarded').at(-1)).length, 3);
  assert.deepEqual(site.requestsTo('/after').map(leftOversIn), [[]]);
  assert.equal(new Set(connections['/cached']).size, 2);
  assert.notEqual(connections['/after'][0], connections['/cached'][0]);
});
