import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { Composer } from '../../../src/flows/composition.ts';
import { exportFlow } from '../../../src/flows/export/playwright.ts';
import { fingerprintOf } from '../../../src/flows/fingerprint.ts';
import { open, step, workspace } from '../../flows/shop.ts';

it('reads a picture from the folder of the flow that has the step', async () => {
  const { env, folder, write } = workspace();
  write('part', [step('expect', { screenshot: '{{PAGE}}.png' })]);
  const steps = [
    open('http://localhost/'),
    step('expect', { screenshot: 'a.png' }),
    { use: 'part', with: { PAGE: 'b' } },
  ];
  const file = join(folder, 'outer.flow.json');
  writeFileSync(file, JSON.stringify({ version: 1, name: 'outer', steps }));
  const { flow } = await new Composer(env.ARC_MCP_FLOWS_DIR).load({ name: 'outer', file });
  const pictures = flow.steps.slice(1).map(({ args }) => args.screenshot);
  assert.deepEqual(pictures, [join(folder, 'a.png'), join(env.ARC_MCP_FLOWS_DIR, 'b.png')]);
});

it('tells visual failures apart by what was seen, and not by wording or by the checkout', () => {
  const printOf = (code, text, error = 'Some words.', screenshot = '/one/a.png') =>
    fingerprintOf(step('expect', { screenshot }), { code: 'expectation_failed', error, cause: { code, text } });
  assert.equal(printOf('picture_differs', 'a.png'), printOf('picture_differs', 'a.png', 'Others.', '/two/a.png'));
  const prints = [
    printOf('picture_differs', 'a.png'),
    printOf('picture_differs', 'b.png'),
    printOf('picture_size', 'a.png'),
    printOf('inaccessible', 'label'),
    printOf('inaccessible', 'image-alt, label'),
  ];
  assert.equal(new Set(prints).size, prints.length);
});

it('does not export a visual check as a test that checks less', () => {
  const checks = [{ accessible: true }, { screenshot: 'a.png' }].map((args) =>
    step('expect', { selector: 'p', ...args }),
  );
  const { code, leftOut } = exportFlow(
    { version: 1, name: 'home', steps: [open('http://localhost/'), ...checks] },
    [],
    { flowsDir: '/flows', parse: ({ args }) => args },
  );
  assert.match(leftOut.join('\n'), /steps\[1\].*accessible.*\nsteps\[2\].*screenshot/);
  assert.doesNotMatch(code, /toBeVisible/);
});
