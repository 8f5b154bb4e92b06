import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { petShop } from '../../flows/pet-shop.ts';
import { step } from '../../flows/shop.ts';
import { onEveryDriver } from '../../support/drivers.ts';
import { runCli, tempFolder } from '../../support/server.ts';

onEveryDriver('impact', (app) => {
  it('names the flows whose steps, pages, parts and setups call what has changed', async () => {
    const root = tempFolder();
    const env = { ARC_MCP_FLOWS_DIR: join(root, 'flows'), ARC_MCP_STATE_DIR: tempFolder() };
    const { site } = app;
    const server = await app.startServer({
      ...env,
      ARC_MCP_TOOLSETS: 'browser,testing',
      ARC_MCP_FILE_ROOTS: root,
      ARC_MCP_SECRET_ID: 'hush-hush',
    });
    const pet = { id: 7, name: 'Rex' };
    for (const [path, body] of Object.entries({ '/v1/pets': [{ id: 1 }], '/v1/pets/7': pet, '/v1/pets/count': 2 })) {
      site.file(JSON.stringify(body), 'application/json', { path });
    }
    const [old, current] = [join(root, 'old.json'), join(root, 'new.json')];
    const specification = petShop(site.origin);
    writeFileSync(old, JSON.stringify(specification));
    specification.components.schemas.Pet.required.push('colour');
    writeFileSync(current, JSON.stringify(specification));

    await server.ok('flow', { action: 'import', path: old });
    const save = (name: string, steps, setup?) => server.ok('flow', { action: 'save', name, steps, setup });
    const url = site.page(
      `<p id="p"></p><script>fetch('/v1/pets/hush-hush?q=1').then((r) => r.text()).then(() => p.append('Done'))</script>`,
    );
    await save('part', [step('open_url', { url }), step('expect', { text: '{{WORD}}' })]);
    await save('page', [{ use: 'part', with: { WORD: 'Done' } }]);
    await save('included', [{ use: 'getPet' }]);
    await save('prepared', [{ use: 'get-pets-count' }], 'getPet');
    const { runId, results } = await server.ok('run_flows');
    assert.deepEqual(
      results.filter(({ status }) => status !== 'passed').map(({ name }) => name),
      ['listPets'],
    );
    assert.doesNotMatch(readFileSync(join(env.ARC_MCP_STATE_DIR, 'runs', runId, 'run.json'), 'utf8'), /hush/);
    await save('later', [{ use: 'getPet' }]);

    const { flows, uncovered, notRun } = await server.ok('runs', { action: 'impact', old, new: current });
    const one = ['GET /pets/{id}'];
    assert.deepEqual(Object.fromEntries(flows.map(({ name, operations }) => [name, operations])), {
      getPet: one,
      included: one,
      listPets: ['GET /pets'],
      page: one,
      prepared: one,
    });
    assert.deepEqual([uncovered, notRun], [['POST /pets'], ['later']]);
    const [asJson, asText, broken] = await Promise.all(
      [[current, '--json'], [current], [join(root, 'gone.json')]].map((args) =>
        runCli(['impact', old, ...args], { env }),
      ),
    );
    assert.deepEqual([asJson.exitCode, JSON.parse(asJson.stdout).flows, broken.exitCode], [0, flows, 2]);
    assert.match(asText.stdout, /No flow covers:\n {2}POST \/pets/);
  });
});
