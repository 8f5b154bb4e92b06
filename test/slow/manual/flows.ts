import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { execa } from 'execa';
import { DRIVERS } from '../../support/driver-list.ts';
import { startGists } from '../../support/gists.ts';
import { ROOT, read } from '../../support/manual.ts';
import { tempFolder } from '../../support/server.ts';
import { block, inline, swap } from './examples.ts';
import { following, type Reader } from './reader.ts';
import { parseTranscript } from './transcripts.ts';

const signIn = (reader: Reader) => reader.signIn();
const writeCheckout = (reader: Reader) => reader.writeFlow('checkout');
const shopIs = (faults) => (reader: Reader) =>
  Object.assign(reader.faults, { broken: false, renamed: false, ...faults });
const fileOf = ({ cwd }: Reader, name: string) => readFileSync(join(cwd, name), 'utf8');

// Much of each page's time goes on waiting for a step to fail, so two pages run at once.
describe('the pages on testing', { concurrency: 2 }, () => {
  const startShop = parseTranscript(block('docs/testing.md', 'examples/shop/main.ts'));
  it('start the example shop', async (test) => {
    const [, ...args] = swap(startShop.script, '3000', '0').replace('npx ', '').split(' ');
    const shop = execa(process.execPath, ['--import=tsx', ...args, '--broken'], { cwd: ROOT, reject: false });
    test.after(() => shop.kill());
    const line = String(await once(shop.stdout, 'data')).trim();
    const [origin] = /http:\/\/localhost:\d+/.exec(line);
    assert.equal(line, swap(startShop.shown, 'http://localhost:3000', origin));
    assert.match(await (await fetch(origin)).text(), /<h1>Sign in/);
  });

  const setUp = block('docs/testing.md', 'arc-control-mcp setup');
  it(
    'docs/testing.md',
    following('docs/testing.md', {
      async '2. Turn on the testing tools'(reader) {
        const { ARC_MCP_TOOLSETS, ARC_MCP_FLOWS_DIR, ARC_MCP_SECRET_PASSWORD, ...rest } = reader.env;
        const HOME = tempFolder();
        reader.env = { ...rest, HOME };
        await reader.terminal().run(`${setUp} --client cursor --yes`);
        const { env } = JSON.parse(readFileSync(join(HOME, '.cursor/mcp.json'), 'utf8')).mcpServers['arc-control'];
        reader.env = { ...rest, ...env };
      },
      '6. Read a failure': shopIs({ broken: true }),
      '7. Replay the bug file'(reader) {
        assert.match(fileOf(reader, 'report.html'), /Something went wrong/);
        reader.stopShop();
      },
      '8. Check the fix'(reader) {
        reader.faults.broken = false;
        return reader.startShop();
      },
    }),
  );

  it(
    'docs/flows.md',
    following('docs/flows.md', {
      end(reader) {
        const shown = /"environment": (\{.*\})\}/.exec(block('docs/flows.md', '"action": "set"'))[1];
        assert.deepEqual(JSON.parse(fileOf(reader, 'flows/local.environment.json')), JSON.parse(reader.swapped(shown)));
      },
    }),
  );

  it(
    'docs/flows.md, over Apple Events',
    following('docs/flows.md', {
      async start(reader, test) {
        const arc = await DRIVERS.arc.start({});
        test.after(() => arc.stop());
        Object.assign(reader.env, arc.env);
      },
    }),
  );

  it(
    'docs/runs.md',
    following('docs/runs.md', {
      start: writeCheckout,
      Healing: shopIs({ renamed: true }),
      'Reading a failure': shopIs({ broken: true }),
      'Command line': shopIs({}),
      end: (reader) => assert.match(fileOf(reader, 'junit.xml'), /<testcase name="checkout"/),
    }),
  );

  const recording = block('docs/import-export.md', '"title"');
  const exported = block('docs/import-export.md', 'test.use');
  it(
    'docs/import-export.md',
    following('docs/import-export.md', {
      start: (reader) => reader.write('recording.json', recording),
      async 'Exporting to Playwright Test'(reader) {
        reader.writeFlow('checkout');
        const server = await reader.server();
        assert.equal((await server.ok('run_flows')).passed, 2);
        const { code } = await server.ok('flow', { action: 'export', name: 'checkout' });
        assert.equal(code.trim(), reader.swapped(exported));
      },
    }),
  );

  it(
    'docs/api-tests.md',
    following('docs/api-tests.md', {
      start: signIn,
      'Importing an OpenAPI file': (reader) => reader.write('openapi.yaml', read('examples/shop/openapi.yaml')),
      async end(reader) {
        const { flows } = await (await reader.server()).ok('runs', JSON.parse(inline('docs/api-tests.md', '"impact"')));
        assert.equal(flows.length, 2);
      },
    }),
  );

  it('docs/visual-checks.md', following('docs/visual-checks.md'));

  it(
    'docs/bug-files.md',
    following('docs/bug-files.md', {
      start: writeCheckout,
      'Capturing a failure': shopIs({ broken: true }),
      'Replaying against a real server': shopIs({}),
      'The bug tool'(reader) {
        reader.faults.broken = true;
        return reader.signIn();
      },
    }),
  );

  it(
    'docs/bug-sharing.md',
    following('docs/bug-sharing.md', {
      async start(reader, test) {
        const gists = await startGists(test);
        Object.assign(reader.env, gists.env);
        reader.swaps['https://gist.github.com'] = gists.site.origin;
        reader.faults.broken = true;
        reader.writeFlow('checkout');
        await reader.terminal().run('arc-control-mcp bug keygen');
      },
    }),
  );

  it(
    'docs/ci.md',
    following('docs/ci.md', {
      start: writeCheckout,
      Shards: (reader) => reader.writeFlow('sign-in'),
      'Freeing the disk'({ env }) {
        env.TMPDIR = tempFolder();
        const download = join(env.ARC_MCP_STATE_DIR, 'downloads', 'invoice.pdf');
        mkdirSync(join(download, '..'), { recursive: true });
        writeFileSync(download, Buffer.alloc(48_000));
        utimesSync(download, 0, 0);
      },
    }),
  );

  it('docs/diagnosis.md', following('docs/diagnosis.md'));
  it('docs/emulation.md', following('docs/emulation.md', { start: signIn }));
  it('docs/crawling.md', following('docs/crawling.md', { start: signIn }));
});
