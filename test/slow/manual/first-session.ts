import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { execa } from 'execa';
import { PNG } from 'pngjs';
import { onDrivers } from '../../support/drivers.ts';
import { ROOT, read } from '../../support/manual.ts';
import { serverEnv, startServer, tempFolder } from '../../support/server.ts';
import { deadOrigin } from '../../support/site.ts';
import { block, inline, swap } from './examples.ts';
import { assertPrints, exchangesOf, runExchanges } from './exchanges.ts';
import { openTerminal } from './terminal.ts';

const PAGE = 'docs/first-session.md';
const AS_SETUP_WRITES = { ARC_MCP_REPLIES: 'brief', ARC_MCP_WINDOW: 'dedicated' };

const serveSample = ({ site }) => site.file(read('examples/sign-up.html'), 'text/html', { path: '/sign-up.html' });

onDrivers(['chrome'], 'the sample page', (app) => {
  const session = exchangesOf(PAGE);
  const outline = block(PAGE, '[e6] button Sign up (disabled)');
  const replay = block(PAGE, 'run sign-up');
  const readme = exchangesOf('README.md');

  it(`goes as ${PAGE} shows, and the saved flow replays`, async () => {
    serveSample(app);
    const server = await app.startServer(AS_SETUP_WRITES);
    const [opened] = await runExchanges(server, session, { swaps: { 'http://localhost:3000': app.site.origin } });
    assert.equal(opened.snapshot, outline);

    const { run } = openTerminal({ cwd: ROOT, env: serverEnv({ ARC_MCP_STATE_DIR: server.stateDir }) });
    assertPrints(await run(replay), swap(inline(PAGE, '1 flow in'), '695 ms', '…'));
    assert.equal(app.site.requestsTo('/sign-up.html').length, 2);
  });

  it('goes as README.md shows', async () => {
    const server = await app.startServer(AS_SETUP_WRITES);
    await server.ok('open_url', { url: serveSample(app), snapshot: true });
    const values = { Name: 'Ada Lovelace', Email: 'ada@example.com', Password: 'analytical engine', Plan: 'Team' };
    const fields = Object.entries(values).map(([label, value]) => ({ selector: `label=${label}`, value }));
    await server.ok('fill_form', { fields });
    await runExchanges(server, readme);
  });
});

describe('README.md', () => {
  it('has a picture that its script makes again', async () => {
    const file = join(tempFolder(), 'report.png');
    await execa('npm', ['run', 'docs:picture', '--', file], { cwd: ROOT, env: serverEnv() });
    const [, shown] = /<img src="(.*?)"/.exec(read('README.md'));
    const [made, kept] = [file, join(ROOT, shown)].map((path) => PNG.sync.read(readFileSync(path)));
    assert.equal(made.width, kept.width);
    // Fonts differ between machines, and with them the height.
    assert.ok(Math.abs(made.height - kept.height) < 150, `The report is now ${made.height} pixels high.`);
  });
});

describe('SECURITY.md', () => {
  const refusal = exchangesOf('SECURITY.md');
  const auditLine = block('SECURITY.md', '"requestId"');

  it('shows a true refusal, and its line in the audit log', async (test) => {
    const [, rules] = inline('SECURITY.md', 'ARC_MCP_ALLOWED_ORIGINS=').split('=');
    const log = join(tempFolder(), 'audit.log');
    const server = await startServer({ ARC_MCP_ALLOWED_ORIGINS: rules, ARC_MCP_AUDIT_LOG: log });
    test.after(() => server.stop());
    const [shown, real] = ['https://mail.example.org', await deadOrigin()];
    await runExchanges(server, refusal, { swaps: { [shown]: real } });
    assertPrints(readFileSync(log, 'utf8'), swap(swap(auditLine, ':13}', ':…}'), shown, real));
  });
});
