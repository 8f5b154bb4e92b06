import assert from 'node:assert/strict';
import { join } from 'node:path';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { runCli, tempFolder } from '../../support/server.ts';

const PAGE = '<button onclick="clicks++">Pay</button><script>var clicks = 0; var ownFetch = fetch</script>';
const env = { ARC_MCP_READ_ONLY: '1', ARC_MCP_TOOLSETS: 'browser,testing' };

onBothDrivers(
  'read-only mode',
  (app) => {
    it('lists only read-only tools, and batch', async () => {
      const { tools } = await app.server.client.listTools();
      const changing = tools.filter((tool) => !tool.annotations.readOnlyHint).map((tool) => tool.name);
      assert.deepEqual(changing, ['batch']);
      assert.ok(tools.some((tool) => tool.name === 'snapshot'));
    });

    it('refuses a change asked for directly, in a batch, or from the command line', async () => {
      const tab_id = await app.personOpens(PAGE);
      const click = { tool: 'click', args: { selector: 'button', tab_id } };
      assert.match((await app.fails('blocked', 'click', click.args)).error, /ARC_MCP_READ_ONLY/);
      await app.fails('blocked', 'execute_javascript', { code: 'document.querySelector("button").click()', tab_id });
      await app.fails('blocked', 'close_tab', { tab_id });
      await app.fails('blocked', 'save_page', { path: join(tempFolder(), 'page.txt'), tab_id });
      await app.fails('blocked', 'batch', { steps: [{ tool: 'snapshot' }, click], continue_on_error: true });
      const cli = await runCli(['batch', '-'], { input: JSON.stringify([click]), env: { ...app.browser.env, ...env } });
      assert.equal(JSON.parse(cli.stdout).code, 'blocked');
      assert.equal(await app.read('clicks', tab_id), 0);
    });

    it('reads, and puts no recorder into the page', async () => {
      const tab_id = await app.personOpens(PAGE);
      const { results } = await app.ok('batch', { tab_id, steps: [{ tool: 'snapshot' }, { tool: 'diagnose_page' }] });
      assert.match(results[0].result.snapshot, /button Pay/);
      assert.equal(await app.read('fetch === ownFetch', tab_id), true);
    });
  },
  { env },
);
