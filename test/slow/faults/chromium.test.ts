import assert from 'node:assert/strict';
import { it } from 'node:test';
import { useFullChromium } from '../../support/headless-shell.ts';
import { childrenOf } from '../../support/processes.ts';
import { eventually } from '../../support/wait.ts';
import { assertLeavesNothing, assertRecovers, blockOn, renderersOf, startWithOwnChromium } from './helpers.ts';

useFullChromium();

const kill = (pids: number[]) => pids.map((pid) => process.kill(pid, 'SIGKILL'));

it('says that the outcome is unknown when Chromium is killed in the middle of a change', async (test) => {
  const { site, server } = await startWithOwnChromium(test);
  const pay = blockOn(site.route('/pay', () => kill(childrenOf(server.pid))));
  const url = site.page(`<button onclick="${pay}">Pay</button>`);
  for (const [tool, args] of Object.entries({ click: { selector: 'button' }, execute_javascript: { code: pay } })) {
    await server.ok('open_url', { url });
    assert.match((await server.fails('outcome_unknown', tool, args)).error, /browser has quit/);
  }
  assert.equal(site.requestsTo('/pay').length, 2);
  await assertRecovers(server, site);
});

it('tells every call in flight that Chromium has gone', async (test) => {
  const { site, server } = await startWithOwnChromium(test);
  const url = site.page('<p>Work</p>');
  const tab_id = (await server.ok('open_url', { url })).tab.id;
  const [browser] = childrenOf(server.pid);
  process.kill(browser, 'SIGSTOP');
  const tools = ['close_tab', 'switch_to_tab', 'get_current_tab', 'screenshot'];
  const calls = [server.call('list_tabs'), server.call('open_url', { url })];
  calls.push(...tools.map((tool) => server.call(tool, { tab_id })));
  await server.client.ping();
  kill([browser]);
  for (const { code, error } of await Promise.all(calls)) {
    assert.match(`${code} ${error}`, /^(browser_unavailable|outcome_unknown) .*browser has quit/);
  }
  await assertRecovers(server, site);
});

it('names a crashed page, in a click and after it, and reloads it', async (test) => {
  const { site, server } = await startWithOwnChromium(test);
  const pay = blockOn(site.route('/pay', () => kill(renderersOf(server))));
  await server.ok('open_url', { url: site.page(`<button onclick="${pay}">Pay</button>`) });
  assert.match((await server.fails('outcome_unknown', 'click', { selector: 'button' })).error, /crashed/);
  assert.match((await server.fails('tab_unresponsive', 'snapshot')).error, /crashed.*reload_tab/);
  assert.equal((await server.ok('reload_tab')).loaded, true);
  assert.equal((await server.ok('get_page_content')).text, 'Pay');
  assert.equal(site.requestsTo('/pay').length, 1);
  await assertRecovers(server, site);
});

it('leaves no Chromium behind when the server gets SIGKILL', async (test) => {
  const { site, server } = await startWithOwnChromium(test);
  await server.ok('open_url', { url: site.page(`<button onclick="${blockOn(site.hanging())}">Pay</button>`) });
  const clicking = assert.rejects(server.call('click', { selector: 'button' }), /closed/);
  await eventually(() => site.requests.some(({ method }) => method === 'POST'));
  await assertLeavesNothing(server, () => kill([server.pid]));
  await clicking;
});
