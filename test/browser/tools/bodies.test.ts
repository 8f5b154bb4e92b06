import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { WebSocketServer } from 'ws';
import { onDrivers } from '../../support/drivers.ts';
import { tempFolder } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';

const SECRET = 'tulip "and" rose';
const TOKEN = 'f3a9c1d27be04455aa10';
const secretsFile = join(tempFolder(), 'secrets.env');
writeFileSync(secretsFile, `FLOWERS='${SECRET}'`);

onDrivers(
  ['chromium', 'arc with DevTools'],
  'bodies and messages',
  (app) => {
    const post = (url: string, body: string) =>
      app.read(`fetch('${url}', { method: 'POST', body: ${body} }).then((reply) => reply.text()).then(() => true)`);
    const listed = async (args = {}) => (await app.ok('network_requests', { include_bodies: true, ...args })).requests;

    it('gives each body on request, without credentials', async () => {
      const answer = { access_token: TOKEN, echo: `was ${TOKEN}`, seen: 'cookie-value-1', flowers: SECRET, total: 7 };
      const url = app.site.file(JSON.stringify(answer), 'application/json');
      await app.open('<title>Shop</title>', { headers: { 'set-cookie': 'a=cookie-value-1' } });
      await post(url, `JSON.stringify({ user: 'ada', password: 'opensesame' })`);
      await post(url, `new URLSearchParams({ user: 'bo', password: 'open&sesame' })`);

      const [json, form] = await listed({ type: 'fetch' });
      assert.deepEqual(JSON.parse(json.requestBody), { user: 'ada', password: '[hidden]' });
      assert.equal(form.requestBody, 'user=bo&password=[hidden]');
      const hidden = { access_token: '[hidden]', echo: 'was [hidden]', seen: '[hidden]', flowers: '[hidden]' };
      assert.deepEqual(JSON.parse(json.responseBody), { ...hidden, total: 7 });
      assert.doesNotMatch((await app.ok('network_requests')).text, /Body|ada/);
    });

    it('masks a cookie that the answer sets, or that a long header hides', async () => {
      const headers = { 'set-cookie': 'late=set-by-the-answer' };
      const url = app.site.file('["behind-the-long-one", "set-by-the-answer"]', 'application/json', { headers });
      const cookies = [`long=${'x'.repeat(900)}`, 'short=behind-the-long-one'];
      await app.open('<title>Shop</title>', { headers: { 'set-cookie': cookies } });
      await post(url, `''`);
      assert.equal((await listed({ url_contains: url }))[0].responseBody, '["[hidden]", "[hidden]"]');
    });

    it('cuts a long body, names a binary one, and says when one has gone', async () => {
      const long = app.site.file(
        `{"list":"${'x '.repeat(1_990)}","token":"${TOKEN}","more":"${'y'.repeat(50_000)}"}`,
        'text/plain',
      );
      const binary = app.site.file(Buffer.from([0, 255, 1]), 'application/octet-stream');
      await app.open('<title>Files</title>');
      await post(long, `'first'`);
      await post(binary, 'new Uint8Array([255, 254])');
      const [cut, bytes] = await listed({ type: 'fetch' });
      assert.deepEqual([cut.truncated, cut.responseBody.length], [true, 4_001]);
      assert.doesNotMatch(cut.responseBody, /f3a/);
      assert.match(`${bytes.requestBody} ${bytes.responseBody}`, /2 bytes .*3 bytes/);

      await app.ok('open_url', { url: app.site.other.page('Elsewhere'), new_tab: false });
      const [gone] = await listed({ type: 'fetch' });
      assert.deepEqual([gone.requestBody, gone.responseBody], ['first', undefined]);
      assert.match(gone.responseBodyMissing, /navigated/);
    });

    it('shows nothing near the end of what was kept, although masking has made room for it', async () => {
      const long = JSON.stringify(
        Array(3)
          .fill({ token: 'a1'.repeat(1_500) })
          .concat({ token: 'b2'.repeat(1_500) }),
      );
      await app.open('<title>Tokens</title>');
      await post(app.site.file(long, 'application/json'), `'first'`);
      const [{ responseBody, truncated }] = await listed({ type: 'fetch' });
      assert.doesNotMatch(responseBody, /a1|b2/);
      assert.equal(truncated, true);
    });

    it('lists the newest messages of sockets and event streams', async (test) => {
      const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
      test.after(() => server.close());
      server.on('connection', (socket) => socket.on('message', (data) => socket.send(`echo ${data}`)));
      await once(server, 'listening');
      const events = app.site.route('/events', (_, response) => {
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: tick\n\n');
      });
      await app.open(`<script>
        new EventSource('${events}');
        const socket = new WebSocket('ws://127.0.0.1:${server.address().port}/chat');
        socket.onopen = () => socket.send('{"token":"${TOKEN}"}');
      </script>`);
      const streamsOnce = (isReady) =>
        eventually(async () => {
          const { requests, coverage } = await app.ok('network_requests');
          assert.deepEqual(coverage.missing, []);
          const [socket, stream] = ['websocket', 'eventsource'].map((type) => requests.find((it) => it.type === type));
          return stream?.messages && isReady(socket?.messageCount) && { socket, stream };
        });
      const { socket, stream } = await streamsOnce((count) => count === 2);
      assert.deepEqual(socket.messages, [
        { direction: 'sent', data: '{"token":"[hidden]"}' },
        { direction: 'received', data: 'echo {"token":"[hidden]"}' },
      ]);
      assert.deepEqual(stream.messages, [{ direction: 'received', data: 'tick' }]);

      await app.read('for (let count = 1; count <= 400; count++) socket.send(count)');
      const busy = (await streamsOnce((count) => count === 802)).socket;
      assert.deepEqual([busy.messages.length, busy.messages.at(-1).data, busy.truncated], [10, 'echo 400', true]);
      assert.equal((await listed({ type: 'websocket' }))[0].messages.length, 100);
    });

    it('shows nothing of what was sent to a refused origin', async () => {
      const guarded = await app.startServer({ ARC_MCP_BLOCKED_ORIGINS: 'localhost' });
      const url = app.site.other.file('private answer', 'text/plain', {
        headers: { 'access-control-allow-origin': '*' },
      });
      const script = `fetch('${url}', { method: 'POST', body: 'private' + ' question' }).then((it) => it.text()).then(() => document.title = 'Done')`;
      await guarded.ok('open_url', { url: app.site.page(`<script>${script}</script>`) });
      await guarded.ok('expect', { title_contains: 'Done' });
      const { text, requests } = await guarded.ok('network_requests', { include_bodies: true, type: 'fetch' });
      assert.equal(requests[0].status, 200);
      assert.doesNotMatch(text, /private/);
    });
  },
  { env: { ARC_MCP_SECRETS: secretsFile } },
);
