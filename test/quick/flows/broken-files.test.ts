import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { open, step, workspace } from '../../flows/shop.ts';
import { startServer } from '../../support/server.ts';

const start = open('http://127.0.0.1/never');
const fill = (value) => step('fill', { selector: 'input', value });

describe('a broken flow or environment is refused with its file and the place', () => {
  const { env, write } = workspace();
  let server;
  before(async () => {
    // With no browser to start, a flow that got as far as running would fail in another way.
    server = await startServer({ ...env, ARC_MCP_CHROMIUM: 'no-such-browser' });
    write('fine', [start]);
    write('part', [start, fill('{{WHO}}')]);
    write('loop', [start], { setup: 'broken' });
  });
  after(() => server.stop());

  const saveCode = step('get_page_content', {}, { saveAs: { CODE: 'text' } });
  const badSchema = step('http_request', { url: start.args.url, schema: { type: 'nmber' } });
  const BROKEN = {
    'a flow that is not there': [[start, { use: 'nameless' }], /steps\[1\]: No flow is named nameless/],
    'a setup that is not there': [[start], /setup: No flow is named nobody/, { setup: 'nobody' }],
    'a misspelt key': [[start, { use: 'fine', whith: {} }], /steps\[1\]: .*whith/],
    'a bad schema': [[start, badSchema], /steps\[1\]: schema/],
    'a variable that is saved too late': [[start, fill('{{CODE}}'), saveCode], /steps\[1\]: .*variable CODE/],
    'a variable of an included flow': [
      [start, start, { use: 'part', with: { HWO: 'Ada' } }],
      /steps\[2\] uses \S+part\.flow\.json, steps\[1\]: .*variable WHO/,
    ],
    'a secret that is not set': [[start, start, fill('{{secret:PIN}}')], /steps\[2\]: .*secret PIN/],
    'a file that is not there': [
      [start, step('upload_file', { selector: 'input', paths: ['gone.txt'] })],
      /steps\[1\]: .*no file at .*gone\.txt/,
    ],
    'a start with no page': [[fill('Ada')], /steps\[0\]: The first step/],
  };
  for (const [what, [steps, place, more]] of Object.entries(BROKEN)) {
    it(what, async () => {
      const path = write('broken', steps, more);
      const { error } = await server.call('run_flows', { names: ['fine', 'broken'] });
      assert.ok(error.includes(`${path} cannot be`), error);
      assert.match(error, place);
    });
  }

  it('a circle, also among all flows', async () => {
    write('broken', [start, { use: 'loop' }]);
    const { error } = await server.fails('invalid_file', 'run_flows');
    assert.match(error, /loop\.flow\.json cannot be used\. setup: .*circle: broken -> loop -> broken\./);
  });

  const writeEnvironment = (content) =>
    writeFileSync(
      join(env.ARC_MCP_FLOWS_DIR, 'phone.environment.json'),
      JSON.stringify({ version: 1, name: 'phone', ...content }),
    );

  it('an unknown device', async () => {
    writeEnvironment({ emulate: { device: 'iFone 15' } });
    const { error } = await server.fails('invalid_file', 'run_flows', { names: ['fine'], environment: 'phone' });
    assert.match(error, /phone\.environment\.json cannot be used\. emulate\.device: .*"iFone 15".*"iPhone 15"/);
  });

  it('a variable that the environment lacks', async () => {
    writeEnvironment({ variables: { OTHER: 'x' }, emulate: { device: 'iphone 15' } });
    const { error } = await server.fails('not_found', 'run_flows', { names: ['part'], environment: 'phone' });
    assert.match(error, /part\.flow\.json cannot be run\. steps\[1\]: .*WHO\. Set it in \S+phone\.environment\.json/);
  });
});
