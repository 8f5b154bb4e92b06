import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, it } from 'node:test';
import { runningFlows } from '../../flows/runs.ts';
import { open, sees, step } from '../../flows/shop.ts';
import { onEveryDriver } from '../../support/drivers.ts';

const fill = (value) => step('fill', { selector: 'input', value });
const readAs = (name, selector) => step('get_page_content', { selector }, { saveAs: { [name]: 'text' } });

function declare(app, { run, space }) {
  const folder = space.env.ARC_MCP_FLOWS_DIR;
  const statuses = ({ results }) => Object.fromEntries(results.map(({ name, status }) => [name, status]));
  afterEach(() => {
    for (const file of readdirSync(folder)) rmSync(join(folder, file), { recursive: true });
  });

  /** Writes a flow that signs this user in, and gives a page that says who is. */
  function signIn(user) {
    const headers = { 'set-cookie': `sid=cookie-of-${user}; HttpOnly; Path=/` };
    const script = `localStorage.who = sessionStorage.who = 'stored-for-' + '${user}'`;
    const url = app.site.page(`<p>id-${user}</p><script>${script}</script>`, { path: `/as-${user}`, headers });
    space.write(`as-${user}`, [open(url), readAs('ID', 'p')]);
    return app.site.route('/me', ({ headers }, response) => {
      const isRight = `localStorage.who.endsWith('${headers.cookie?.slice(-3)}')`;
      const html = `<body><script>document.write(${isRight} ? 'Hello id-' + localStorage.who.slice(-3) : 'Who?')</script>`;
      response.setHeader('content-type', 'text/html').end(html);
    });
  }

  it('runs each setup once, and starts its flows with its cookies, storage and values', async () => {
    const [me] = ['ada', 'bob'].map(signIn);
    for (const [name, user] of Object.entries({ a: 'ada', b: 'bob', c: 'ada' })) {
      space.write(name, [open(me), sees('Hello {{ID}}'), sees(`id-${user}`)], { setup: `as-${user}` });
    }
    const all = await app.ok('run_flows');
    assert.deepEqual([all.status, all.total, all.passed], ['passed', 5, 5]);
    assert.deepEqual([app.site.requestsTo('/as-ada').length, app.site.requestsTo('/as-bob').length], [1, 1]);
    assert.deepEqual(statuses(await app.ok('run_flows', { names: ['b'] })), { b: 'passed' });

    const files = readdirSync(space.folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    for (const { parentPath, name } of files)
      assert.doesNotMatch(readFileSync(join(parentPath, name), 'latin1'), /cookie-of|stored-for/);
  });

  it('runs no flow whose setup failed, and says why', async () => {
    space.write('sign-in', [open(app.site.page('Locked')), sees('Welcome')]);
    space.write('buy', [open(`${app.site.origin}/buy`)], { setup: 'sign-in' });
    const { results } = await app.ok('run_flows', { names: ['buy'] });
    assert.deepEqual(statuses({ results }), { buy: 'failed', 'sign-in': 'failed' });
    assert.match(results[0].failure.error, /^Its setup sign-in failed/);
    assert.ok(results[1].failure.evidence);
    assert.equal(app.site.requestsTo('/buy').length, 0);
  });

  it('includes flows with their variables, tabs and files, and runs no part by itself', async () => {
    const form = (title) =>
      app.site.page(`<title>${title}</title><input><input type="file" onchange="document.title = files[0].name">`);
    mkdirSync(join(folder, 'files'));
    writeFileSync(join(folder, 'files/cv.txt'), 'CV');
    space.write('attach', [step('upload_file', { selector: '[type=file]', paths: ['files/cv.txt'] })]);
    const back = step('expect', { selector: 'input', value: '{{WHO}}', title_contains: 'Inner' }, { tab: 1 });
    space.write('greet', [open(form('Inner')), fill('{{WHO}}'), open(form('Other')), back]);
    const greet = { use: 'greet', with: { WHO: 'Ada "{{$unique}}" \\{{KEPT}}' } };
    const attached = step('expect', { title_contains: 'cv.txt' });
    const steps = [open(form('Outer')), greet, { use: 'attach' }, attached];
    assert.deepEqual((await app.ok('flow', { action: 'save', name: 'whole', steps })).steps[1], 'use greet');
    assert.deepEqual(statuses(await app.ok('run_flows')), { whole: 'passed' });
  });

  it('saves a value as text, and gives each run its own unique one', async () => {
    const url = app.site.page(`<p>A"1 {{OTHER}}</p><form action="/sent"><input name="q"></form>`);
    const submit = step('fill', { selector: 'input', value: '{{CODE}}|{{$unique}}|{{$unique}}', submit: true });
    const steps = [open(url), readAs('CODE', 'p'), step('expect', { selector: 'text="{{CODE}}"' }), submit];
    for (const _ of [1, 2]) assert.equal((await run(steps)).failure, undefined);
    const [first, second] = app.site
      .requestsTo('/sent')
      .map(({ url }) => new URL(url, app.site.origin).searchParams.get('q'));
    assert.match(first, /^A"1 \{\{OTHER\}\}\|(\w{12})\|\1$/);
    assert.notEqual(first, second);
  });

  it('warns of a misspelt built-in variable, and enters it as text as version 0.5.0 did', async () => {
    const text = '{{$uniq}} {{ $index }}';
    const steps = [open(app.site.page('<input>')), fill(`${text}{{$unique}}`), fill(text)];
    const { status, notes } = await run([...steps, step('expect', { selector: 'input', value: text })]);
    assert.equal(status, 'passed');
    assert.equal(notes[0].stepIndex, 1);
    assert.match(notes[0].note, /used \{\{\$uniq\}\}, \{\{ \$index \}\} as plain text/);
  });

  if (!app.devtools) {
    it('takes an emulation that the browser cannot do for a broken set-up', async () => {
      await app.ok('environment', { action: 'set', name: 'dark', emulate: { color_scheme: 'dark' } });
      space.write('any', [open(app.site.page('Hello'))]);
      await app.fails('unsupported', 'run_flows', { environment: 'dark' });
    });
    return;
  }

  it('names the file and the place of a mistake in an included flow or in an emulation', async () => {
    const start = open(`${app.site.origin}/never`);
    const misspelt = step('click', { selektor: 'a' });
    space.write('two', [start, start]);
    space.write('inner', [{ use: 'two' }, misspelt]);
    space.write('outer', [start, start, start, { use: 'inner' }]);
    const { error } = await app.fails('invalid_file', 'run_flows', { names: ['outer'] });
    assert.match(
      error,
      /outer\.flow\.json cannot be used\. steps\[3\] uses \S+inner\.flow\.json, steps\[1\]: .*selektor/,
    );
    const environment = { version: 1, name: 'dark', emulate: { colorScheme: 'dark' } };
    writeFileSync(join(folder, 'dark.environment.json'), JSON.stringify(environment));
    const refused = await app.fails('invalid_file', 'run_flows', { names: ['two'], environment: 'dark' });
    assert.match(refused.error, /dark\.environment\.json cannot be used.*colorScheme/);
  });

  it('emulates what the environment holds, from the first byte', async () => {
    const emulate = { width: 400, locale: 'de-DE', timezone: 'Asia/Tokyo', color_scheme: 'dark' };
    await app.fails('invalid_arguments', 'environment', { action: 'set', name: 'phone', emulate: { colour: 'red' } });
    await app.ok('environment', { action: 'set', name: 'phone', emulate });
    const url = app.site.page(`<body><script>document.write([innerWidth, navigator.language, new Date(0).getHours(),
      matchMedia('(prefers-color-scheme: dark)').matches])</script>`);
    assert.equal((await run([open(url), sees('400,de-DE,9,true')], { environment: 'phone' })).failure, undefined);
  });

  it('saves no value that is missing, or that would have a secret entered', async () => {
    const url = app.site.page('<p>{{secret:PASSWORD}}</p><input>');
    assert.match((await run([open(url), readAs('CODE', 'p'), fill('{{CODE}}')])).failure.error, /it names a secret/);
    const misspelt = step('get_page_info', {}, { saveAs: { FORMS: 'counts.from' } });
    assert.match((await run([open(url), misspelt])).failure.error, /no "from", only links, forms/);
  });
}

runningFlows('what flows have in common', declare, onEveryDriver);
