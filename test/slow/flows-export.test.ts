import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { exportProject } from '../flows/playwright.ts';
import { buyCoffee, open, PASSWORD, refOf, sees, serveShop, step, workspace } from '../flows/shop.ts';
import { App } from '../support/drivers.ts';
import { startSite } from '../support/site.ts';
import { widgetPage } from '../support/widgets/index.ts';
import { passingFlows, writeComposedFlows } from './export/cases.ts';
import { LIST_PAGE, LISTS } from './export/lists.ts';
import { POINTER_CALLS, POINTER_PAGE } from './export/pointer.ts';
import { everyKindOfStep, FORM, TRICKY, WIDGETS } from './export/widgets.ts';

const { env, write } = workspace();
const chromium = new App('chromium');
const arc = new App('arc');
const said = (text) => step('expect', { selector: 'output', text, exact: true });
const exported = (name) => chromium.ok('flow', { action: 'export', name });

/** Flows that are saved from what a session did, and exported with no run. */
async function recordFlows() {
  await buyCoffee(arc, serveShop(arc.site));
  await arc.ok('flow', { action: 'save', name: 'checkout' });

  const url = chromium.site.page(FORM);
  const { snapshot } = await chromium.ok('open_url', { url, snapshot: true });
  const fill = (selector, value) => step('fill', { selector, value });
  const fields = Object.entries({ Answer: 'true', News: false, Monthly: true, Fit: 'Loose' });
  const steps = [
    fill('label=Name', 'Ada'),
    step('fill_form', { fields: fields.map(([label, value]) => ({ selector: `label=${label}`, value })) }),
    fill('label=Size', 'Large'),
    fill('label=Colour', 'Red'),
    step('click', { selector: 'text=Send' }),
    sees('a@b.test,Ada,,true,false,true,Large,Loose,Red', 2000),
  ];
  await chromium.ok('fill', { selector: refOf(snapshot, 'textbox Email'), value: 'a@b.test' });
  await chromium.ok('batch', { steps });
  await chromium.ok('flow', { action: 'save', name: 'recorded' });
  const start = [open(url), fill('label=Email', 'a@b.test')];
  await chromium.ok('flow', { action: 'save', name: 'drafted', steps: [...start, ...steps] });
  write('never-run', [...start, fill('label="Name"', 'Ada'), ...steps.slice(1)]);

  await chromium.open(POINTER_PAGE);
  await chromium.ok('batch', { steps: POINTER_CALLS.flatMap(([tool, args, text]) => [step(tool, args), said(text)]) });
  assert.equal((await chromium.ok('flow', { action: 'save', name: 'pointer' })).leftOut, undefined);
}

/** Flows that are written as files, so that all which the export knows of them comes from a run. Gives their names. */
async function writeAndRunFlows() {
  const { site } = chromium;
  const file = join(env.ARC_MCP_FLOWS_DIR, 'note.txt');
  writeFileSync(file, 'A note');
  site.page('Second', { path: '/second' });
  const flows = {
    ...passingFlows(site),
    widgets: everyKindOfStep(site.page(WIDGETS), file),
    // Hints are kept by selector, so each list gets one of its own.
    lists: Object.entries(LISTS).flatMap(([name, [html, steps, chosen]]) => [
      step('open_url', { url: site.page(html.replace('id="field"', `id="${name}"`) + LIST_PAGE), new_tab: false }),
      ...steps.map(({ tool, args }) => step(tool, { ...args, selector: `#${name}` })),
      said(chosen),
    ]),
    libraries: [
      open(site.page(await widgetPage(site, 'booking'))),
      step('select_option', { selector: 'label=City', option: 'Oslo' }),
      step('select_option', { selector: 'label=Cabin', option: 'business' }),
      step('click', { selector: 'text=Next' }),
      step('click', { selector: 'text=Review' }),
      sees('Oslo, Business', 5000),
    ],
  };
  for (const [name, steps] of Object.entries(flows)) write(name, steps, { description: TRICKY, suite: 'all kinds' });
  writeComposedFlows(site, write);
  const names = [...Object.keys(flows), 'composed'];
  await chromium.ok('environment', { action: 'set', name: 'local', variables: { REST: 'da', USER: 'ada' } });
  let run = await chromium.call('run_flows', { names: [...names, 'pointer'], environment: 'local' });
  while (run.status === 'running') run = await chromium.call('runs', { action: 'get', timeout_ms: 30_000 });
  assert.deepEqual(
    run.results.flatMap(({ failure }) => failure ?? []),
    [],
  );
  return names;
}

describe('exported flows, in one run of Playwright Test', () => {
  let names, outcomes, broken;
  before(async () => {
    await Promise.all([chromium.start({ env }), arc.start({ env })]);
    await recordFlows();
    names = await writeAndRunFlows();
    write('unseen', [open(chromium.site.page(WIDGETS)), sees('Unseen')]);

    broken = await startSite();
    serveShop(broken, { isBroken: true });
    serveShop(arc.site.other, { skin: 'redesign' });
    const variant = async (name, variables) =>
      `const process = ${JSON.stringify({ env: variables })};\n${(await exported(name)).code}`;
    const files = {
      'elsewhere.spec.js': await variant('checkout', { PASSWORD, BASE_URL: arc.site.other.origin }),
      'broken.spec.js': await variant('checkout', { PASSWORD, BASE_URL: broken.origin }),
      'shell-user.spec.js': await variant('user', { USER: 'ada' }),
    };
    const all = [...names, 'checkout', 'recorded', 'drafted', 'never-run', 'pointer', 'unseen'];
    const run = await exportProject(chromium, all, { files });
    ({ outcomes } = await run({
      env: { REST: 'da', USER: 'root', FLOW_USER: 'ada', ARC_MCP_SECRET_PASSWORD: PASSWORD },
    }));
  });
  after(() => Promise.all([chromium.stop(), arc.stop(), broken?.stop()]));

  const PASSING = {
    widgets: 'do what the flow does for every kind of step and selector, and keep text as text',
    pointer: 'keep points, modifiers, paths, several options and typing at the focus',
    lists: 'pick the option that the flow picks, in every kind of list',
    libraries: 'pick options in the lists of real libraries',
    settle: 'keep a quiet period',
    typing: 'type at the end of every kind of field',
    frames: 'act and look in nested and cross-origin frames',
    tabs: 'go back to the tab that the flow goes back to when one closes',
    values: 'save values and make a unique one',
    requests: "send requests with the page's cookies, and save from their responses",
    uploads: 'upload a file that is beside the flow',
    composed: 'include a setup and the flows that are used',
    checkout: 'repeat what was recorded over Apple Events, with a secret from ARC_MCP_SECRET_',
  };
  for (const [name, title] of Object.entries(PASSING)) it(title, () => assert.equal(outcomes[name], 'passed'));

  it('use plain calls, and no helper, for the elements that were seen', async () => {
    for (const name of ['recorded', 'drafted']) {
      const { code } = await exported(name);
      for (const call of [
        "getByLabel('Email').fill('a@b.test')",
        "getByLabel('Answer').fill('true')",
        "getByLabel('News').uncheck()",
        "getByLabel('Monthly').check()",
        "getByLabel('Fit').selectOption('Loose')",
        "getByLabel('Size').selectOption('Large')",
        "getByRole('option', { name: 'Red' }).click()",
        "getByText('Send').click()",
      ]) {
        assert.ok(code.includes(`await page.${call};`), `${call} is not in ${code}`);
      }
      assert.equal(outcomes[name], 'passed');
    }
    for (const name of [...names, 'checkout', 'recorded', 'pointer']) {
      const { code, note, leftOut } = await exported(name);
      assert.doesNotMatch(code, /^(?:async )?function |nth-of-type/m);
      assert.deepEqual([note, leftOut], [undefined, undefined]);
    }
  });

  it('pass with guesses for a flow that was never run, and say so', async () => {
    assert.equal(outcomes['never-run'], 'passed');
    assert.match((await exported('never-run')).note, /guess at label=Email/);
  });

  it('pass on a restyled application at another address, and fail on a broken one or on hidden text', () => {
    assert.deepEqual([outcomes.elsewhere, arc.site.other.requestsTo('/api/order').length], ['passed', 1]);
    assert.match(outcomes.broken, /Thank you/);
    assert.match(outcomes.unseen, /Unseen/);
  });

  it("never take the shell's USER, and ask for the variable", () => {
    assert.equal(outcomes.user, 'passed');
    assert.match(outcomes['shell-user'], /Set the environment variable FLOW_USER\./);
  });
});
