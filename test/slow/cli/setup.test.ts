import assert from 'node:assert/strict';
import { cpSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, it } from 'node:test';
import { execa } from 'execa';
import which from 'which';
import { startChrome } from '../../support/chrome/index.ts';
import { assertServes, openHome } from '../../support/home.ts';
import { ROOT } from '../../support/manual.ts';
import { fakePlatform, MAIN, tempFolder } from '../../support/server.ts';

const FILES = {
  code: '.claude.json',
  desktop: '.config/Claude/claude_desktop_config.json',
  cursor: '.cursor/mcp.json',
  vscode: '.config/Code/User/mcp.json',
  codex: '.codex/config.toml',
};
const { code, desktop, cursor, vscode, codex } = FILES;
const commands = ['claude', 'codex', 'code'];
const OTHER = '{ "mcpServers": { "other": { "command": "x" } } }';
const ENV = { ARC_MCP_BROWSER: 'chrome', ARC_MCP_REPLIES: 'brief' };

const holding = (entry, key = 'mcpServers') => JSON.stringify({ [key]: { 'arc-control': entry } });
const entriesOf = (home) =>
  Object.values(FILES).map((file) => home.entry(file, file === vscode ? 'servers' : undefined));
const changingCalls = (home) => home.calls().filter((call) => !call.endsWith('get'));

describe('setup', { concurrency: 2 }, () => {
  it('sets up every client that it finds, changes nothing the second time, and removes', async () => {
    const before = { [code]: OTHER, [desktop]: OTHER, [cursor]: `// mine\n${OTHER}`, [codex]: OTHER };
    const home = openHome(before, { commands });
    const { exitCode, stdout, all } = await home.setup('--yes');
    assert.equal(exitCode, 0, all);
    // The path of Node is the link on the PATH, which an upgrade points at the next version.
    const plain = { command: home.node, args: [MAIN], env: ENV };
    const typed = { type: 'stdio', ...plain };
    assert.deepEqual(entriesOf(home), [typed, plain, plain, typed, plain]);
    assert.deepEqual(changingCalls(home), ['claude mcp add-json', 'code --add-mcp', 'codex mcp add']);
    assert.match(stdout, /must allow remote debugging.*chrome:\/\/inspect.*ARC_MCP_REPLIES set.*checks failed\.$/s);
    await assertServes(plain);

    const first = home.contents();
    for (const [file, text] of Object.entries(before)) {
      const [backup] = Object.keys(first).filter((name) => name.startsWith(`${file}.`));
      assert.deepEqual([first[backup], statSync(home.path(backup)).mode & 0o777], [text, 0o600]);
    }
    assert.equal((await home.setup('--yes')).stdout.match(/is up to date/g).length, 5);
    assert.deepEqual([home.contents(), changingCalls(home).length], [first, 3]);

    assert.equal((await home.setup('--remove --yes')).exitCode, 0);
    assert.deepEqual(entriesOf(home).filter(Boolean), []);
    assert.deepEqual(changingCalls(home).slice(3), ['claude mcp remove', 'codex mcp remove']);
    for (const file of Object.keys(before)) assert.match(home.read(file), /"other"/);
    assert.match(home.read(cursor), /^\/\/ mine/);
    const removed = home.contents();
    assert.deepEqual([(await home.setup('--remove --yes')).exitCode, home.contents()], [0, removed]);
  });

  it("keeps the person's own values in an existing entry, and prints none", async () => {
    const env = { ARC_MCP_BROWSER: 'chrome', ARC_MCP_REPLIES: 'full', ARC_MCP_SECRET_PIN: 'a=b "c" $HOME hunter2' };
    const old = { command: 'node', args: ['gone.js'], env };
    const timed = holding({ ...old, timeout: 5000 });
    const files = { [code]: timed, [codex]: holding(old), [vscode]: holding({ ...old, envFile: 'x' }, 'servers') };
    const home = openHome(files, { commands, env: { ARC_MCP_REPLIES: 'brief', ARC_MCP_READ_ONLY: '1' } });
    const { all } = await home.setup('--client claude-code,codex --client vscode --yes');
    const kept = { command: home.node, args: [MAIN], env: { ...env, ARC_MCP_READ_ONLY: '1' } };
    assert.deepEqual(
      [home.entry(code), home.entry(codex), home.entry(vscode, 'servers')],
      [{ ...kept, timeout: 5000 }, kept, { ...kept, envFile: 'x' }],
    );
    assert.doesNotMatch(all, /hunter2/);
  });

  it('leaves alone, by name and with exit code 2, each file that it cannot parse, and does the rest', async () => {
    const broken = { [code]: '{"a": ', [desktop]: '{"mcpServers": {', [codex]: '[[x = "hunter2"' };
    const home = openHome({ ...broken, [vscode]: '// mine\n{}' }, { commands });
    const { exitCode, stderr } = await home.setup('--yes');
    for (const [file, text] of Object.entries(broken)) {
      assert.deepEqual([home.read(file), stderr.includes(home.path(file))], [text, true]);
    }
    assert.doesNotMatch(stderr, /hunter2|WARNING/);
    assert.deepEqual([exitCode, home.entry(vscode, 'servers').env, changingCalls(home)], [2, ENV, []]);
  });

  it('loses no entry that it cannot replace', async () => {
    const entries = {
      [code]: { command: 'old' },
      [cursor]: { url: 'http://127.0.0.1:7331/mcp' },
      [codex]: { command: 'old', disabled_tools: ['click'] },
    };
    const files = Object.fromEntries(Object.entries(entries).map(([file, entry]) => [file, holding(entry)]));
    const home = openHome(files, { commands, env: { CLAUDE_REFUSES: 'Not allowed by policy' } });
    const { exitCode, stderr } = await home.setup('--client claude-code cursor codex --browser chrome --yes');
    assert.match(stderr, /connects to a daemon.*has disabled_tools.*Not allowed by policy/s);
    assert.deepEqual([exitCode, Object.keys(entries).map((file) => home.entry(file))], [2, Object.values(entries)]);
  });

  it('writes nothing with --dry-run, without a terminal or --yes, or with a wrong name', async () => {
    const home = openHome({ [cursor]: OTHER });
    const cases = [
      ['--dry-run --yes', 0, /add arc-control to .*ARC_MCP_BROWSER=chrome.*because of --dry-run/s],
      ['--browser chrome', 2, /no terminal to ask on\. Give --yes/],
      ['--yes --client emacs', 2, /"emacs" is not one of claude-code, claude-desktop, cursor, vscode, codex/],
      ['--yes --client codex', 2, /not on the PATH/],
      ['--yes --browser safari', 2, /only a Mac/],
    ];
    for (const [flags, expected, message] of cases) {
      const { exitCode, all } = await home.setup(flags);
      assert.match(all, message);
      assert.deepEqual([exitCode, home.contents()], [expected, { [cursor]: OTHER }]);
    }
    assert.match((await openHome().setup('--yes')).stderr, /No MCP client was found/);
  });

  it('finds the browser of a Mac, and turns on the dedicated window there', async (test) => {
    const canary = await startChrome({ name: 'Google Chrome Canary', bundleId: 'com.google.Chrome.canary' });
    test.after(() => canary.stop());
    const { ARC_MCP_BROWSER, ...env } = canary.env;
    const home = openHome({}, { env: { ...env, ...fakePlatform('darwin') } });
    const { stdout } = await home.setup('--client claude-desktop --yes');
    const written = home.entry('Library/Application Support/Claude/claude_desktop_config.json').env;
    assert.deepEqual(
      [written.ARC_MCP_BROWSER, written.ARC_MCP_APP, written.ARC_MCP_WINDOW],
      ['chrome', 'Google Chrome Canary', 'dedicated'],
    );
    assert.match(stdout, /must allow scripts\. Turn on "Allow JavaScript from Apple Events".*Nothing failed\.$/s);

    const dia = await home.setup('--client claude-desktop --browser dia --dry-run');
    assert.match(dia.stdout, /without ARC_MCP_APP\n {2}without ARC_MCP_WINDOW.*Quit Dia/s);
    const same = await home.setup('--client claude-desktop --browser chrome --dry-run');
    assert.match(same.stdout, /is up to date/);
  });

  it('gives an entry that outlives the cache of npx', async () => {
    const cache = join(tempFolder(), '_npx/0123abcd');
    const folder = join(cache, 'node_modules/arc-control-mcp');
    cpSync(dirname(MAIN), join(folder, 'dist'), { recursive: true });
    cpSync(join(ROOT, 'package.json'), join(folder, 'package.json'));
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
    const command = join(cache, 'node_modules/.bin/arc-control-mcp');
    mkdirSync(dirname(command));
    symlinkSync('../arc-control-mcp/dist/main.js', command);

    const home = openHome();
    await home.setup('--client cursor --yes', command);
    assert.doesNotMatch((await home.setup('--client cursor --dry-run', command)).stdout, /Copy|update/);
    rmSync(cache, { recursive: true });
    await assertServes(home.entry(cursor));
  });

  it('asks on a terminal', { skip: process.platform !== 'linux' && "It needs Linux's script." }, async () => {
    const home = openHome({ [desktop]: OTHER, [cursor]: OTHER });
    mkdirSync(home.path('.config/vivaldi'));
    async function reply(answers: string[]) {
      const env = { ...home.options.env, MAIN, SHELL: '/bin/sh' };
      const args = ['-qec', 'node "$MAIN" setup', '/dev/null'];
      const terminal = execa(which.sync('script'), args, { ...home.options, env, reject: false });
      terminal.stdout.on(
        'data',
        (chunk) => /\]:? |is done\. /.test(chunk) && terminal.stdin.write(answers.shift() ?? ''),
      );
      return terminal;
    }
    const untouched = home.contents();
    for (const answers of [['\x03'], ['\r', '\r', 'n\r']]) {
      assert.deepEqual([(await reply(answers)).exitCode, home.contents()], [1, untouched]);
    }
    const { stdout } = await reply(['7\r', '2\r', '2\r', 'y\r', '\r']);
    assert.match(
      stdout,
      /1\. Claude Desktop.*from 1 to 2.*1\. Google Chrome.*2\. Vivaldi.*Press Enter.*checks failed/s,
    );
    assert.deepEqual([home.read(desktop), home.entry(cursor).env.ARC_MCP_BROWSER], [OTHER, 'vivaldi']);
  });
});
