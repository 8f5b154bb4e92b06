import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { RequestPlayer } from '../../../src/bugs/replay/request-player.ts';
import { socketServerFor } from '../../../src/bugs/replay/socket-player.ts';
import { unpackUploads } from '../../../src/bugs/uploads.ts';
import { exchange, ORIGIN } from '../../bugs/samples.ts';
import { tempFolder } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';

const ADDRESS = 'ws://127.0.0.1:4100/live';

function ask(player: RequestPlayer, path: string, body = '') {
  const request = { method: body ? 'POST' : 'GET', url: ORIGIN + path, headers: {}, body: Buffer.from(body) };
  return player.answerTo(request).body.toString();
}

/** A message that begins with `>` is the page's. */
function socket(lines: string[], closedAt?: number) {
  const messages = lines.map((line, index) => ({
    time: index + 1,
    isSent: line.startsWith('>'),
    isBinary: false,
    data: Buffer.from(line.replace(/^>/, '')),
  }));
  return exchange('', '', { time: 0, url: ADDRESS, type: 'websocket', status: 101, socket: { messages, closedAt } });
}

function connect(player: RequestPlayer, url = ADDRESS) {
  const events = [];
  const peer = socketServerFor(player)(url, ({ kind, data }) => events.push(data ?? kind));
  return { events, send: (text: string) => peer.receive(Buffer.from(text)) };
}

test('a poll shows a change only after the page has made it, with the id that the page made up', () => {
  const [recorded, now] = [randomUUID(), randomUUID()];
  const recording = [
    exchange('/items', 'none', { time: 1 }),
    exchange('/items', 'still none', { time: 2 }),
    exchange('/items', recorded, { time: 3, method: 'POST', requestBody: recorded }),
    exchange('/items', `one: ${recorded}`, { time: 4 }),
  ];
  const slow = new RequestPlayer(recording);
  assert.deepEqual(
    [1, 2, 3].map(() => ask(slow, '/items')),
    ['none', 'still none', 'still none'],
  );
  const fast = new RequestPlayer(recording);
  assert.deepEqual([ask(fast, '/items'), ask(fast, '/items', now), ask(fast, '/items')], ['none', now, `one: ${now}`]);
});

test('answers wait for their questions, in whatever order those come, and a further heartbeat is no question', async () => {
  const question = (name: string, id: string) => JSON.stringify({ name, id });
  const recording = socket([
    '>ping',
    'pong',
    `>${question('a', 'first-1')}`,
    `>${question('b', 'first-2')}`,
    '{"id":"first-1"}',
    '{"id":"first-2"}',
  ]);
  const { events, send } = connect(new RequestPlayer([recording]));
  send('ping');
  send('ping');
  send('ping');
  await eventually(() => events.includes('pong'));
  assert.deepEqual(events, ['open', 'pong']);
  send(question('b', 'second-b'));
  send(question('a', 'second-a'));
  await eventually(() => events.length === 4);
  assert.deepEqual(events.slice(2), ['{"id":"second-a"}', '{"id":"second-b"}']);
});

test('a socket closes where it did, and one with no recording fails and is listed', async () => {
  const player = new RequestPlayer([socket(['bye'], 2)]);
  const [first, second] = [connect(player, `${ADDRESS}?ticket=new`), connect(player)];
  await eventually(() => first.events.includes('close'));
  assert.deepEqual([first.events, second.events], [['open', 'bye', 'close'], ['fail']]);
  assert.deepEqual([...player.unrecorded.keys()], [`GET ${ADDRESS}`]);
});

test('an upload is unpacked only under a plain name, inside its folder', async () => {
  const outer = tempFolder();
  const paths = ['uploads/0/../../out.txt', 'uploads/0/..', 'uploads/7/none.txt', '/etc/hosts', 'uploads/0/a b.txt'];
  const flow = { steps: [{ tool: 'upload_file', args: { paths } }] };
  const [{ steps }] = await unpackUploads([flow], [{ type: '', content: Buffer.from('a') }], join(outer, 'in'));
  assert.deepEqual(steps[0].args.paths, [...paths.slice(0, -1), join(outer, 'in/0/a b.txt')]);
  assert.deepEqual(readdirSync(outer), ['in']);
  assert.ok(existsSync(steps[0].args.paths.at(-1)));
});
