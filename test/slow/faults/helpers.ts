import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { childrenOf, isRunning } from '../../support/processes.ts';
import { startServer } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';
import { eventually } from '../../support/wait.ts';

export const COUNTER = '<button onclick="this.textContent = ++clicks">Add</button><script>var clicks = 0</script>';

export const AWKWARD = [
  '"',
  "'",
  '`',
  '\\',
  '\\n',
  '\n',
  '\t',
  '\u2028',
  '\u2029',
  '\0',
  '😀',
  '漢',
  '$&',
  '</script>',
  '");x("',
];

/** The value goes into the text area `#notes`, and comes back through a script that also holds it. */
export async function assertArrivesIntact(app, value: string) {
  await app.ok('fill', { selector: '#notes', value });
  assert.ok((await app.read('notes.value')) === value);
  const code = `[notes.value === ${JSON.stringify(value)}, notes.value]`;
  const { result } = await app.ok('execute_javascript', { code, max_chars: 2_000_000 });
  assert.ok(result[0] && result[1] === value);
}

/** Page code that blocks until `url` answers. */
export const blockOn = (url: string) =>
  `{ const request = new XMLHttpRequest(); request.open('POST', '${url}', false); request.send() }`;

const processTreeOf = (pid: number): number[] => [pid, ...childrenOf(pid).flatMap(processTreeOf)];

export function renderersOf(server) {
  const [browser] = childrenOf(server.pid);
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,pgid=,args='], { encoding: 'utf8' }).split('\n');
  const isOurs = (row) => row.trim().split(/\s+/)[1] === String(browser) && row.includes('--type=renderer');
  return rows.filter(isOurs).map((row) => Number.parseInt(row, 10));
}

export async function assertLeavesNothing(server, end = () => server.stop()) {
  const processTree = processTreeOf(server.pid);
  await end();
  await eventually(() => !processTree.some(isRunning));
}

/** The server still does its job, and leaves no process behind when it stops. */
export async function assertRecovers(server, site) {
  await server.ok('open_url', { url: site.page(COUNTER) });
  await server.ok('click', { selector: 'button' });
  assert.equal((await server.ok('get_page_content')).text, '1');
  await assertLeavesNothing(server);
}

/** A site, and a server that launches a Chromium of its own. */
export async function startWithOwnChromium(test) {
  const [site, server] = await Promise.all([startSite(), startServer()]);
  test.after(() => server.stop().finally(site.stop));
  return { site, server };
}

export function ownedIn(folder: string, browser: string): string[][] {
  const { sessions } = JSON.parse(readFileSync(join(folder, `default.${browser}.tabs.json`), 'utf8'));
  return Object.values(sessions).map(({ owned }) => owned);
}
