import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { before, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bearer, INITIALIZE, post, startDaemon } from '../../support/daemon.ts';
import { isRunning } from '../../support/processes.ts';
import { fakePlatform, runCli, tempFolder } from '../../support/server.ts';
import { deadOrigin } from '../../support/site.ts';
import { eventually } from '../../support/wait.ts';

const TOKEN = 'a-token-for-tests';
const FILES = {
  linux: '.config/systemd/user/arc-control-mcp.service',
  darwin: 'Library/LaunchAgents/arc-control-mcp.plist',
};
const bin = tempFolder();

before(async () => {
  const outfile = join(bin, 'manager.mjs');
  const entry = fileURLToPath(new URL('../../support/service-manager.js', import.meta.url));
  await build({ entryPoints: [entry], outfile, bundle: true, platform: 'node', format: 'esm', external: ['canvas'] });
  for (const name of ['systemctl', 'launchctl']) {
    writeFileSync(join(bin, name), `#!/bin/sh\nexec '${process.execPath}' '${outfile}' "$@"\n`, { mode: 0o755 });
  }
});

/** A home folder of its own, and a PATH on which the stand-in hides the real managers. */
function machine(test, platform: string) {
  const [home, cwd] = [tempFolder(), tempFolder()];
  const base = { HOME: home, PATH: bin + delimiter + process.env.PATH, ...fakePlatform(platform) };
  const pid = () => (existsSync(join(home, 'pid')) ? Number(readFileSync(join(home, 'pid'), 'utf8')) : 0);
  test.after(() => isRunning(pid()) && process.kill(pid()));

  async function service(args: string[], exitCode: number, message: RegExp, env = {}) {
    const result = await runCli(['service', ...args], { env: { ...base, ...env }, cwd });
    assert.match(result.stdout + result.stderr, message);
    assert.equal(result.exitCode, exitCode, result.stdout + result.stderr);
    return result.stdout;
  }
  return { home, cwd, pid, service, file: join(home, FILES[platform] ?? '') };
}

for (const platform of Object.keys(FILES)) {
  describe(`service on ${platform}`, () => {
    it('only shows the file with --print, without the token', async (test) => {
      const { home, service } = machine(test, platform);
      const env = { ARC_MCP_TOKEN: TOKEN, ARC_MCP_READ_ONLY: '1' };
      const file = await service(['install', '--print'], 0, /serve.*--http.*--port=7331.*ARC_MCP_READ_ONLY/s, env);
      assert.deepEqual([file.includes(TOKEN), readdirSync(home)], [false, []]);
    });

    it("installs with the shell's settings, replaces, reports and uninstalls", async (test) => {
      const { cwd, file, pid, service } = machine(test, platform);
      const origin = await deadOrigin();
      const install = ['install', '--port', new URL(origin).port];
      const stateDir = 'a "state" & <its> %h $HOME \\ é';
      await service(install, 0, /is running/, { ARC_MCP_STATE_DIR: stateDir });
      const token = readFileSync(join(cwd, stateDir, 'token'), 'utf8').trim();
      assert.equal((await post(`${origin}/mcp`, INITIALIZE, bearer(token))).status, 200);
      assert.equal(statSync(file).mode & 0o777, 0o600);

      const first = pid();
      await service(install, 0, /is running/, { ARC_MCP_TOKEN: TOKEN });
      assert.equal(isRunning(first), false);
      assert.equal((await post(`${origin}/mcp`, INITIALIZE, bearer(TOKEN))).status, 200);

      const second = pid();
      await service(['uninstall'], 0, /removed/);
      assert.deepEqual([existsSync(file), isRunning(second)], [false, false]);
      await service(['status'], 1, /not installed/);
    });

    it('starts Node by its link on the PATH, and says when that has gone', async (test) => {
      const { cwd, file, service } = machine(test, platform);
      const [otherNode, perShell, lasting] = ['other', 'fnm_multishells/1', 'brew & <co> 100%'].map((name) => {
        mkdirSync(join(cwd, name), { recursive: true });
        return join(cwd, name, 'node');
      });
      writeFileSync(otherNode, '#!/bin/sh', { mode: 0o755 });
      for (const link of [perShell, lasting]) symlinkSync(process.execPath, link);
      const PATH = [bin, ...[otherNode, perShell, lasting].map(dirname), process.env.PATH].join(delimiter);

      const output = await service(['install', '--port', new URL(await deadOrigin()).port], 0, /is running/, { PATH });
      assert.doesNotMatch(output, /missing/);
      assert.match(readFileSync(file, 'utf8'), /brew .* 100%+\/node/);
      rmSync(lasting);
      await service(['status'], 0, /cannot start again, because .*brew & <co> 100%\/node is missing/);
    });

    it('leaves nothing installed when the manager refuses', async (test) => {
      const { home, file, service } = machine(test, platform);
      writeFileSync(join(home, 'broken'), '');
      await service(['install'], 1, /Failed to connect to bus/);
      assert.equal(existsSync(file), false);
    });
  });
}

describe('service', () => {
  it('does not take another daemon on the port, or a dead one, for its own', async (test) => {
    const { pid, service } = machine(test, 'linux');
    const other = await startDaemon();
    test.after(() => other.stop());
    await service(['install', '--port', new URL(other.url).port], 1, new RegExp(`process ${other.pid} holds`));
    await eventually(() => !isRunning(pid()), 30_000);
    await other.stop();
    await service(['status'], 1, /installed, but is not running.*journalctl/);
  });

  it('names what stands in the way, and installs nothing', async (test) => {
    const { home, cwd, file, service } = machine(test, 'linux');
    mkdirSync(join(cwd, 'empty'));
    await service(['install'], 2, /ARC_MCP_SECRETS/, { ARC_MCP_SECRETS: 'absent.env' });
    await service(['install'], 2, /ARC_MCP_SPACE holds a line break/, { ARC_MCP_SPACE: 'One\nTwo' });
    await service(['install'], 1, /systemctl was not found/, { PATH: join(cwd, 'empty') });
    await service(['uninstall'], 0, /not installed/);
    assert.deepEqual([existsSync(file), existsSync(join(home, 'calls'))], [false, false]);
    await machine(test, 'freebsd').service(['status'], 1, /launchd or systemd/);
  });
});
