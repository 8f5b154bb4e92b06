import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { readSettings } from '../../src/core/settings.ts';
import { OwnershipFile } from '../../src/session/ownership-file.ts';
import { bugCli, secretsEnv, startShop } from '../bugs/shop.ts';
import { onDrivers } from '../support/drivers.ts';
import { runCli, startServer, tempFolder } from '../support/server.ts';

const sample = (path: string) => fileURLToPath(new URL(`samples/${path}`, import.meta.url));
const RUN_ID = '20261226-065226398-2605';

function copyOf(path: string) {
  const folder = tempFolder();
  cpSync(sample(path), folder, { recursive: true });
  return folder;
}

describe('what version 0.5.0 stored', () => {
  const env = { ARC_MCP_STATE_DIR: copyOf('state'), ARC_MCP_TOOLSETS: 'browser,testing', ...secretsEnv() };
  let server;
  before(async () => {
    server = await startServer(env);
  });
  after(() => server.stop());

  it('still tells which tabs a session left', async () => {
    const file = new OwnershipFile(readSettings({ ARC_MCP_STATE_DIR: sample('state') }), 'chromium');
    assert.deepEqual([...(await file.staleTabIds())], ['E0EBF4DA8EEDEDE60AEAEA649832EC08']);
  });

  it('still gives a run with its evidence, its key and its bug', async () => {
    const { status, environment, results } = await server.ok('runs', { action: 'get', run_id: RUN_ID });
    assert.deepEqual([status, environment, results[0].failure.failedIndex], ['failed', 'staging', 5]);
    const read = async (part) =>
      (await server.client.readResource({ uri: `arc-control://run/${RUN_ID}/${part}` })).contents[0];
    assert.match((await read('failure/0')).text, /Cart of Ada/);
    assert.equal((await read('screenshot/0')).blob, readFileSync(sample(`state/runs/${RUN_ID}/0.image`), 'base64'));
    assert.equal((await server.ok('run_flows', { idempotency_key: 'nightly-1' })).runId, RUN_ID);
    const path = join(tempFolder(), 'old.bug');
    assert.equal((await server.ok('bug', { action: 'capture', path, run_id: RUN_ID })).requests, 7);
  });

  it('still gives a whole flow, which runs in its environment', async (test) => {
    const { flow } = await server.ok('flow', { action: 'get', name: 'checkout' });
    assert.deepEqual(flow, JSON.parse(readFileSync(sample('state/flows/checkout.flow.json'), 'utf8')));
    assert.match((await server.ok('environment', { action: 'get', name: 'staging' })).text, /127\.0\.0\.1:37955/);

    const shop = await startShop(test, { isMended: true });
    const { exitCode, stdout } = await runCli(['run', '--env', 'staging', '--base-url', shop.origin], { env });
    assert.equal(exitCode, 0, stdout);
    assert.match(shop.requestsTo('/session')[0].body, /ada%40example\.com/);
  });

  it('still verifies and replays a signed bug file', async () => {
    const { verdict, failure } = await bugCli(['replay', sample('checkout.bug'), '--key', sample('bug-key.pub')]);
    assert.deepEqual([verdict, failure.fingerprint], ['reproduced', 'e27abe581491']);
  });
});

describe('what version 0.6.0 stored', () => {
  const runId = '20261230-011758008-48a5';

  it('still gives a flow with its hints, and a run with its cause', async (test) => {
    const server = await startServer({ ARC_MCP_STATE_DIR: copyOf('0.6.0'), ARC_MCP_TOOLSETS: 'browser,testing' });
    test.after(() => server.stop());
    const { flow } = await server.ok('flow', { action: 'get', name: 'recorded' });
    assert.deepEqual(flow, JSON.parse(readFileSync(sample('0.6.0/flows/recorded.flow.json'), 'utf8')));
    const { results } = await server.ok('runs', { action: 'get', run_id: runId });
    assert.equal(results[0].failure.fingerprint, 'e27abe581491');
  });

  it("still replays a run's bug file", async () => {
    assert.equal((await bugCli(['replay', sample(`0.6.0/runs/${runId}/0.bug`)])).verdict, 'reproduced');
  });
});

describe('what version 0.6.0 stored of a suite', () => {
  const runId = '20261231-032713594-a4c8';

  it("still gives shared steps, an emulation and each attempt's failure", async (test) => {
    const server = await startServer({ ARC_MCP_STATE_DIR: copyOf('0.6.0-suite'), ARC_MCP_TOOLSETS: 'browser,testing' });
    test.after(() => server.stop());
    const stored = (name) => JSON.parse(readFileSync(sample(`0.6.0-suite/flows/${name}.json`), 'utf8'));
    assert.deepEqual((await server.ok('flow', { action: 'get', name: 'order' })).flow, stored('order.flow'));
    const { environment } = await server.ok('environment', { action: 'get', name: 'tokyo' });
    assert.deepEqual(environment, stored('tokyo.environment'));
    const [{ earlierFailures }] = (await server.ok('runs', { action: 'get', run_id: runId })).results;
    const { contents } = await server.client.readResource({ uri: earlierFailures[0].evidence });
    assert.match(contents[0].text, /Gift,9,ja-JP/);
  });

  it('still replays a bug file that has a setup, a request, an upload and a database', async () => {
    assert.equal((await bugCli(['replay', sample(`0.6.0-suite/runs/${runId}/0.bug`)])).verdict, 'reproduced');
  });
});

onDrivers(['safari'], 'what version 0.6.0 stored of tabs', (app) => {
  it('still tells a tab that it left from its twin', async () => {
    const stateDir = copyOf('0.6.0');
    const path = join(stateDir, 'safari/tabs/safari-22004d8713a2.json');
    const saved = JSON.parse(readFileSync(path, 'utf8'));
    writeFileSync(path, JSON.stringify({ ...saved, origin: app.site.origin }));
    const url = app.site.page('<title>Left open</title>');
    const [twin, left] = [await app.browser.person.openTab(url), await app.browser.person.openTab(url)];
    // The other half of the format is the mark in the page.
    await app.read(
      `void Object.defineProperty(window, 'arcControlTab', { value: { mark: '${saved.marks[0]}' } })`,
      left,
    );

    const server = await app.startServer({ ARC_MCP_STATE_DIR: stateDir });
    assert.equal((await server.ok('close_own_tabs', { include_stale: true })).staleClosed, 1);
    assert.deepEqual((await app.tabIds()).slice(1), [twin]);
  });

  it('still opens tabs in the dedicated window that it made', async () => {
    const stateDir = copyOf('0.6.0');
    const path = join(stateDir, 'safari/window.json');
    const [front] = (await app.browser.state()).windows;
    const windowId = await app.browser.person.openWindow();
    await app.personOpens('<title>Kept</title>');
    await app.browser.person.selectTab((await app.browser.state()).tabs.find((tab) => tab.windowId === front.id).id);
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), windowId }));

    const server = await app.startServer({ ARC_MCP_STATE_DIR: stateDir, ARC_MCP_WINDOW: 'dedicated' });
    const { tab } = await server.ok('open_url', { url: app.site.page('<title>New</title>') });
    assert.equal((await app.browser.state()).tabs.find(({ id }) => id === tab.id).windowId, windowId);
  });
});
