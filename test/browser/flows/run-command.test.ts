import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { open, step, workspace } from '../../flows/shop.ts';
import { onEveryDriver } from '../../support/drivers.ts';
import { firstPixelOf, picturesIn } from '../../support/pictures.ts';
import { runCliAsJson } from '../../support/server.ts';

onEveryDriver('the run command', (app) => {
  function commandLine() {
    const space = workspace();
    const cli = (...args: string[]) => runCliAsJson(args, { ...app.browser.env, ...space.env });
    return { ...space, cli };
  }

  it('writes a picture, reports a change to it, and makes a regression test of the bug file', async () => {
    const { cli, env, folder, write } = commandLine();
    const serve = (colour: string) =>
      app.site.page(`<div style="width:80px;height:40px;background:${colour}"></div>`, { path: '/card' });
    write('card', [open(serve('blue')), step('expect', { selector: 'div', screenshot: 'card.png', timeout_ms: 0 })]);
    const [picture, html] = [join(env.ARC_MCP_FLOWS_DIR, 'card.png'), join(folder, 'report.html')];
    assert.deepEqual((await cli('run', '--update-screenshots')).pictures, [{ path: picture, was: 'created' }]);
    assert.equal(firstPixelOf(readFileSync(picture)), '0000ff');

    serve('lime');
    const { exitCode, bugs } = await cli('run', '--html', html, '--bugs', join(folder, 'bugs'));
    assert.equal(exitCode, 1);
    const wanted = Object.entries({ Expected: '0000ff', Actual: '00ff00', Difference: 'ff0000' });
    assert.deepEqual(picturesIn(readFileSync(html, 'utf8')), wanted);

    const { path } = await cli('bug', 'to-flow', bugs[0], '--name', 'regression');
    assert.equal((await cli('run', path)).results[0].failure.code, 'expectation_failed');
    serve('blue');
    assert.equal((await cli('run', path)).passed, 1);
  });

  it("runs only a shard's flows, after their setup, and fails one whose picture is missing", async () => {
    const { cli, env, write } = commandLine();
    write('sign-in', [open(app.site.page('Welcome', { headers: { 'set-cookie': 'shard=1' } }))]);
    const lacking = step('expect', { screenshot: 'none.png', timeout_ms: 0 });
    for (const [name, ...more] of [['a'], ['b'], ['c', lacking]]) {
      write(name, [open(app.site.page(name, { path: `/${name}` })), ...more], { setup: 'sign-in', suite: 'shop' });
    }
    const { exitCode, results } = await cli('run', '--suite', 'shop', '--shard', '1/2');
    assert.deepEqual(
      [exitCode, ...results.map(({ name, status }) => `${name} ${status}`)],
      [1, 'a passed', 'c failed'],
    );
    assert.match(results[1].failure.error, /none\.png is missing.*--update-screenshots/);
    assert.ok(!existsSync(join(env.ARC_MCP_FLOWS_DIR, 'none.png')));
    assert.deepEqual([app.site.requestsTo('/a')[0].headers.cookie, app.site.requestsTo('/b')], ['shard=1', []]);
  });
});
