import assert from 'node:assert/strict';
import { it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { runningFlows } from '../../flows/runs.ts';
import { open, PASSWORD, sees, step } from '../../flows/shop.ts';
import { onEveryEngine } from '../../support/drivers.ts';
import { LATE_REJECTION } from '../../support/late-rejection.ts';

const CLICK = step('click', { selector: 'button' });

function declare(app, { run }) {
  function silentlyBroken() {
    app.site.file('{}', 'application/json', { path: '/save', status: 500 });
    const next = app.site.page(`<button onclick="Promise.reject(new Error('Late')); innerText = 'Done'">Go</button>`);
    const first = app.site.page(`<input><button onclick="save(); cart.save()">Save</button><script>
      async function save() {
        console.error('Only logged');
        await fetch('/save?token=abcdefgh12345678', { method: 'POST' });
        document.body.append('Saved');
        setTimeout(() => { throw new Error(document.querySelector('input').value) });
      }</script>`);
    const fill = step('fill', { selector: 'input', value: '{{secret:PASSWORD}}' });
    const later = step('expect', { text: 'Saved', timeout_ms: 5000 });
    return [open(first), fill, CLICK, later, open(next), CLICK, sees('Done', 5000)];
  }

  it('lists the exceptions and failed requests of a pass, from every tab and masked', async () => {
    const { status, pageErrors } = await run(silentlyBroken());
    assert.equal(status, 'passed');
    const texts = pageErrors.exceptions.map(({ text }) => text);
    const wording = app.driver === 'safari' ? "Can't find variable: cart" : 'cart is not defined';
    assert.equal(texts[0], `Uncaught ReferenceError: ${wording}`);
    assert.equal(texts.at(-1), 'Uncaught (in promise) Error: Late');
    assert.ok(!JSON.stringify(pageErrors).includes(PASSWORD.slice(0, 7)) && !texts.includes('Only logged'));
    assert.deepEqual(pageErrors.failedRequests, [
      { method: 'POST', url: `${app.site.origin}/save`, type: 'fetch', status: 500 },
    ]);
    assert.equal(pageErrors.missing?.length, app.devtools ? undefined : 1);
  });

  // The rest does not depend on the engine.
  if (app.driver === 'safari') return;

  it('fails for them when asked to, and passes a clean page', async () => {
    const strict = { fail_on_page_errors: true };
    const { status, failure } = await run(silentlyBroken(), strict);
    assert.deepEqual([status, failure.code, failure.failedIndex], ['failed', 'page_error', 6]);
    assert.equal((await run([open(app.site.page('<script>console.error("Hm")</script>'))], strict)).status, 'passed');
  });

  if (app.devtools) {
    it('lists a request that fails after the last step, and the exception of a tab that no step used', async () => {
      const late = app.site.route('/late', (_, response) => sleep(900).then(() => response.writeHead(500).end()));
      const saving = app.site.page(`<p>Saved</p><script>fetch('${late}', { method: 'POST' })</script>`);
      assert.equal((await run([open(saving), sees('Saved')])).pageErrors.failedRequests[0].url, late);

      const link = app.site.page(`<a target="_blank" href="${app.site.page('<script>cart.save()</script>')}">Go</a>`);
      const { pageErrors } = await run([open(link), step('click', { selector: 'a' })]);
      assert.match(pageErrors.exceptions[0].text, /cart is not defined/);
    });

    it('lists a rejection that a busy page had yet to report when the last step passed', async () => {
      const { pageErrors } = await run([open(app.site.page(LATE_REJECTION)), sees('Done', 5000)]);
      assert.match(pageErrors?.exceptions[0].text ?? '', /Behind other work/);
    });
  }

  it('keeps the evidence of every attempt that failed', async () => {
    const answers = ['First', 'Second', 'Yes'];
    const url = app.site.route('/moody', (_, response) =>
      response.setHeader('content-type', 'text/html').end(answers.shift()),
    );
    const { status, failure, earlierFailures } = await run([open(url), sees('Yes')], { retries: 2 });
    assert.equal(status, 'flaky');
    const read = async (uri) => (await app.server.client.readResource({ uri })).contents[0];
    const outlines = [];
    for (const { evidence, screenshot } of [...earlierFailures, failure]) {
      outlines.push(JSON.parse((await read(evidence)).text).outline);
      assert.ok((await read(screenshot)).blob);
    }
    assert.deepEqual(outlines, ['First', 'Second']);
  });

  const add = (file) => `document.head.append(Object.assign(document.createElement('script'), { src: '${file}' }))`;
  const LOADERS = {
    'a script that another one adds': (file, slowly) => add(slowly(add(file))),
    ...(app.devtools && {
      'a bare import': (file) => `import('${file}')`,
      'an import that follows a fetch': (file, slowly) => `fetch('${slowly('')}').then(() => import('${file}'))`,
    }),
  };
  for (const [name, load] of Object.entries(LOADERS)) {
    it(`clicks once, after ${name} has run`, async () => {
      const slowly = (code) =>
        app.site.route(`/${crypto.randomUUID()}.js`, async (_, response) => {
          await sleep(400);
          response.setHeader('content-type', 'text/javascript').end(code);
        });
      const handler = slowly(`document.querySelector('button').onclick = () => document.body.append(' Added.')`);
      const url = app.site.page(`<button>Add</button><script>onload = () => { ${load(handler, slowly)} }</script>`);
      const once = step('expect', { text: 'Add Added.', exact: true, timeout_ms: 500 });
      assert.equal((await run([open(url), CLICK, once])).failure, undefined);
    });
  }
}

runningFlows('what a flow met', declare, onEveryEngine);
