import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { Worker } from 'node:worker_threads';
import { bugCli } from '../bugs/shop.ts';
import { exportProject } from '../flows/playwright.ts';
import { workspace } from '../flows/shop.ts';
import { App } from '../support/drivers.ts';
import { runCli, startServer } from '../support/server.ts';
import { Agent } from './agent.ts';
import { startFaultyProxy } from './servers/faulty-proxy.ts';
import { startGitea, USER } from './servers/gitea.ts';
import { PASSWORD } from './servers/serve.ts';

const RUNS = Number(process.env.TEST_RUNS ?? 20);
/** Recorded as it is, and then made `{{$unique}}`, as a person would do in the file. */
const MARK = 'recorded-once';
const NOTES = `/${USER}/notes`;

const JOBS = {
  async 'make-repository'(agent, origin) {
    await agent.open(`${origin}/repo/create`);
    await agent.fill('textbox Repository Name', `r-${MARK}`);
    await agent.click('button Create Repository');
    await agent.call('expect', { url_contains: `/r-${MARK}`, text: 'Quick Guide' });
  },
  async 'open-issue'(agent, origin) {
    await agent.open(`${origin}${NOTES}/issues/new`);
    await agent.fill('textbox Title', `Door ${MARK}`);
    await agent.click('button Create Issue');
    await agent.call('expect', { title_contains: `Door ${MARK}` });
    await agent.click('button Close Issue');
    await agent.call('expect', { text: 'closed this issue' });
  },
  async comment(agent, origin) {
    await agent.open(`${origin}${NOTES}/issues/1`);
    await agent.fill('textbox Leave a comment', `Seen ${MARK}`);
    await agent.click('button Comment');
    await agent.call('expect', { selector: '.render-content', text: `Seen ${MARK}` });
  },
  async preview(agent, origin) {
    await agent.open(`${origin}${NOTES}/issues/new`);
    await agent.fill('textbox Leave a comment', '**Loud** words');
    await agent.click(/^\w+ Preview$/);
    await agent.call('expect', { selector: '.markup strong', text: 'Loud' });
  },
  async profile(agent, origin) {
    await agent.open(`${origin}/user/settings`);
    await agent.fill('textbox Location', `Town ${MARK}`);
    await agent.click('button Update Profile');
    await agent.call('expect', { text: 'Your profile has been updated' });
  },
};

/** By flow: the fault, and what the failure must show of it. */
const FAULTS = {
  comment: [{ request: /^POST .*\/comments/, status: 500 }, /expectation_failed.*\/comments[^}]*500/],
  preview: [
    { request: /^GET \/assets\/js\/index\.js/, edit: (code) => `window.config.planted.fault();${code}` },
    /Uncaught TypeError.*fault/,
  ],
  profile: [
    { request: /^GET \/user\/settings/, edit: (html) => html.replace(/(?=>Update Profile)/, ' disabled') },
    /not_actionable.*is disabled/,
  ],
};

describe('flows that were recorded on Gitea, in a hidden tab over Apple Events', () => {
  const space = workspace();
  const env = { ...space.env, ARC_MCP_SECRET_PASSWORD: PASSWORD };
  const run = async (...args) =>
    JSON.parse((await runCli(['run', ...args, '--json'], { env, timeoutMs: 300_000 })).stdout);
  let gitea;
  let proxy;

  before(async () => {
    gitea = await startGitea();
    proxy = await startFaultyProxy(gitea.origin);
    await gitea.api('/user/repos', { name: 'notes', auto_init: true });
    await gitea.api(`/repos${NOTES}/issues`, { title: 'The door sticks' });
    const arc = new App('arc');
    await arc.start({ env: space.env });
    const agent = new Agent(arc.server);
    try {
      await agent.open(`${proxy.origin}/user/login`);
      await agent.fill('textbox Username or Email Address', USER);
      await agent.fill('textbox Password', PASSWORD, { submit: true });
      await agent.expect({ title_contains: 'Dashboard' });
      await agent.call('flow', { action: 'save', name: 'sign-in' });
      for (const [name, job] of Object.entries(JOBS)) {
        await job(agent, proxy.origin);
        const { path, leftOut } = await agent.call('flow', { action: 'save', name, setup: 'sign-in', suite: 'jobs' });
        assert.equal(leftOut, undefined);
        writeFileSync(
          path,
          readFileSync(path, 'utf8').replaceAll(MARK, () => '{{$unique}}'),
        );
      }
    } finally {
      await arc.stop();
    }
  });
  after(() => Promise.all([proxy?.stop(), gitea?.stop()]));

  it(`pass ${RUNS} times each with every core kept busy, and do their work each time`, async (test) => {
    const burners = Array.from({ length: availableParallelism() }, () => new Worker('for (;;);', { eval: true }));
    test.after(() => Promise.all(burners.map((worker) => worker.terminate())));
    for (let round = 1; round <= RUNS; round++) {
      const result = await run('--suite', 'jobs');
      assert.deepEqual(
        [result.passed, result.total, result.healed],
        [5, 5, undefined],
        `Round ${round}: ${JSON.stringify(result)}`,
      );
    }
    const lists = [
      '/user/repos?limit=50',
      `/repos${NOTES}/issues?state=closed&limit=50`,
      `/repos${NOTES}/issues/1/comments`,
    ];
    const counts = await Promise.all(lists.map(async (path) => (await gitea.api(path)).length));
    assert.deepEqual(counts, [RUNS + 2, RUNS + 1, RUNS + 1]);
  });

  for (const [name, [fault, reason]] of Object.entries(FAULTS)) {
    it(`fail for their own reason, replay offline, and pass once mended: ${name}`, async () => {
      proxy.fault = fault;
      const { results, bugs } = await run(name, '--bugs', join(space.folder, name));
      proxy.fault = undefined;
      assert.equal(results[0].status, 'failed');
      assert.match(JSON.stringify(results[0]), reason);

      const offline = await bugCli(['replay', bugs[0]]);
      assert.equal(offline.verdict, 'reproduced', JSON.stringify(offline));
      const live = await bugCli(['replay', bugs[0], '--live', '--secret', 'PASSWORD'], env);
      assert.equal(live.verdict, 'passed', JSON.stringify(live));
    });
  }

  it('pass as Playwright tests that need no helper', async (test) => {
    const server = await startServer(env);
    test.after(server.stop);
    for (const name of Object.keys(JOBS)) {
      const { code, leftOut } = await server.ok('flow', { action: 'export', name });
      assert.deepEqual([leftOut, /^(?:async )?function /m.test(code)], [undefined, false]);
    }
    const { passed, errors } = await (await exportProject(server, Object.keys(JOBS)))({ env });
    assert.deepEqual([errors, passed], [[], 5]);
  });
});
