import assert from 'node:assert/strict';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { getDefaultEnvironment, StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa } from 'execa';
import { headlessShell } from './headless-shell.ts';

export const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));
export type Env = Record<string, string>;
export type Server = Awaited<ReturnType<typeof startServer>>;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'arc-test-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

/** An empty folder, which is removed when the test file ends. */
export const tempFolder = () => mkdtempSync(join(scratch, 't-'));

/** An environment without the developer's settings, so that a test never touches their browser or state. */
export function serverEnv(env: Env = {}): Env {
  const isolated = { ARC_MCP_BROWSER: 'chromium', ARC_MCP_HEADLESS: '1', ARC_MCP_STATE_DIR: tempFolder() };
  const browser = headlessShell() ? { ARC_MCP_CHROMIUM: headlessShell() } : {};
  return { ...getDefaultEnvironment(), TMPDIR: tmpdir(), ...isolated, ...browser, ...env };
}

/** Environment variables that make `process.platform` give that platform. */
export function fakePlatform(platform: string): Env {
  const preload = join(tempFolder(), 'platform.cjs');
  writeFileSync(preload, `Object.defineProperty(process, 'platform', { value: '${platform}' });`);
  return { NODE_OPTIONS: `--require ${preload}` };
}

/** Starts the built server under the SDK's stdio client. `client` may declare capabilities, and `launch` another command. */
export async function startServer(
  settings: Env = {},
  client = new Client({ name: 'test', version: '0' }),
  launch = {},
) {
  const env = serverEnv(settings);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [MAIN],
    env,
    stderr: 'pipe',
    ...launch,
  });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => {
    stderr += chunk;
  });
  await client.connect(transport).catch((cause) => {
    throw new Error(`The server did not start: ${stderr}`, { cause });
  });

  /** The reply's JSON. It also has `images`, `text` and the `raw` MCP result, which deepEqual ignores. */
  async function call(name: string, args: object = {}, options?) {
    const raw = await client.callTool({ name, arguments: { ...args } }, undefined, options);
    const [{ text }, ...images] = raw.content;
    const result = JSON.parse(text);
    assert.equal(result.ok, !raw.isError, `ok and isError disagree in ${name}: ${text}`);
    const extras = Object.entries({ images, text, raw }).filter(([key]) => !(key in result));
    for (const [key, value] of extras) Object.defineProperty(result, key, { value });
    return result;
  }

  async function ok(name: string, args: object = {}, options?) {
    const result = await call(name, args, options);
    assert.ok(result.ok, `${name} failed: ${JSON.stringify(result)}`);
    return result;
  }

  async function fails(code: string, name: string, args: object = {}, options?) {
    const result = await call(name, args, options);
    assert.equal(result.code, code, `${name} should give ${code}, not ${JSON.stringify(result).slice(0, 2000)}`);
    assert.equal(result.ok, false);
    return result;
  }

  const pid = transport.pid as number;
  const stateDir = env.ARC_MCP_STATE_DIR;
  return { client, pid, stateDir, call, ok, fails, stderr: () => stderr, stop: () => client.close() };
}

type CliOptions = { input?: string; env?: Env; cwd?: string; timeoutMs?: number };

/** Runs the command line to its end, and gives `exitCode`, `stdout` and `stderr` whatever the outcome. */
export function runCli(args: string[], { input = '', env, cwd, timeoutMs = 60_000 }: CliOptions = {}) {
  const options = { input, cwd, env: serverEnv(env), extendEnv: false, reject: false, timeout: timeoutMs };
  return execa(process.execPath, [MAIN, ...args], options);
}

/** Runs a command with `--json`, and gives what it printed along with its exit code. */
export async function runCliAsJson(args: string[], env: Env = {}) {
  const { exitCode, stdout, stderr } = await runCli([...args, '--json'], { env });
  assert.ok(stdout.startsWith('{'), `No JSON came: ${stdout}${stderr}`);
  return { exitCode, ...JSON.parse(stdout) };
}
