import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { open, sees, step, workspace } from '../../flows/shop.ts';
import { startArc } from '../../support/arc/index.ts';
import { runCli, startServer } from '../../support/server.ts';
import { deadOrigin, startSite } from '../../support/site.ts';

const MARKUP = '</pre><img src=x onerror="document.title=1"> ]]> & \u001b[31m';

describe('the run command', () => {
  let site;
  before(async () => {
    site = await startSite();
  });
  after(() => site.stop());

  it('exits 1 for a failure, writes reports in which page text stays text, and runs that flow again', async (t) => {
    const { env, folder, write } = workspace();
    const literal = JSON.stringify(MARKUP).replaceAll('<', '\\u003c');
    const url = site.page(
      `<h1></h1><script>console.error(document.querySelector('h1').textContent = ${literal})</script>`,
    );
    write('good', [open(url), sees('onerror')]);
    const file = join(folder, 'elsewhere.json');
    renameSync(write('bad', [open(url), sees('<b>Welcome</b>')], { suite: '<i>"' }), file);
    const [junit, html] = [join(folder, 'out/junit.xml'), join(folder, 'out/report.html')];

    const { exitCode, stdout } = await runCli(['run', 'good', file, '--junit', junit, '--html', html], { env });
    assert.equal(exitCode, 1);
    assert.match(stdout, /\[\d\/2\] passed good/);
    assert.match(stdout, /failed bad.*\n +Step 1 \(expect\) failed with expectation_failed/);
    assert.ok(!stdout.includes('\u001b'));
    assert.ok(stdout.includes(`Wrote ${junit}.\nWrote ${html}.`));

    const viewer = await startServer();
    t.after(viewer.stop);
    await viewer.ok('open_url', { url: pathToFileURL(html).href });
    const read = async (code) => (await viewer.ok('execute_javascript', { code })).result;
    await viewer.ok('expect', { selector: 'details.failed', text: '</pre><img src=x onerror=' });
    await viewer.ok('expect', { selector: '.mark', count: 2 });
    assert.deepEqual(
      await read('[...document.images].map((image) => [image.src.slice(0, 5), image.naturalWidth > 0])'),
      [['data:', true]],
    );
    const cases = await read(`
      const xml = new DOMParser().parseFromString(${JSON.stringify(readFileSync(junit, 'utf8'))}, 'text/xml');
      [...xml.querySelectorAll('parsererror, testcase')].map((each) =>
        [each.getAttribute('classname'), each.querySelector('failure')?.textContent.includes('</pre><img') ?? false])`);
    assert.deepEqual(cases, [
      ['flows', false],
      ['<i>"', true],
    ]);

    const again = JSON.parse((await runCli(['run', '--failed', '--json'], { env })).stdout);
    assert.deepEqual(
      again.results.map(({ name, status }) => [name, status]),
      [['bad', 'failed']],
    );
  });

  it('runs a suite against a base URL with several workers at once, and exits 0', async () => {
    const { env, write } = workspace();
    const waiting = [];
    site.route('/meet', (_, response) => {
      if (waiting.push(response) < 3) return;
      for (const each of waiting) each.writeHead(200, { 'content-type': 'text/html' }).end('Together');
    });
    for (const name of ['a', 'b', 'c']) {
      write(name, [open(`${await deadOrigin()}/meet`), sees('Together')], { suite: 's' });
    }
    write('other', [open(site.origin), sees('Never')]);
    const flags = ['--suite', 's', '--base-url', site.origin, '--workers', '3', '--browser', 'chromium', '--json'];
    const { exitCode, stdout, stderr } = await runCli(['run', ...flags], { env });
    assert.equal(exitCode, 0, stderr);
    assert.equal(JSON.parse(stdout).passed, 3);
    assert.match(stderr, /\[3\/3\] passed/);
  });

  for (const driver of ['chromium', 'arc']) {
    it(`runs against a named environment in the browser that is asked for (${driver})`, async (t) => {
      const { env, write } = workspace();
      const arc = await startArc();
      t.after(() => arc.stop());
      const setter = await startServer(env);
      t.after(setter.stop);
      await setter.ok('environment', { action: 'set', name: 'qa', base_url: site.origin, variables: { WHO: 'Ada' } });
      const path = `/hello-${driver}`;
      site.page('Hello Ada', { path });
      write('hello', [open(`${await deadOrigin()}${path}`), sees('Hello {{WHO}}')]);
      const command = ['run', '--env', 'qa', '--browser', driver, '--json'];
      const { exitCode, stdout, stderr } = await runCli(command, { env: { ...arc.env, ...env } });
      assert.equal(exitCode, 0, stderr);
      assert.deepEqual([JSON.parse(stdout).browser, site.requestsTo(path).length], [driver, 1]);
    });
  }

  it('shares cookies between flows where a profile is set', async () => {
    const { env, folder, write } = workspace();
    write('1-sign-in', [open(site.page('<script>document.cookie = "user=Ada; max-age=600"</script>'))]);
    write('2-return', [open(site.page('<body><script>document.write(document.cookie)</script>')), sees('Ada')]);
    const { exitCode, stdout } = await runCli(['run'], { env: { ...env, ARC_MCP_PROFILE: join(folder, 'profile') } });
    assert.equal(exitCode, 0, stdout);
  });

  it('runs the other flows beside a bad file, and exits 2', async () => {
    const { env, write, pathOf } = workspace();
    write('good', [open(site.page('Hello')), sees('Hello')]);
    write('misspelt', [open(site.origin), step('click', { selectr: 'a' })]);
    writeFileSync(pathOf('torn'), '{"version": 1,');
    const { exitCode, stdout, stderr } = await runCli(['run'], { env });
    assert.equal(exitCode, 2);
    assert.match(stdout, /1 passed/);
    assert.match(stderr, /torn\.flow\.json is not valid JSON at line 1/);
    assert.match(stderr, /misspelt\.flow\.json cannot be used\. steps\[1\]/);
  });

  it('exits 2 for bad input, and names the cause', async () => {
    const { env, write } = workspace();
    write('good', [open(site.origin)]);
    const cases = [
      [['nameless'], /No flow is named nameless\. There are: good/],
      [['./missing.flow.json'], /no file at/],
      [['--suite', 'none'], /No flow is in the suite none/],
      [['--env', 'none'], /No environment is named none/],
      [['--workers', '0'], /--workers/],
      [['--browser', 'lynx'], /"lynx" is not one of/],
    ];
    for (const [args, message] of cases) {
      const { exitCode, stderr } = await runCli(['run', ...args], { env });
      assert.match(stderr, message);
      assert.equal(exitCode, 2);
    }
  });
});
