import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { SETTINGS } from '../../../src/core/settings.ts';
import { runCli, tempFolder } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';

const { version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'));

describe('the command line', () => {
  let site;
  before(async () => {
    site = await startSite();
  });
  after(() => site.stop());
  const visit = (html) => ({ tool: 'open_url', args: { url: site.page(html) } });

  it('prints its version and help', async () => {
    for (const flag of ['--version', '-v']) assert.ok((await runCli([flag])).stdout.includes(version), flag);
    const { exitCode, stdout } = await runCli(['--help']);
    assert.equal(exitCode, 0);
    assert.match(stdout, /\d+ tools/);
    for (const topic of ['batch', 'install-browser', 'ARC_MCP_BROWSER', 'ARC_MCP_CDP_URL', 'ARC_MCP_FILE_ROOTS']) {
      assert.ok(stdout.includes(topic), topic);
    }
    for (const { variable } of Object.values(SETTINGS)) assert.ok(stdout.includes(`\n  ${variable}  `), variable);
  });

  it('writes only protocol to stdout, and exits when stdin closes', async () => {
    const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '0' } };
    const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
    const { exitCode, stdout } = await runCli([], { input });
    assert.deepEqual([exitCode, JSON.parse(stdout).result.serverInfo.version], [0, version]);
  });

  it('takes --browser on any command, or on none, in place of the variable', async () => {
    const env = { ARC_MCP_BROWSER: 'netscape', ARC_MCP_OSASCRIPT: join(tempFolder(), 'absent') };
    for (const args of [
      ['--browser', 'arc', 'batch', '-'],
      ['batch', '-', '--browser=Arc'],
    ]) {
      const { stdout } = await runCli(args, { env, input: '[{"tool":"arc_status"}]' });
      assert.equal(JSON.parse(stdout).results[0].result.browser, 'arc');
    }
    const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`;
    assert.equal(JSON.parse((await runCli(['--browser', 'chromium'], { env, input })).stdout).id, 1);
    const { exitCode, stderr } = await runCli(['doctor', '--browser', '']);
    assert.equal(exitCode, 2);
    assert.match(stderr, /--browser.*is not one of auto, arc/);
  });

  it('stops at a bad setting, naming it', async () => {
    for (const [name, value] of Object.entries({ ARC_MCP_BROWSER: 'netscape', ARC_MCP_LABEL: '../other' })) {
      const { exitCode, stdout, stderr } = await runCli([], { env: { [name]: value } });
      assert.deepEqual([exitCode > 0, stdout], [true, '']);
      assert.ok(stderr.includes(name), stderr);
    }
  });

  it('runs a batch file as Windows saves it', async () => {
    const file = join(tempFolder(), 'steps.json');
    const steps = [visit('<p>Hello</p>'), { tool: 'get_page_content' }];
    writeFileSync(file, `\ufeff${JSON.stringify({ steps }, null, 2).replaceAll('\n', '\r\n')}`);
    const { exitCode, stdout, stderr } = await runCli(['batch', file]);
    assert.equal(exitCode, 0, stdout + stderr);
    assert.equal(JSON.parse(stdout).results[1].result.text, 'Hello');
  });

  it('runs steps from stdin, and exits 1 when one fails', async () => {
    const input = JSON.stringify([visit('<p>Hello</p>'), { tool: 'get_html', args: { selector: 'table' } }]);
    const { exitCode, stdout } = await runCli(['batch', '-'], { input });
    assert.deepEqual([exitCode, JSON.parse(stdout).failedIndex], [1, 1]);
  });

  it('exits 2 for bad input, naming the cause', async () => {
    const cases = [
      [['batch', '-'], '[{"tool":', /JSON/],
      [['batch', '-'], '[{"tool":"klick"}]', /klick/],
      [['batch', '-'], '42', /steps/],
      [['batch', join(tempFolder(), 'absent.json')], '', /absent\.json/],
    ];
    for (const [args, input, cause] of cases) {
      const { exitCode, stdout, stderr } = await runCli(args, { input });
      assert.equal(exitCode, 2, input);
      assert.match(stdout + stderr, cause);
    }
  });
});
