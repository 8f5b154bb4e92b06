import assert from 'node:assert/strict';
import { closeSync, existsSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, it } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { open, PASSWORD, refOf, sees, serveShop, step, workspace } from '../../flows/shop.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { startSite } from '../../support/site.ts';
import { onBothBrowsers } from './browsers.ts';

useFullChromium();

onBothBrowsers('the flow tool', (startServer) => {
  const space = workspace();
  const HOME = [open('http://localhost:1/')];
  let site;
  let server;
  const stepsOf = (name) => JSON.parse(readFileSync(space.pathOf(name), 'utf8')).steps;
  const save = (name, more = {}) => server.ok('flow', { action: 'save', name, ...more });
  const statusOf = async (name) => {
    const { status, results } = await server.ok('run_flows', { names: [name] });
    return results[0].failure?.error ?? status;
  };

  before(async () => {
    site = await startSite();
    server = await startServer({ ...space.withSecrets, ARC_MCP_FILE_ROOTS: space.folder });
  });
  after(async () => {
    await server.stop();
    site.stop();
  });

  it('is the only one of its group in the default toolset, in at most 1,500 characters', async (t) => {
    const plain = await startServer();
    t.after(plain.stop);
    const { tools } = await plain.client.listTools();
    const ours = tools.filter(({ name }) => /^(flow|environment|run_flows|runs)$/.test(name));
    assert.deepEqual(
      ours.map(({ name }) => name),
      ['flow'],
    );
    assert.ok(JSON.stringify(ours[0]).length <= 1500);
  });

  it('saves what came since the last save, starting where the open tab was', async () => {
    const url = site.page('<button onclick="this.textContent = `Done`">Go</button><input aria-label="Note">');
    await server.ok('open_url', { url });
    assert.match((await save('first')).note, /expects nothing/);
    await server.fails('not_found', 'flow', { action: 'save', name: 'empty' });
    const steps = [step('click', { selector: 'button' }), sees('Done')];
    await server.ok('batch', { steps });
    await save('second');
    assert.deepEqual(stepsOf('second'), [open(url), ...steps]);
    assert.equal(await statusOf('second'), 'passed');
    await server.fails('not_found', 'flow', { action: 'save', name: 'the-run-is-not-recorded' });
  });

  it('keeps the part of a failed call that was done, and names a last expectation that failed', async () => {
    const url = site.page('<form><input id="a"><input id="b" type="number" required><input id="c"></form>');
    const [a, b, c] = ['#a', '#b', '#c'].map((selector) => ({ selector, value: 'text' }));
    await server.ok('open_url', { url });
    await server.fails('value_rejected', 'fill_form', { fields: [a, b] });
    await server.fails('value_rejected', 'fill', { ...c, submit: true });
    await server.fails('expectation_failed', 'expect', { text: 'Sent', timeout_ms: 0 });
    assert.match((await save('halves')).leftOut.join(), /The last expect: it failed/);
    assert.deepEqual(stepsOf('halves'), [open(url), step('fill_form', { fields: [a] }), step('fill', c)]);
  });

  it('keeps the fields that were entered after one that failed late', async () => {
    const url = site.page('<input id="a" onblur="this.value = \'\'"><input id="b">');
    const [a, b] = ['#a', '#b'].map((selector) => ({ selector, value: 'text' }));
    await server.ok('open_url', { url });
    await server.fails('value_rejected', 'fill_form', { fields: [a, b] });
    await save('late');
    assert.deepEqual(stepsOf('late'), [open(url), step('fill_form', { fields: [b] })]);
  });

  it('replays typed text that looks like a variable as it was typed', async () => {
    await server.ok('open_url', { url: site.page('<input oninput="document.title = this.value.length">') });
    await server.ok('fill', { selector: 'input', value: '{{name}}' });
    await server.ok('expect', { title_contains: '8' });
    await save('braces');
    assert.equal(await statusOf('braces'), 'passed');
  });

  it('follows a new tab and the way back', async () => {
    const help = site.page('<h1>Help</h1>');
    const { tab } = await server.ok('open_url', { url: site.page(`<a href="${help}" target="_blank">Manual</a>`) });
    await server.ok('click', { selector: 'a' });
    await server.ok('expect', { text: 'Help' });
    await server.ok('expect', { text: 'Manual', tab_id: tab.id });
    await save('tabs');
    assert.deepEqual(
      stepsOf('tabs').map(({ opensTab, tab }) => opensTab ?? tab),
      [undefined, true, undefined, 1],
    );
    assert.equal(await statusOf('tabs'), 'passed');
  });

  it('gives each password a name of its own, and names what it leaves out', async () => {
    const { snapshot } = await server.ok('open_url', { url: serveShop(site), snapshot: true });
    const selector = refOf(snapshot, 'textbox Password');
    await server.ok('type', { selector, text: 'wrong-one' });
    await server.ok('expect', { selector, value: 'wrong-one' });
    await server.ok('fill', { selector, value: PASSWORD });
    const { leftOut, note } = await save('passwords');
    const entered = stepsOf('passwords').map(({ args }) => args.text ?? args.value);
    assert.deepEqual(entered, [undefined, '{{secret:PASSWORD_2}}', '{{secret:PASSWORD}}']);
    assert.deepEqual(leftOut, ['expect after step 1: it holds the value of a password field.']);
    assert.match(note, /set PASSWORD_2 in/);
  });

  it('writes no password that the page or its address repeats', async () => {
    await server.ok('open_url', { url: site.page('<input type="password" oninput="document.title = this.value">') });
    await server.ok('fill', { selector: 'input', value: 'echoed-key' });
    await server.ok('expect', { title_contains: 'echoed-key' });
    await server.ok('open_url', { url: `${site.origin}/?key=echoed-key`, new_tab: false });
    const { leftOut, note } = await save('echo');
    assert.ok(!readFileSync(space.pathOf('echo'), 'utf8').includes('echoed-key'));
    assert.equal(leftOut.length, 1);
    assert.match(note, /secret in step 2/);
  });

  it('keeps no secret among the hints of a recording or of a run', async () => {
    const list = `<div role="listbox" onclick="event.target.ariaSelected = true"><p role="option" data-value="a">${PASSWORD}</div>`;
    await server.ok('open_url', { url: site.page(`${list}<button>Go</button>`) });
    await server.ok('select_option', { selector: 'div', option: 'a' });
    await server.ok('hover', { selector: 'button' });
    await save('hinted');
    const hints = join(space.env.ARC_MCP_STATE_DIR, 'hints');
    assert.equal(await statusOf('hinted'), 'passed');
    const kept = readdirSync(hints).map((name) => readFileSync(join(hints, name), 'utf8'));
    for (const text of [readFileSync(space.pathOf('hinted'), 'utf8'), kept.join()]) {
      assert.match(text, /"button": \{/);
      assert.doesNotMatch(text, /hunter2/);
    }
  });

  it('makes given steps lasting with what it learnt when they were tried', async () => {
    const url = site.page('<input type="password" id="p" aria-label="Key"><button>Open</button>');
    const { snapshot, tab } = await server.ok('open_url', { url, snapshot: true });
    const tried = [
      step('fill', { selector: '#p', value: 'sesame', tab_id: tab.id }),
      step('click', { selector: refOf(snapshot, 'button Open') }),
    ];
    await server.ok('batch', { steps: tried });
    await save('draft', { steps: [open(url), ...tried] });
    assert.deepEqual(
      stepsOf('draft')
        .slice(1)
        .map(({ args }) => args),
      [{ selector: '#p', value: '{{secret:PASSWORD_2}}' }, { selector: 'role=button[name="Open"]' }],
    );
  });

  it('refuses steps that could not run, naming the step', async () => {
    const cases = [
      [[...HOME, step('run_flows')], /steps\[1\]\.tool: run_flows cannot be a step/],
      [[...HOME, step('flow', { action: 'list' })], /flow cannot be a step/],
      [[...HOME, step('click', { selectr: 'a' })], /steps\[1\].*Unknown argument selectr/],
      [[...HOME, step('click', { selector: 'ref=e9999' })], /Step 1: no lasting selector/],
      [[step('click', { selectr: 'a' })], /steps\[0\].*Unknown argument selectr/],
      [[], /at least 1/],
    ];
    for (const [steps, message] of cases) {
      assert.match(
        (await server.fails('invalid_arguments', 'flow', { action: 'save', name: 'bad', steps })).error,
        message,
      );
    }
    assert.ok(!existsSync(space.pathOf('bad')));
  });

  it('saves a part that opens no page, which then runs inside another flow and not by itself', async () => {
    const url = site.page('<form action="/greet"><input name="who"></form>');
    const part = await save('greet', { steps: [step('fill', { selector: 'input', value: '{{WHO}}', submit: true })] });
    assert.match(part.note, /only inside another flow, as the step \{"use": "greet"\}/);

    const arrives = step('expect', { url_contains: '/greet' });
    await save('greets-ada', { steps: [open(url), { use: 'greet', with: { WHO: 'Ada' } }, arrives] });
    assert.equal(await statusOf('greets-ada'), 'passed');
    assert.equal(site.requestsTo('/greet')[0].url, '/greet?who=Ada');
    const { error } = await server.fails('invalid_file', 'flow', { action: 'export', name: 'greet' });
    assert.match(error, /steps\[0\]: The first step must be open_url/);
  });

  it('lets no name leave the folder', async () => {
    for (const name of ['../out', '/tmp/out', 'a/b', 'a\\b', '..', '.hidden', 'x\0y', 'x'.repeat(300)]) {
      await server.fails('invalid_arguments', 'flow', { action: 'save', name, steps: HOME });
      await server.fails('invalid_arguments', 'flow', { action: 'delete', name, confirm: true });
      await server.fails('invalid_arguments', 'run_flows', { names: [name] });
    }
    assert.deepEqual(readdirSync(space.folder).sort(), ['flows', 'secrets.env', 'state']);
  });

  it('overwrites and deletes only with confirm', async () => {
    await save('kept', { steps: HOME });
    await save('kept', { steps: HOME });
    const other = { action: 'save', name: 'kept', steps: [...HOME, sees('x')] };
    await server.fails('confirmation_required', 'flow', other);
    await server.fails('confirmation_required', 'flow', { action: 'delete', name: 'kept' });
    assert.equal(stepsOf('kept').length, 1);
    await server.ok('flow', { ...other, confirm: true });
    assert.equal(stepsOf('kept').length, 2);
    await server.ok('flow', { action: 'delete', name: 'kept', confirm: true });
    await server.fails('not_found', 'flow', { action: 'get', name: 'kept' });
  });

  it('overwrites in one step, so that a reader who has begun gets the old flow whole', async () => {
    await save('replaced', { steps: HOME });
    const reader = openSync(space.pathOf('replaced'), 'r');
    await save('replaced', { steps: [...HOME, sees('More')], confirm: true });
    assert.deepEqual(JSON.parse(readFileSync(reader, 'utf8')).steps, HOME);
    closeSync(reader);
    assert.equal(stepsOf('replaced').length, 2);
  });

  it('asks the person where the client can, and their no outweighs confirm', async (t) => {
    const client = new Client({ name: 'test', version: '0' }, { capabilities: { elicitation: { form: {} } } });
    const answers = ['decline', 'accept'];
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: answers.shift(), content: {} }));
    const asking = await startServer(space.env, client);
    t.after(asking.stop);
    const path = space.write('asked', HOME);
    await asking.fails('confirmation_required', 'flow', { action: 'delete', name: 'asked', confirm: true });
    assert.ok(existsSync(path));
    await asking.ok('flow', { action: 'delete', name: 'asked' });
    assert.ok(!existsSync(path));

    space.write('asked', HOME);
    client.setRequestHandler(ElicitRequestSchema, () => Promise.reject(new Error('No window to ask in')));
    const unanswered = await asking.fails('confirmation_required', 'flow', { action: 'delete', name: 'asked' });
    assert.deepEqual([/No answer came/.test(unanswered.error), existsSync(path)], [true, true]);
  });

  it('reads a file as an editor saves it, and says where a broken one is wrong', async () => {
    const clean = readFileSync(space.write('edited', [...HOME, sees('Grüße')]), 'utf8');
    const get = { action: 'get', name: 'edited' };
    const { flow } = await server.ok('flow', get);
    writeFileSync(space.pathOf('edited'), `\ufeff${clean.replaceAll('\n', '\r\n')}`);
    assert.deepEqual((await server.ok('flow', get)).flow, flow);
    const broken = [
      [clean.replace('"edited",', '"edited"'), /edited\.flow\.json is not valid JSON at line 4, column 3/],
      [`// Mine\n${clean}`, /line 1, column 1: JSON allows no comments/],
      [clean.replace(/]\s*}\s*$/, '],}'), /remove the comma before this bracket/],
      [clean.replace('"version": 1', '"version": 2, "more": 1'), /edited\.flow\.json has version 2/],
      [clean.replace('"expect"', '"expct"'), /edited\.flow\.json cannot be used\. steps\[1\]\.tool/],
      [clean.replace('"text"', '"tab_id"'), /steps\[1\]\.args\.tab_id/],
      [Buffer.from(clean, 'utf16le'), /save it as UTF-8/],
    ];
    for (const [content, message] of broken) {
      writeFileSync(space.pathOf('edited'), content);
      assert.match((await server.fails('invalid_file', 'flow', get)).error, message);
    }
  });

  it('lists by page, and one bad file hides no other', async () => {
    for (const name of ['p1', 'p2', 'p3']) space.write(name, HOME, { suite: 'paged' });
    writeFileSync(space.pathOf('p0'), '{');
    const page = await server.ok('flow', { action: 'list', suite: 'paged', limit: 1, offset: 1 });
    assert.deepEqual([page.flows, page.total, page.nextOffset], [[{ name: 'p2', suite: 'paged', steps: 1 }], 3, 2]);
    assert.ok(page.invalid.some(({ name }) => name === 'p0'));
  });

  it('imports a Chrome DevTools recording that then runs', async () => {
    const sample = readFileSync(new URL('samples/recorder.json', import.meta.url), 'utf8');
    const path = join(space.folder, 'recording.json');
    serveShop(site);
    writeFileSync(path, sample.replaceAll('http://localhost:3000', site.origin));
    const { name, leftOut } = await server.ok('flow', { action: 'import', path });
    assert.equal(name, 'sign-in-to-the-shop');
    assert.deepEqual(
      leftOut.map((line) => line.split(':')[0]),
      ['steps[0] (setViewport)', 'steps[13] (waitForExpression)'],
    );
    assert.deepEqual(
      stepsOf(name)
        .filter(({ tool }) => tool === 'press_key')
        .map(({ args }) => args.key),
      ['Shift+Tab', 'Enter'],
    );
    assert.ok(!readFileSync(space.pathOf(name), 'utf8').includes('hunter2'));
    assert.equal(await statusOf(name), 'passed');

    await server.fails('invalid_file', 'flow', { action: 'import', path: space.pathOf(name) });
    await server.fails('blocked', 'flow', { action: 'import', path: join(space.folder, '..', 'recording.json') });
  });

  it('names each step that an export cannot do, and makes the test fail there', async () => {
    const script = step('execute_javascript', { code: 'A.click(A.one("a"))' });
    space.write('partial', [...HOME, script, step('snapshot'), sees('End')]);
    const { code, leftOut } = await server.ok('flow', { action: 'export', name: 'partial' });
    assert.deepEqual(
      leftOut.map((line) => line.split(':')[0]),
      ['steps[1] (execute_javascript)', 'steps[2] (snapshot)'],
    );
    assert.match(code, /throw new Error\(.Write this by hand\. steps\[1\] \(execute_javascript\)/);
  });

  it('offers flows as resources, and both prompts', async () => {
    space.write('with space', HOME);
    const read = async (uri) => JSON.parse((await server.client.readResource({ uri })).contents[0].text);
    assert.ok((await read('arc-control://flows')).flows.some(({ name }) => name === 'with space'));
    assert.deepEqual((await read('arc-control://flow/with%20space')).flow.steps, HOME);
    const textOf = async (name, given) =>
      (await server.client.getPrompt({ name, arguments: given })).messages[0].content.text;
    assert.match(
      await textOf('write_flows', { url: 'localhost:3000', source: 'api.yaml' }),
      /api\.yaml.*batch.*Show.*save/s,
    );
    assert.match(await textOf('triage_failures', { run_id: 'r1' }), /action: triage and run_id: "r1"/);
  });
});
