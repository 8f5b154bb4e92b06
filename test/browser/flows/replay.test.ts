import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { buyCoffee, open, sees, serveShop, step, workspace } from '../../flows/shop.ts';
import { App } from '../../support/drivers.ts';
import { startServer } from '../../support/server.ts';

describe('a flow recorded by refs on the Arc stand-in', () => {
  const space = workspace();
  const arc = new App('arc');
  let chromium;
  let saved;
  const replay = (server = chromium) => server.ok('run_flows', { names: ['checkout'] });

  before(async () => {
    await arc.start({ env: space.env });
    await buyCoffee(arc, serveShop(arc.site));
    saved = await arc.ok('flow', { action: 'save', name: 'checkout', suite: 'shop' });
    chromium = await startServer(space.withSecrets);
  });
  after(() => Promise.all([chromium?.stop(), arc.stop()]));

  it('holds lasting selectors, and no ref, tab id, failed call or password', () => {
    const flow = JSON.parse(readFileSync(space.pathOf('checkout'), 'utf8'));
    const [email, password] = ['label="Email"', 'label="Password"'];
    assert.deepEqual(
      flow.steps.map(({ tool, args }) => [tool, args]),
      [
        ['open_url', { url: `${arc.site.origin}/login` }],
        [
          'fill_form',
          {
            fields: [
              { selector: email, value: 'ada@example.test' },
              { selector: password, value: '{{secret:PASSWORD}}' },
            ],
          },
        ],
        ['click', { selector: 'role=button[name="Sign in"]' }],
        ['expect', { title_contains: 'Shop' }],
        ['click', { selector: 'role=row[name~="Coffee"] >> role=button[name="Add"]' }],
        ['expect', { text: 'Coffee in the cart' }],
        ['select_option', { selector: 'label="Delivery"', option: 'Express' }],
        ['expect', { selector: 'label="Delivery"', value: 'Express' }],
        ['click', { selector: 'role=button[name="Pay now"]', timeout_ms: 500 }],
        ['expect', { text: 'Thank you', timeout_ms: 1500 }],
      ],
    );
    assert.deepEqual(Object.keys(flow.steps[1].fallbacks), [email, password]);
    assert.deepEqual(flow.steps[8].fallbacks, ['text="Pay now"', 'button[name="pay"]']);
    assert.equal(flow.steps[7].fallbacks, undefined);
    assert.match(saved.note, /set PASSWORD/);
  });

  it('is not run without its secret', async () => {
    const requests = arc.site.requests.length;
    const refusal = await arc.fails('not_found', 'run_flows', { names: ['checkout'] });
    assert.deepEqual(refusal.missingSecrets, ['PASSWORD']);
    assert.equal(arc.site.requests.length, requests);
  });

  it('replays on Chromium, also after every id and class has changed', async () => {
    for (const skin of ['a', 'redesign']) {
      serveShop(arc.site, { skin });
      const orders = arc.site.requestsTo('/api/order').length;
      const { status, results } = await replay();
      assert.deepEqual([status, results[0].status, results[0].healed], ['passed', 'passed', undefined]);
      assert.equal(arc.site.requestsTo('/api/order').length, orders + 1);
    }
    assert.equal((await chromium.ok('list_tabs')).total, 0);
  });

  it('heals an action whose button was reworded, and says so', async () => {
    serveShop(arc.site, { payLabel: 'Pay' });
    const { status, healed, results } = await replay();
    assert.deepEqual([status, healed], ['passed', 1]);
    assert.deepEqual(results[0].healed, [
      { stepIndex: 8, selector: 'role=button[name="Pay now"]', fallback: 'button[name="pay"]' },
    ]);
  });

  it('fails at the right step once the app is broken, alike on both browsers, and keeps the evidence', async () => {
    serveShop(arc.site, { isBroken: true });
    const tabsBefore = await arc.tabIds();
    const fingerprints = [];
    for (const server of [chromium, await arc.startServer(space.withSecrets)]) {
      const run = await replay(server);
      const { failure } = run.results[0];
      assert.deepEqual([run.status, failure.failedIndex, failure.code], ['failed', 9, 'expectation_failed']);
      assert.deepEqual(failure.step, sees('Thank you', 1500));
      assert.ok(failure.consoleErrors.includes('Order 48213 was refused'));
      assert.ok(failure.failedRequests.some(({ url, status }) => url.endsWith('/api/order') && status === 500));
      fingerprints.push(failure.fingerprint);

      const links = run.raw.content.filter(({ type }) => type === 'resource_link').map(({ uri }) => uri);
      assert.deepEqual(links, [failure.evidence, failure.screenshot]);
      const read = async (uri) => (await server.client.readResource({ uri })).contents[0];
      assert.match(JSON.parse((await read(failure.evidence)).text).outline, /Sorry/);
      assert.equal(Buffer.from((await read(failure.screenshot)).blob, 'base64').toString('hex', 0, 2), 'ffd8');
    }
    assert.equal(fingerprints[0], fingerprints[1]);
    assert.deepEqual(await arc.tabIds(), tabsBefore);
  });

  it('leaves the password in no file', () => {
    for (const folder of [space.env.ARC_MCP_FLOWS_DIR, space.env.ARC_MCP_STATE_DIR]) {
      const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      assert.ok(files.length > 0);
      for (const { parentPath, name } of files) {
        assert.ok(!readFileSync(join(parentPath, name)).includes('hunter2'), name);
      }
    }
  });

  it('runs flows on Arc one at a time', async () => {
    const url = arc.site.page('<button onclick="fetch(`/end`)">End</button>', { path: '/begin' });
    for (const name of ['one', 'two']) {
      space.write(name, [open(url), step('click', { selector: 'button' })], { suite: 'turns' });
    }
    assert.equal((await arc.ok('run_flows', { suite: 'turns' })).passed, 2);
    const order = arc.site.requests.map(({ path }) => path).filter((path) => path === '/begin' || path === '/end');
    assert.deepEqual(order, ['/begin', '/end', '/begin', '/end']);
  });
});
