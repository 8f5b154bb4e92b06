import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { refOf } from '../../support/outline.ts';
import { eventually } from '../../support/wait.ts';

const COUNTER = '<button onclick="this.textContent = ++clicks">Add</button><script>var clicks = 0</script>';
const click = { tool: 'click', args: { selector: 'button' } };
const miss = { tool: 'get_html', args: { selector: 'table' } };

onBothDrivers('batch', (app) => {
  it('signs in to an unseen form in two calls', async () => {
    const action = app.site.page('<h1>Welcome back</h1>', { path: '/session' });
    const url = app.site.page(`<form method="post" action="${action}"><label>Email <input name="email"></label>
      <label>Password <input name="password" type="password"></label><button>Sign in</button></form>`);
    const { snapshot } = await app.ok('open_url', { url, snapshot: true });
    const steps = [
      { tool: 'fill', args: { selector: refOf(snapshot, 'textbox Email'), value: 'ada' } },
      { tool: 'fill', args: { selector: refOf(snapshot, 'textbox Password'), value: 'hunter2' } },
      { tool: 'click', args: { selector: refOf(snapshot, 'button Sign in') } },
      { tool: 'expect', args: { selector: 'h1', text: 'Welcome back' } },
    ];
    const result = await app.ok('batch', { steps });
    assert.deepEqual([result.ran, result.total], [4, 4]);
    assert.doesNotMatch(result.text, /hunter2/);
    assert.deepEqual(
      app.site.requestsTo('/session').map((request) => request.body),
      ['email=ada&password=hunter2'],
    );
  });

  it('reports the tab once', async () => {
    await app.open(COUNTER);
    const result = await app.ok('batch', { steps: [click, click] });
    assert.equal(result.tab.id, app.tabId);
    assert.equal(result.text.split(app.tabId).length, 2);
    const { index, tool, ok } = result.results[1];
    assert.deepEqual([index, tool, ok, await app.read('clicks')], [1, 'click', true, 2]);
    assert.equal((await app.ok('batch', { steps: [] })).ran, 0);
  });

  it('validates every step before running any', async () => {
    await app.open(COUNTER);
    const faults = [
      { tool: 'click', args: { selektor: 'button' } },
      { tool: 'constructor' },
      { tool: 'batch', args: { steps: [] } },
    ];
    for (const fault of faults) await app.fails('invalid_arguments', 'batch', { steps: [click, fault] });
    assert.equal(await app.read('clicks'), 0);
  });

  it('stops at a failure unless told to go on', async () => {
    await app.open(COUNTER);
    const stopped = await app.fails('no_match', 'batch', { steps: [click, miss, click] });
    assert.deepEqual([stopped.ran, stopped.total, stopped.failedIndex, await app.read('clicks')], [2, 3, 1, 1]);
    const { ok, ran } = await app.call('batch', { steps: [miss, click], continue_on_error: true });
    assert.deepEqual([ok, ran, await app.read('clicks')], [false, 2, 2]);
  });

  it('follows a tab that a step opens, and gives no tab_id to tools without one', async () => {
    await app.open(COUNTER);
    const steps = [{ tool: 'arc_status' }, click, { tool: 'open_url', args: { url: app.site.page(COUNTER) } }];
    await app.ok('batch', { tab_id: app.tabId, steps: [...steps, click, click] });
    const { id } = await app.ok('get_current_tab');
    assert.deepEqual([await app.read('clicks'), await app.read('clicks', id)], [1, 2]);
  });

  it('keeps to its size, and shorter still when it fails', async () => {
    await app.open(`<p>${'word '.repeat(30_000)}</p>`);
    const read = (max_chars) => ({ tool: 'get_page_content', args: { max_chars } });
    for (const steps of [[read(150_000)], Array(6).fill(read(20_000))]) {
      const result = await app.call('batch', { steps });
      assert.ok(result.text.length <= 60_000, `${result.text.length} characters`);
      assert.equal(result.truncated, true);
      if (result.ran < result.total) assert.equal(result.ok, false);
    }
    const failed = await app.fails('no_match', 'batch', { steps: [read(20_000), miss] });
    assert.ok(failed.text.length < 10_000);
  });

  it("passes on its steps' pictures, and sends progress", async () => {
    await app.open(COUNTER);
    const progress = [];
    const steps = [click, { tool: 'screenshot' }, click];
    const { images } = await app.ok('batch', { steps }, { onprogress: (update) => progress.push(update.progress) });
    assert.equal(images.length, 1);
    assert.ok(progress.length >= 2);
    assert.ok(progress.every((value, index) => index === 0 || value > progress[index - 1]));
  });

  it('stops when cancelled, and arc_status tells how far it got', async () => {
    await app.open(COUNTER);
    const controller = new AbortController();
    const steps = [click, { tool: 'wait_for_selector', args: { selector: 'table', timeout_ms: 30_000 } }, click];
    const onprogress = ({ message }) => message === 'wait_for_selector' && controller.abort();
    const options = { signal: controller.signal, onprogress };
    await assert.rejects(app.call('batch', { steps, continue_on_error: true }, options));
    const told = await eventually(async () => (await app.ok('arc_status')).cancelledBatch);
    assert.deepEqual(told, { ran: 1, total: 3, interruptedIndex: 1 });
    await app.ok('get_page_info', {}, { timeout: 10_000 });
    assert.equal(await app.read('clicks'), 1);
  });
});
