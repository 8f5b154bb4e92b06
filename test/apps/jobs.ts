import assert from 'node:assert/strict';
import { after, before, it } from 'node:test';
import { CHOSEN_DRIVERS, onDrivers } from '../support/drivers.ts';
import { tempFolder } from '../support/server.ts';
import { Agent, Refusal } from './agent.ts';
import { HIDDEN_GAPS } from './hidden-gaps.ts';

const DRIVERS = CHOSEN_DRIVERS ?? ['chromium', 'consent', 'arc', 'chrome', 'dia', 'safari'];

/** The folder that the agent may upload from. */
export const UPLOADS = tempFolder();
const env = { ARC_MCP_FILE_ROOTS: UPLOADS };

/** `name` is new for each attempt, for whatever the job creates. */
type Job<Service> = (agent: Agent, service: Service, name: string) => Promise<void>;

async function assertStayedOnLoopback(agent: Agent, origin: string) {
  const { requests } = await agent.call('network_requests', { limit: 500 });
  const origins = requests.filter(({ url }) => url.startsWith('http')).map(({ url }) => new URL(url).origin);
  assert.deepEqual([...new Set(origins)], [origin]);
}

/** Does the jobs in order on each driver, each in a new background tab. Every driver gets the application as new. */
export function doJobs<Service extends { origin: string; stop(): Promise<void> }>(
  application: string,
  start: () => Promise<Service>,
  jobs: Record<string, Job<Service>>,
) {
  function declare(app) {
    let service: Service;
    let attempts = 0;
    before(async () => {
      service = await start();
    });
    after(() => service?.stop());

    const attempt = (job: Job<Service>, agent: Agent) => job(agent, service, `job-${++attempts}`);

    for (const [title, job] of Object.entries(jobs)) {
      const gap = HIDDEN_GAPS[title];
      if (gap?.drivers.includes(app.driver)) {
        it(`only in a tab that is shown: ${title}`, async (test) => {
          test.diagnostic(gap.reason);
          const failure = await attempt(job, new Agent(app.server)).catch((error) => error);
          assert.ok(failure instanceof Refusal, failure ?? 'It passed, so take it off the list of gaps.');
          assert.match(failure.message, /tab is hidden.*ARC_MCP_WINDOW=dedicated/s);
          if (failure.message.includes('ARC_MCP_WINDOW=dedicated does not')) return;
          await attempt(job, new Agent(await app.startServer({ ...env, ARC_MCP_WINDOW: 'dedicated' })));
        });
        continue;
      }
      it(title, async () => {
        const agent = new Agent(app.server);
        await attempt(job, agent);
        if (app.devtools) await assertStayedOnLoopback(agent, service.origin);
        else assert.equal((await agent.call('snapshot', { max_chars: 1 })).hidden, true);
      });
    }
  }
  onDrivers(DRIVERS, application, declare, { env });
}
