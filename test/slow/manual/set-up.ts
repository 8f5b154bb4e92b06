import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { describe, it } from 'node:test';
import { bearer, INITIALIZE, post } from '../../support/daemon.ts';
import { onBothDrivers, onDrivers } from '../../support/drivers.ts';
import { serveIssuer } from '../../support/issuer.ts';
import { ROOT } from '../../support/manual.ts';
import { fakePlatform, runCli, tempFolder } from '../../support/server.ts';
import { deadOrigin, startSite } from '../../support/site.ts';
import { eventually } from '../../support/wait.ts';
import { block, inline, swap } from './examples.ts';
import { assertPrints } from './exchanges.ts';
import { openTerminal } from './terminal.ts';

describe('docs/daemon.md', () => {
  const [serve, ...addToClient] = block('docs/daemon.md', 'claude mcp add').split('\n');
  const serveWithOAuth = block('docs/daemon.md', 'ARC_MCP_OAUTH_ISSUER');

  /** Leaves the command running on a free port, since the developer's own daemon may hold the default one. */
  async function startServing(test, terminal, command: string) {
    const origin = await deadOrigin();
    const daemon = terminal.start(`exec env ${swap(command, '--http', `--http --port ${new URL(origin).port}`)}`);
    test.after(() => daemon.kill() && daemon);
    await eventually(() => fetch(`${origin}/health`).catch(() => false), 60_000);
    return origin;
  }

  const onMac = addToClient.join('\n');
  const macToken = '~/Library/Application\\ Support/arc-control-mcp/token';
  const commands = { darwin: onMac, linux: swap(onMac, macToken, inline('docs/daemon.md', '.local/state')) };
  for (const [platform, command] of Object.entries(commands)) {
    it(`hands claude an address and a token that work, with the folders of ${platform}`, async (test) => {
      const home = { HOME: tempFolder(), XDG_STATE_HOME: undefined, ARC_MCP_STATE_DIR: undefined };
      const terminal = openTerminal({ env: { ...home, ...fakePlatform(platform) } });
      const origin = await startServing(test, terminal, serve);
      const lastArguments = terminal.record('claude');
      await terminal.run(swap(command, 'http://127.0.0.1:7331', origin));
      const [url, , header] = lastArguments().slice(-3);
      assert.equal((await post(url, INITIALIZE, Object.fromEntries([header.split(': ')]))).status, 200);
    });
  }

  it("admits an issuer's token", async (test) => {
    const site = await startSite();
    test.after(() => site.stop());
    const { sign } = await serveIssuer(site, 'https://browser.example.com');
    const origin = await startServing(
      test,
      openTerminal(),
      swap(serveWithOAuth, 'https://id.example.com', site.origin),
    );
    assert.equal((await post(`${origin}/mcp`, INITIALIZE, bearer(await sign()))).status, 200);
  });
});

onBothDrivers('docs/doctor.md', (app) => {
  const liveLines = block('docs/doctor.md', 'cleaning up');

  for (const command of block('docs/doctor.md', 'doctor --live').split('\n')) {
    it(`passes ${command}`, async () => {
      const printed = await openTerminal({ env: app.browser.env }).run(command);
      assert.match(printed, /Nothing failed/);
      if (app.driver === 'chromium' && command.includes('--live')) assertPrints(printed, liveLines);
    });
  }
});

describe('docs/doctor.md', () => {
  const report = block('docs/doctor.md', 'FAIL');

  it('shows a true report of a bad setting', async () => {
    const env = Object.fromEntries([inline('docs/doctor.md', 'ARC_MCP_REPLIES=').split('=')]);
    const { exitCode, stdout } = await runCli(['doctor'], { env });
    assertPrints(stdout, report);
    assert.equal(exitCode, 1);
  });
});

onDrivers(['arc with DevTools'], 'docs/arc.md', (app) => {
  const commands = block('docs/arc.md', 'open -a Arc');

  it('gives Arc and the server the same port', async () => {
    const { ARC_MCP_CDP_URL, ...env } = app.browser.env;
    const { port } = new URL(ARC_MCP_CDP_URL);
    const { run, record } = openTerminal({ env });
    const lastArguments = record('open');
    const { checks } = JSON.parse(await run(`${swap(commands, '9222', port)}\narc-control-mcp doctor --json`));
    assert.equal(lastArguments().at(-1), `--remote-debugging-port=${port}`);
    assert.equal(checks.find(({ name }) => name === 'devtools').status, 'ok');
  });
});

describe('docs/chromium.md', () => {
  it('has a command that ends with a browser', async () => {
    const printed = await openTerminal({ cwd: ROOT }).run(inline('docs/chromium.md', 'install-browser'));
    assert.ok(existsSync(/^Chromium is at (.*)\.$/m.exec(printed)[1]));
  });
});
