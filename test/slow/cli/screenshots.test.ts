import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { PNG } from 'pngjs';
import { open, step, workspace } from '../../flows/shop.ts';
import { picturesIn } from '../../support/pictures.ts';
import { runCli } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';

const looksLike = (selector, screenshot) => step('expect', { selector, screenshot, timeout_ms: 0 });

describe('visual checks in a run', () => {
  const { env: withTesting, folder, write } = workspace();
  const { ARC_MCP_TOOLSETS, ...env } = withTesting;
  const checkout = join(folder, 'checkout');
  const [flow, logo, card] = ['home.flow.json', 'logo.png', 'shots/card.png'].map((name) => join(checkout, name));
  const run = (...args) => runCli(['run', ...args], { env });
  let site;
  const serve = (cardStyle = '', more = '') =>
    site.page(
      `<html lang="en"><title>Home</title><main><h1 style="width:99px">Shop</h1>
      <div style="width:80px;height:40px;background:blue;${cardStyle}"></div>${more}</main>`,
      { path: '/home' },
    );
  before(async () => {
    site = await startSite();
    mkdirSync(checkout);
    renameSync(write('home', [open(serve()), looksLike('h1', 'logo.png'), looksLike('div', 'shots/card.png')]), flow);
  });
  after(() => site.stop());

  it('fails for a missing picture, and writes it beside the flow only when asked to', async () => {
    const failed = await run(flow);
    assert.equal(failed.exitCode, 1);
    assert.match(failed.stdout, /logo\.png is missing.*--update-screenshots/);
    assert.ok(!existsSync(logo));
    const { exitCode, stdout } = await run(flow, '--update-screenshots');
    assert.equal(exitCode, 0);
    assert.ok(stdout.includes(`Created ${logo}.\nCreated ${card}.`), stdout);
    assert.deepEqual([...PNG.sync.read(readFileSync(card)).data.subarray(0, 4)], [0, 0, 255, 255]);
  });

  it('reports expected, actual and the difference of each attempt, and the broken rules', async () => {
    serve('background:lime', '<img id="hero" src="data:," data-x="<script>">');
    const html = join(folder, 'report.html');
    write('usable', [open(`${site.origin}/home`), step('expect', { accessible: true, timeout_ms: 0 })]);
    const { exitCode, stdout } = await run(flow, 'usable', '--retries', '1', '--html', html);
    assert.equal(exitCode, 1);
    assert.match(stdout, /image-alt \(critical\).*\n +#hero +<img id="hero"/);
    const report = readFileSync(html, 'utf8');
    assert.ok(report.includes('image-alt') && !report.includes('<script>'));
    const ofOneAttempt = Object.entries({ Expected: '0000ff', Actual: '00ff00', Difference: 'ff0000' });
    assert.deepEqual(picturesIn(report), [...ofOneAttempt, ...ofOneAttempt]);
  });

  it('makes bug files that replay without the pictures, and a regression test with them', async () => {
    const bugs = join(folder, 'bugs');
    write('lacking', [open(`${site.origin}/home`), looksLike('h1', 'none.png')]);
    const captured = JSON.parse((await run(flow, 'usable', 'lacking', '--bugs', bugs, '--json')).stdout);
    const [ofPicture, ofRules, ofMissing] = captured.bugs;
    const bug = async (...args) => JSON.parse((await runCli(['bug', ...args, '--json'], { env })).stdout);
    renameSync(checkout, `${checkout}-gone`);
    for (const file of captured.bugs) assert.equal((await bug('replay', file)).verdict, 'reproduced', file);
    renameSync(`${checkout}-gone`, checkout);
    assert.match(String((await bug('inspect', ofMissing)).missing), /The picture none\.png: there is no such file/);

    serve('border-left:9px solid lime;box-sizing:border-box', '<button></button>');
    for (const file of [ofPicture, ofRules]) {
      assert.equal((await bug('replay', file, '--live')).verdict, 'different_failure', file);
    }
    serve();
    assert.equal((await run((await bug('to-flow', ofPicture)).name)).exitCode, 0);
  });

  it('replaces only what differs, and lets no second step replace it again', async () => {
    serve('width:40px;height:20px');
    const writtenAt = statSync(logo).mtimeMs;
    const { steps, ...rest } = JSON.parse(readFileSync(flow, 'utf8'));
    const twice = join(checkout, 'twice.flow.json');
    writeFileSync(twice, JSON.stringify({ ...rest, steps: [...steps, looksLike('h1', 'shots/card.png')] }));
    const { pictures, results } = JSON.parse((await run(twice, '--update-screenshots', '--json')).stdout);
    assert.deepEqual(pictures, [{ path: card, was: 'replaced' }]);
    assert.equal(statSync(logo).mtimeMs, writtenAt);
    assert.equal(PNG.sync.read(readFileSync(card)).width, 40);
    assert.match(results[0].failure.error, /h1 has another size/);
  });
});
