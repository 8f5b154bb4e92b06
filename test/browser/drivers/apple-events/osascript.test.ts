import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { execa } from 'execa';
import { Worker } from '../../../../src/drivers/apple-events/worker.ts';
import { source } from '../../../../src/generated/jxa-arc.ts';
import { startArc } from '../../../support/arc/index.ts';

const { REAL_OSASCRIPT } = process.env;
const REQUEST = { appName: 'Arc', name: 'ping', args: {}, expires: 0 };
const WITHOUT_ARC = /^not-(?:installed|running)$/;

// These hold wherever Arc is closed or absent, so they can run under the real program on any Mac.
describe(`the worker under ${REAL_OSASCRIPT ?? "the stand-in's osascript"}`, { timeout: 120_000 }, () => {
  let arc;
  let program = REAL_OSASCRIPT;
  before(async () => {
    if (REAL_OSASCRIPT) return;
    arc = await startArc();
    await arc.person.quit();
    program = arc.env.ARC_MCP_OSASCRIPT;
  });
  after(() => arc?.stop());

  function start(test, mode) {
    const worker = new Worker(execa, program, source, mode);
    test.after(() => worker.kill());
    return worker;
  }

  it('greets, and answers one request after another, however long', async (test) => {
    const worker = start(test, 'worker');
    assert.equal(await worker.ready, true, worker.stderr);
    for (const text of ['', 'é日本語🙂\n\u2028'.repeat(20_000), 'after']) {
      const reply = await worker.ask({ ...REQUEST, args: { text } });
      assert.match(String(reply?.error.reason), WITHOUT_ARC, worker.stderr);
    }
  });

  it('answers once in one-shot mode', async (test) => {
    const worker = start(test, 'one-shot');
    assert.match(String((await worker.ask(REQUEST))?.error.reason), WITHOUT_ARC, worker.stderr);
  });

  it('answers requests that arrive together, and exits at the end of its input', async () => {
    const input = `${JSON.stringify(REQUEST)}\n`.repeat(3);
    const args = ['-l', 'JavaScript', '-e', `${source};bundle.serve()`];
    const { stdout } = await execa(program, args, { input, timeout: 60_000 });
    const [greeting, ...replies] = stdout.trim().split('\n');
    assert.deepEqual([greeting, replies.map((line) => JSON.parse(line).wasSent)], ['"ready"', [false, false, false]]);
  });
});
