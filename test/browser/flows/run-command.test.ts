import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { PNG } from 'pngjs';
import { open, step, workspace } from '../../flows/shop.ts';
import { onEveryDriver } from '../../support/drivers.ts';
import { runCli } from '../../support/server.ts';

const firstPixelOf = (png: Buffer) => PNG.sync.read(png).data.toString('hex', 0, 3);

onEveryDriver('the run command', (app) => {
  function commandLine() {
    const space = workspace();
    async function cli(...args: string[]) {
      const { exitCode, stdout, stderr } = await runCli([...args, '--json'], {
        env: { ...app.browser.env, ...space.env },
      });
      assert.ok(stdout, stderr);
      return { exitCode, ...JSON.parse(stdout) };
    }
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
    const shown = [...readFileSync(html, 'utf8').matchAll(/alt="(\w+)" src="data:image\/png;base64,(.*?)"/g)];
    assert.deepEqual(
      Object.fromEntries(shown.map(([, title, data]) => [title, firstPixelOf(Buffer.from(data, 'base64'))])),
      {
        Expected: '0000ff',
        Actual: '00ff00',
        Difference: 'ff0000',
      },
    );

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
