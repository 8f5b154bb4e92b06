import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { buyCoffee, open, sees, serveShop, step, workspace } from '../../flows/shop.ts';
import { onBothDrivers } from '../../support/drivers.ts';
import { startSite } from '../../support/site.ts';
import { block, inline, swap } from './examples.ts';
import { openTerminal } from './terminal.ts';

onBothDrivers('docs/flows.md', (app) => {
  const replay = block('docs/flows.md', 'run checkout');
  const setting = block('docs/flows.md', '"action": "set"');
  const environmentFile = block('docs/flows.md', '"baseUrl"');
  const flowFile = block('docs/flows.md', '"suite"');
  const sharingFile = block('docs/flows.md', '"setup"');

  it('saves a task, and replays it from a shell', async () => {
    const { withSecrets } = workspace();
    const server = await app.startServer(withSecrets);
    await buyCoffee(server, serveShop(app.site));
    await server.ok('flow', JSON.parse(inline('docs/flows.md', '"save"')));
    const { cwd, run } = openTerminal({ env: { ...app.browser.env, ...withSecrets } });
    await run(replay);
    assert.equal(app.site.requestsTo('/api/order').length, 2);
    assert.match(readFileSync(join(cwd, 'report.html'), 'utf8'), /checkout/);
  });

  it('sets an environment, and shows the file that this writes', async () => {
    const { env } = workspace();
    await (await app.startServer(env)).ok('environment', JSON.parse(setting));
    const written = readFileSync(join(env.ARC_MCP_FLOWS_DIR, 'staging.environment.json'), 'utf8');
    assert.deepEqual(JSON.parse(written), JSON.parse(environmentFile));
  });

  it('shows a flow that shares a sign-in, steps and a value', async () => {
    const { env, pathOf, write } = workspace();
    const { origin, page, route } = app.site.other;
    const note = () => decodeURIComponent(app.site.other.requestsTo('/order').at(-1).url);
    route('/orders/77', ({ headers }, response) =>
      response.end(headers.cookie?.includes('user=ada') ? note() : 'Who?'),
    );
    page('<p id="number">77</p>', { path: '/order' });
    write('sign-in', [open(page('Welcome', { headers: { 'set-cookie': 'user=ada' } }))]);
    write('place-order', [open(`${origin}/order?note={{NOTE}}`)]);
    writeFileSync(pathOf('find-order'), swap(sharingFile, 'http://localhost:3000', origin));
    assert.equal((await (await app.startServer(env)).ok('run_flows')).status, 'passed');
  });

  it('shows a flow that signs in', async () => {
    const { withSecrets, pathOf } = workspace();
    serveShop(app.site.other);
    writeFileSync(pathOf('sign-in'), swap(flowFile, 'http://localhost:3000', app.site.other.origin));
    const { status } = await (await app.startServer(withSecrets)).ok('run_flows', { suite: 'smoke' });
    assert.deepEqual([status, app.site.other.requestsTo('/shop').length], ['passed', 1]);
  });
});

describe('docs/bug-files.md', () => {
  const [capture, replay, replayLive] = block('docs/bug-files.md', 'bug capture').split('\n');

  it('captures a failure, reproduces it without its server, and passes after the fix', async (test) => {
    const [broken, mended] = await Promise.all([startSite(), startSite()]);
    test.after(() => [broken, mended].map((site) => site.stop()));
    const { withSecrets, write } = workspace();
    write('checkout', [
      open(serveShop(broken, { isBroken: true })),
      step('fill', { selector: 'label=Password', value: '{{secret:PASSWORD}}', submit: true }),
      step('click', { selector: 'text=Pay now' }),
      sees('Thank you', 3000),
    ]);
    const { cwd, run } = openTerminal({ env: withSecrets });
    await run(capture);
    broken.stop();
    assert.match(await openTerminal({ cwd }).run(replay), /reproduced/);

    serveShop(mended);
    assert.match(await run(swap(replayLive, 'localhost:3000', new URL(mended.origin).host), 1), /passed/);
    assert.equal(mended.requestsTo('/api/order').length, 1);
  });
});
