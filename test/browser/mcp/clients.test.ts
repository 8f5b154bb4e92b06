import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { childrenOf, isRunning } from '../../support/processes.ts';
import { eventually } from '../../support/wait.ts';

onBothDrivers('serving a client', (app) => {
  it('accepts arguments as clients really send them', async () => {
    await app.open('<input><input id="second">');
    await app.ok('fill', { selector: 'input', nth: '1', value: 42, submit: 'false', tab_id: '', exact: null });
    assert.equal(await app.read('second.value'), '42');
    await app.ok('batch', { steps: JSON.stringify([{ tool: 'fill', args: { selector: '#second', value: 'null' } }]) });
    assert.equal(await app.read('second.value'), 'null');
    assert.ok(!(await app.server.client.callTool({ name: 'list_tabs' })).isError);
  });

  it('serves tabs as resources', async () => {
    const { client } = app.server;
    const read = async (uri) => (await client.readResource({ uri })).contents[0].text;
    await app.open('<h1>Tide tables</h1>');
    assert.ok((await client.listResources()).resources.some(({ uri }) => uri === 'arc-control://tabs'));
    const { resourceTemplates } = await client.listResourceTemplates();
    assert.ok(resourceTemplates.some(({ uriTemplate }) => uriTemplate === 'arc-control://tab/{id}'));
    assert.ok((await read('arc-control://tabs')).includes(app.tabId));
    assert.match(await read(`arc-control://tab/${app.tabId}`), /Tide tables/);
    await assert.rejects(read('arc-control://tab/no-such-tab'));
  });

  it('frees the tab when a wait is cancelled', async () => {
    await app.open('<button onclick="window.clicked = true">Go</button>');
    const controller = new AbortController();
    const options = { signal: controller.signal, onprogress: () => controller.abort() };
    await assert.rejects(app.call('wait_for_selector', { selector: 'table', timeout_ms: 30_000 }, options));
    await app.ok('click', { selector: 'button' }, { timeout: 10_000 });
    assert.equal(await app.read('clicked'), true);
  });

  it("ends with its workers on a signal, leaving the person's browser running", async () => {
    const server = await app.startServer();
    await server.ok('list_tabs');
    const processTree = [server.pid, ...childrenOf(server.pid)];
    process.kill(server.pid, 'SIGTERM');
    await eventually(() => !processTree.some(isRunning), 4000);
    assert.equal((await app.tabIds()).length, 1);
  });
});
