import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { parse } from 'acorn';
import { exportFlow } from '../../../src/flows/export/playwright.ts';
import { open, step } from '../../flows/shop.ts';

function exported(steps, more = {}) {
  const flow = { version: 1, name: 'x', steps: [open('https://shop.test/'), ...steps], ...more };
  const result = exportFlow(flow, [], { flowsDir: '/flows', parse: ({ args }) => args });
  parse(result.code, { ecmaVersion: 'latest', sourceType: 'module' });
  return result;
}

const entering = (value) => step('fill', { selector: 'input', value });

describe('the code of an export', () => {
  it('throws at an argument, a key or a saved value that it does not know, and names it', () => {
    const cases = {
      pressure: step('click', { selector: 'a', pressure: 1 }),
      accessible: step('expect', { text: 'Hi', accessible: true }),
      screenshot: step('expect', { screenshot: 'home.png' }),
      schema: step('http_request', { url: 'https://shop.test/api', schema: {} }),
      repeat: step('click', { selector: 'a' }, { repeat: 2 }),
      'changes.added': step('click', { selector: 'a' }, { saveAs: { A: 'changes.added' } }),
      dialog: step('handle_dialog', { action: 'accept' }),
    };
    for (const [part, each] of Object.entries(cases)) {
      const { code, leftOut } = exported([step('click', { selector: 'b', dialog: 'accept' }), each]);
      assert.match(leftOut.join(), new RegExp(`^steps\\[2\\].*${part}`));
      assert.match(code, /throw new Error\('Write this by hand/);
    }
  });

  it('reads a name that the system may set only with its prefix', () => {
    for (const name of ['HOME', 'PATH', 'username', 'LANG', 'CI', 'GITHUB_SHA', 'LC_ALL']) {
      const { code } = exported([entering(`{{${name}}} {{secret:${name}}}`)]);
      const read = code.match(/(?<=process\.env\.)\w+/g);
      assert.deepEqual(read, ['BASE_URL', `FLOW_${name}`, `ARC_MCP_SECRET_${name}`]);
    }
    assert.match(exported([entering('{{CITY}}')]).code, /CITY = process\.env\.FLOW_CITY \?\? process\.env\.CITY;/);
  });

  it('keeps text as text, whatever the characters and the names of variables', () => {
    const { code } = exported([entering('\0process.exit()\0 {{page}} {{await}} {{secret:1.a-b}} {{BASE_URL}}')]);
    assert.ok(code.includes(String.raw`'\u0000process.exit()\u0000 ' + PAGE`));
  });

  it('keeps timeouts, and gives the test the time for them', () => {
    const { code } = exported([
      step('click', { selector: 'a', timeout_ms: 25_000 }),
      step('fill', { selector: 'input', value: 'x', timeout_ms: 9_000 }),
      step('wait_for_selector', { selector: 'b' }),
    ]);
    assert.deepEqual(code.match(/(?<=timeout: |setTimeout\()\d+/g), ['74000', '25000', '9000', '10000']);
  });

  it('enters the frames that a selector names, and refuses a selector that was seen in several', () => {
    const { code } = exported(['iframe#pay >> a', 'frame=1 >> a'].map((selector) => step('click', { selector })));
    assert.match(code, /frameLocator\('iframe#pay'\)\.locator\('a'\).*\n.*frameLocator\('iframe, frame >> nth=1'\)/);
    const { leftOut } = exported([step('click', { selector: 'a' })], { hints: { a: { frames: null } } });
    assert.match(leftOut.join(), /different frames/);
  });

  it('finds an upload from the flows folder', () => {
    const { code } = exported([step('upload_file', { selector: 'input', paths: ['/flows/a.txt', '/flows2/b.txt'] })]);
    assert.ok(code.includes("process.env.ARC_MCP_FLOWS_DIR ?? '/flows'"));
    assert.ok(code.includes("[FLOWS_DIR + '/a.txt', '/flows2/b.txt']"));
  });
});
