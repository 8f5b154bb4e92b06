import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';
import { DIALECTS } from './suite.ts';

/** The dialects that need not ask whether a tab is loading, and that can list all windows at once. */
const CHEAP = DIALECTS.filter((name) => ['chrome', 'safari'].includes(name));

const FORM = `<input><button onclick="this.textContent = ++clicks">Add</button><script>var clicks = 0</script>`;

async function costOf(app, tool: string, args = {}) {
  app.browser.resetCounts();
  const result = await app.ok(tool, args);
  const { spawns, events } = app.browser.counts();
  assert.equal(spawns, 0, tool);
  return { events, result };
}

onDrivers(CHEAP, 'the cost in Apple Events', (app) => {
  it('is 1 for a warm read, and 2 for a click or a fill', async () => {
    await app.open(FORM);
    for (const tool of ['get_page_content', 'snapshot', 'get_page_info']) {
      assert.equal((await costOf(app, tool)).events, 1, tool);
    }
    for (const value of ['one', 'two', 'three']) {
      assert.equal((await costOf(app, 'fill', { selector: 'input', value })).events, 2);
      assert.equal((await costOf(app, 'click', { selector: 'button' })).events, 2);
    }
    assert.deepEqual(await app.read("[document.querySelector('input').value, clicks]"), ['three', 3]);
  });

  it('is at most 6 for listing 500 tabs in three windows', async () => {
    const { person } = app.browser;
    const windowIds = [await person.openWindow(), await person.openWindow()];
    const add = (number) =>
      person.openTab(`${app.site.origin}/${number}`, { asleep: true, windowId: windowIds[number % 2] });
    const added = [await add(0), await add(1)];
    await app.ok('list_tabs');
    for (let number = (await app.tabIds()).length; number < 500; number++) added.push(await add(number));

    const { events, result } = await costOf(app, 'list_tabs', { limit: 500 });
    assert.ok(events <= 6, `${events} events`);
    assert.equal(result.total, 500);
    for (const id of added.toReversed()) await person.closeTab(id);
  });
});

onDrivers(['arc'], 'the cost in Apple Events', (app) => {
  it('is 3 for a click or a fill', async () => {
    await app.open(FORM);
    for (const [tool, args] of Object.entries({
      fill: { selector: 'input', value: 'one' },
      click: { selector: 'button' },
    })) {
      // On a busy machine a slow reply is probed, which costs more, so the cheapest of several counts.
      const costs = [];
      for (let round = 0; round < 8; round++) costs.push((await costOf(app, tool, args)).events);
      assert.equal(Math.min(...costs), 3, tool);
    }
    assert.deepEqual(await app.read("[document.querySelector('input').value, clicks]"), ['one', 8]);
  });
});
