import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { replay as replayBug } from '../../src/bugs/replay.ts';
import { readSettings } from '../../src/core/settings.ts';
import { Host } from '../../src/session/host.ts';
import { toolRunnerFor } from '../../src/tools/flows/tool-runner.ts';
import { Registry } from '../../src/tools/registry.ts';
import { exchange, page, sampleBug } from '../bugs/samples.ts';
import { bugCli, captureSteps, PLANTED, saved, secretsEnv, watchPort } from '../bugs/shop.ts';
import { useFullChromium } from '../support/headless-shell.ts';
import { serverEnv, tempFolder } from '../support/server.ts';
import { deadOrigin, startSite } from '../support/site.ts';

useFullChromium();

async function replay(sample: object, options = {}, env = {}) {
  const host = await Host.start(readSettings(serverEnv(env)));
  return replayBug(await sampleBug(sample), toolRunnerFor(host, new Registry(host.settings)), options);
}

const shows = (text: string) => ({ tool: 'expect', args: { text, timeout_ms: 10_000 } });

test('frames, workers, streams, other origins and opened tabs are all answered from the file', async (t) => {
  const site = await startSite();
  t.after(() => site.stop());
  const cors = { 'access-control-allow-origin': '*', 'access-control-allow-headers': '*' };
  const api = site.other.file('cors', 'text/plain', { headers: cors });
  site.other.file('parent.postMessage("frame", "*")', 'text/javascript', { path: '/frame.js' });
  site.file('fetch("/zipped").then((r) => r.text()).then(postMessage)', 'text/javascript', { path: '/worker.js' });
  site.file(gzipSync('wörker'), 'text/plain', { path: '/zipped', headers: { 'content-encoding': 'gzip' } });
  site.route('/events', (_, response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: event\n\n'),
  );
  site.file(Buffer.from('<h1>Caf\xe9</h1>', 'latin1'), 'text/html; charset=iso-8859-1', { path: '/popup' });
  const url = site.page(`<a href="/popup" target="_blank">More</a><p></p><script>
    const heard = [];
    const hear = ({ data }) => { heard.push(data); document.querySelector('p').textContent = heard.sort().join() };
    onmessage = new Worker('/worker.js').onmessage = new EventSource('/events').onmessage = hear;
    fetch('${api}', { headers: { 'x-app': '1' } }).then((r) => r.text()).then((data) => hear({ data }));
    </script><iframe src="${site.other.page('<script src="/frame.js"></script>')}"></iframe>`);
  const { path } = await captureSteps([
    { tool: 'open_url', args: { url } },
    shows('cors,event,frame,wörker'),
    { tool: 'click', args: { selector: 'a' }, opensTab: true },
    shows('Café'),
    { tool: 'click', args: { selector: '#gone', timeout_ms: 0 } },
  ]);
  const before = site.requests.length + site.other.requests.length;
  const { verdict, unrecorded, failure } = await bugCli(['replay', path]);
  assert.deepEqual([verdict, failure.failedIndex, unrecorded], ['reproduced', 4, []]);
  assert.equal(site.requests.length + site.other.requests.length, before);
});

test("offline, nothing gets out, and the reader's own browser and profile are left alone", async (t) => {
  const outside = await deadOrigin();
  const port = await watchPort(t, outside);
  const html = `<link rel="preconnect" href="${outside}"><iframe src="${outside}/frame"></iframe><script>
    const ended = (target) => new Promise((resolve) => { target.onerror = target.onmessage = resolve });
    const socket = 'new WebSocket("${outside.replace('http', 'ws')}")';
    const inWorker = (code) => ended(new Worker(URL.createObjectURL(new Blob([code]))));
    navigator.sendBeacon('${outside}/beacon');
    Promise.allSettled([
      fetch('${outside}/fetch'),
      ended(eval(socket)),
      inWorker('fetch("${outside}/worker").catch(() => postMessage(1))'),
      inWorker(socket + '.onerror = () => postMessage(1)'),
    ]).then(() => document.body.append('All tried'));
    </script>`;
  const profile = tempFolder();
  const env = { ARC_MCP_CDP_URL: outside, ARC_MCP_PROFILE: profile };
  const result = await replay({ exchanges: [page('/', html)], steps: [shows('All tried')] }, {}, env);
  assert.equal(result.verdict, 'reproduced');
  assert.deepEqual(result.unrecorded.map(({ url }) => url.slice(outside.length)).sort(), [
    '/beacon',
    '/fetch',
    '/frame',
    '/worker',
  ]);
  assert.deepEqual([port.connections, readdirSync(profile)], [0, []]);
  assert.deepEqual(
    result.differences.map(({ what, recorded }) => [what, recorded]),
    [['browser', 'chromium (Chrome/1.0)']],
  );
});

test('a cookie that has expired since the capture is still set', async () => {
  const received = { 'set-cookie': 'lang=en; Expires=Wed, 01 Jan 2025 00:00:00 GMT' };
  const html = '<body><script>fetch("/set").then(() => document.body.append(document.cookie))</script>';
  const result = await replay({
    exchanges: [page('/', html), exchange('/set', '', { received })],
    steps: [shows('lang=en')],
  });
  assert.equal(result.verdict, 'reproduced');
});

test('the steps get no local file', async () => {
  const path = saved('private.txt', 'private');
  const exchanges = [page('/', '<input type="file">')];
  for (const step of [
    { tool: 'upload_file', args: { selector: 'input', paths: [path] } },
    { tool: 'open_url', args: { url: pathToFileURL(path).href } },
  ]) {
    const { verdict, failure } = await replay({ exchanges, steps: [step] });
    assert.deepEqual([verdict, failure.failedIndex, failure.code], ['different_failure', 1, 'blocked']);
  }
});

test('a secret is lent only live, only by name, only on one origin, and never to a script', async (t) => {
  const site = await startSite();
  t.after(() => site.stop());
  const form = "<input oninput=\"fetch('/typed', { method: 'POST', body: this.value })\">";
  site.page(form, { path: '/' });
  const fill = (name: string) => ({ tool: 'fill', args: { selector: 'input', value: `{{secret:${name}}}` } });
  const env = { ...secretsEnv('OTHER=other-value'), ARC_MCP_ALLOW_SCRIPTS: '1' };
  const lending = { baseUrl: site.origin, secrets: ['SHOP_PASSWORD'] };
  const failureOf = async (...steps) => {
    const { failure } = await replay({ steps }, lending, env);
    return [failure.failedIndex, failure.code];
  };

  const elsewhere = { tool: 'open_url', args: { url: site.other.page(form) } };
  assert.deepEqual(await failureOf(elsewhere, fill('SHOP_PASSWORD')), [2, 'blocked']);
  assert.deepEqual(await failureOf(fill('OTHER')), [1, 'not_found']);
  assert.deepEqual([...site.requestsTo('/typed'), ...site.other.requestsTo('/typed')], []);
  assert.deepEqual(await failureOf(fill('SHOP_PASSWORD'), { tool: 'execute_javascript', args: { code: '1' } }), [
    2,
    'blocked',
  ]);
  assert.equal(site.requestsTo('/typed').at(-1).body, PLANTED.password);

  await assert.rejects(replay({}, { secrets: ['SHOP_PASSWORD'] }, env), { code: 'invalid_arguments' });
  await assert.rejects(replay({}, lending, secretsEnv('SHOP_PASSWORD_ORIGINS=localhost')), { code: 'blocked' });
  await assert.rejects(replay({}, lending, { ...env, ARC_MCP_BLOCKED_ORIGINS: '127.0.0.1' }), { code: 'blocked' });
});
