import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'acorn';
import { readBugFile } from '../../src/bugs/file.ts';
import { exchange, sampleBug } from '../bugs/samples.ts';
import { assertHoldsNone, bugCli, flowFile, saved } from '../bugs/shop.ts';
import { tempFolder } from '../support/server.ts';
import { startGitea, USER } from './servers/gitea.ts';
import { startJupyterLab } from './servers/jupyterlab.ts';
import { startNodeRed } from './servers/node-red.ts';
import { PASSWORD } from './servers/serve.ts';

const PLANTED = 'Zq8xk2Lm9Pw4Rt7vB3n5';
/** Secrets that every bundle also has as a keyword, a property, an event and a number. */
const AWKWARD = { KEYWORD: 'function', PROPERTY: 'length', EVENT: 'click', NUMBER: '1000' };
const SECRETS = Object.entries({ PASSWORD, ...AWKWARD }).map(([name, value]) => `${name}=${value}\n`);

const timeout_ms = 60_000;
const open = (url: string) => ({ tool: 'open_url', args: { url, timeout_ms } });
const click = (selector: string) => ({ tool: 'click', args: { selector, timeout_ms } });
const fill = (selector: string, value: string, submit = false) => ({ tool: 'fill', args: { selector, value, submit } });
const shows = (text: string) => ({ tool: 'expect', args: { text, timeout_ms } });
const lacks = (selector: string, text: string) => ({ tool: 'expect', args: { selector, text, timeout_ms: 1_000 } });

/** Plants a credential in each bundle. Only that may change, though the bundle is full of the awkward secrets. */
async function assertMasksOnlyThePlanted(bundles: Buffer[]) {
  const planted = (bundle: Buffer, key: string) => `${bundle}\n;globalThis.settings = { apiKey: "${key}" };`;
  const exchanges = bundles.map((bundle) => exchange('/', planted(bundle, PLANTED), { type: 'script' }));
  const bug = await sampleBug({ exchanges, secrets: AWKWARD });
  const { standIn } = bug.about.masked.find(({ name }) => name === 'apiKey');
  for (const [index, { body }] of bug.exchanges.entries()) {
    assert.ok(body.toString() === planted(bundles[index], standIn), `Bundle ${index} has changed`);
    parse(body.toString(), { ecmaVersion: 'latest', allowImportExportEverywhere: true });
  }
}

/** Captures the failure of the last step, stops the application, and replays the file. */
async function captureAndReplay(t, application, steps: object[]) {
  const path = join(tempFolder(), 'a.bug');
  const env = { ARC_MCP_SECRETS: saved('secrets.env', SECRETS.join('')) };
  t.after(application.stop);
  const captured = await bugCli(['capture', flowFile(steps), '-o', path], env);
  assert.equal(captured.failure?.failedIndex, steps.length - 1, JSON.stringify(captured));

  const { exchanges } = await readBugFile(path);
  const scripts = exchanges.filter(({ type, body }) => type === 'script' && body);
  assert.ok(scripts.length > 0);
  for (const { url, body } of scripts) {
    const served = Buffer.from(await (await fetch(url)).arrayBuffer());
    assert.ok(body.equals(served), `${url} is not as it was served`);
  }
  await application.stop();
  await assertMasksOnlyThePlanted(scripts.map(({ body }) => body));
  assertHoldsNone(path, [PASSWORD, PLANTED]);
  const messages = exchanges.flatMap(({ socket }) => socket?.messages ?? []);
  for (const { data } of messages) assert.ok(!data.includes(PLANTED));

  const replayed = await bugCli(['replay', path]);
  t.diagnostic(`${scripts.length} scripts of ${scripts.reduce((sum, { body }) => sum + body.length, 0)} bytes`);
  t.diagnostic(`${messages.length} socket messages; ${replayed.unrecorded.length} requests had no recording`);
  assert.equal(replayed.verdict, 'reproduced', JSON.stringify(replayed));
}

test('a failure in Gitea replays offline', async (t) => {
  const gitea = await startGitea();
  await gitea.api('/user/repos', { name: 'notes', auto_init: true });
  const issue = await gitea.api(`/repos/${USER}/notes/issues`, {
    title: 'The door sticks',
    body: `api_key=${PLANTED}`,
  });
  await captureAndReplay(t, gitea, [
    open(`${gitea.origin}/user/login`),
    fill('#user_name', USER),
    fill('#password', '{{secret:PASSWORD}}', true),
    shows('Repositories'),
    open(issue.html_url),
    click('#issue-title-edit-show'),
    fill('#issue-title-editor input', 'The gate sticks'),
    click('#issue-title-editor .primary.button'),
    shows('changed title from'),
    lacks('#issue-title-display h1', 'The gate is mended'),
  ]);
});

test('a failure in Node-RED replays offline, with the message that its socket brought', async (t) => {
  const nodeRed = await startNodeRed();
  const props = [{ p: 'payload' }];
  await nodeRed.api('/flows', [
    { id: 'tab', type: 'tab', label: 'Doorbell', info: `token=${PLANTED}` },
    {
      id: 'in',
      z: 'tab',
      type: 'inject',
      props,
      payload: 'ding dong',
      payloadType: 'str',
      name: 'Ring',
      x: 150,
      y: 100,
      wires: [['out']],
    },
    { id: 'out', z: 'tab', type: 'debug', active: true, tosidebar: true, x: 400, y: 100, wires: [] },
  ]);
  await captureAndReplay(t, nodeRed, [
    open(nodeRed.origin),
    shows('Doorbell'),
    click('#red-ui-tab-debug-link-button'),
    click('#in .red-ui-flow-node-button-button'),
    shows('ding dong'),
    lacks('.red-ui-debug-msg-payload', 'knock knock'),
  ]);
});

test("a failure in JupyterLab replays offline, with its kernel's answer", async (t) => {
  const jupyter = await startJupyterLab();
  const cell = { cell_type: 'code', id: 'a', metadata: {}, outputs: [], execution_count: null };
  const content = {
    cells: [{ ...cell, source: `api_key = "${PLANTED}"\nprint(2121 * 2)` }],
    metadata: { kernelspec: { name: 'python3', display_name: 'Python 3' } },
    nbformat: 4,
    nbformat_minor: 5,
  };
  await jupyter.api('/contents/sums.ipynb', { type: 'notebook', content }, 'PUT');
  await captureAndReplay(t, jupyter, [
    open(`${jupyter.origin}/lab/tree/sums.ipynb`),
    fill('#password_input', '{{secret:PASSWORD}}', true),
    shows('| Idle'),
    click('.jp-Cell .cm-content'),
    { tool: 'press_key', args: { key: 'Control+Enter' } },
    shows('4242'),
    lacks('.jp-OutputArea-output', '4343'),
  ]);
});
