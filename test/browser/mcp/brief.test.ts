import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';

const FORM = `<title>Order</title><label>Name <input id="who"></label><label>Phone <input id="phone"
  oninput="value = value.replace(/^(\\d{3})(\\d+)$/, '$1-$2')"></label><input id="age" type="number" max="9">
  <select id="size"><option>Small<option>Large</select><button id="idle">Idle</button><button>Idle too</button>
  <button id="add" onclick="count.textContent++">Add one</button><p id="count">0</p>
  <button onclick="document.title = 'Renamed'">Rename</button>`;

/** Whether all that `part` has is in `whole` too, at the same place. */
function isWithin(part, whole): boolean {
  if (typeof part !== 'object' || part === null) return part === whole;
  if (Array.isArray(part)) return part.every((item) => whole?.some((other) => isWithin(item, other)));
  return Object.entries(part).every(([key, value]) => isWithin(value, whole?.[key]));
}

onBothDrivers(
  'brief replies',
  (app) => {
    it('name the tab only when it is another, or its address or title has changed', async () => {
      const next = app.site.page('<title>Next</title>');
      const first = await app.open(`${FORM}<a href="${next}">Go on</a>`);
      assert.deepEqual(Object.keys(first.tab), ['id', 'title', 'url']);
      assert.deepEqual(await app.ok('expect', { text: 'Name' }), { ok: true });
      assert.equal((await app.ok('click', { selector: 'text=Rename' })).tab.title, 'Renamed');
      assert.equal((await app.ok('click', { selector: 'text=Go on' })).tab.url, next);

      const theirs = await app.personOpens('<title>Theirs</title>');
      assert.equal((await app.ok('get_page_info', { tab_id: theirs })).tab.mine, false);
      assert.equal((await app.ok('get_page_info')).tab.id, first.tab.id);
      assert.equal((await app.fails('no_match', 'click', { selector: '#none', timeout_ms: 0 })).tab, undefined);
    });

    it('say nothing of a restored tab or of spaces where the browser has neither', async () => {
      assert.equal((await app.open(FORM)).restoredUserTab, undefined);
      assert.equal((await app.ok('arc_status')).agentSpaceName, app.driver === 'arc' ? 'Agent' : undefined);
    });

    it('give a part of the full reply, in a third of its characters', async () => {
      const full = await app.startServer();
      const url = app.site.page(FORM);
      await Promise.all([app.ok('open_url', { url }), full.ok('open_url', { url })]);
      const calls = [
        ['fill', { selector: '#who', value: 'Ada' }],
        ['fill', { selector: 'label=Phone', value: '5551234' }],
        ['fill_form', { fields: [{ selector: '#who', value: 'Bo' }] }],
        ['select_option', { selector: '#size', option: 'Large' }],
        ['click', { selector: '#add' }],
        ['expect', { selector: '#count', text: '1' }],
        ['click', { selector: 'text=Add one' }],
        ['wait_for_selector', { selector: '#count' }],
        ['press_key', { selector: '#who', key: 'End' }],
        ['execute_javascript', { code: '({ none: null, list: [], visible: true })' }],
      ];
      const withoutRefs = ({ text }) => JSON.parse(text.replace(/\[e\d+\]/g, ''));
      const sizes = { brief: 0, full: 0 };
      const replies = [];
      for (const [tool, args] of calls) {
        const [short, long] = [await app.ok(tool, args), await full.ok(tool, args)];
        assert.ok(isWithin(withoutRefs(short), withoutRefs(long)), `${short.text} is not in ${long.text}`);
        sizes.brief += short.text.length;
        sizes.full += long.text.length;
        replies.push(short);
      }
      assert.ok(sizes.brief <= 0.35 * sizes.full, JSON.stringify({ sizes, replies }));
      assert.equal(replies[1].actual, '555-1234');
      assert.deepEqual([replies[4].clicked, replies[6].clicked], [{ text: 'Add one' }, undefined]);
      assert.deepEqual(replies.at(-1), { ok: true, result: { none: null, list: [], visible: true } });
    });

    it('give a general note once for a document, and a warning every time', async () => {
      await app.open(FORM);
      const clickIdle = () => app.ok('click', { selector: '#idle' });
      assert.match((await clickIdle()).note, /Nothing on the page has changed/);
      assert.deepEqual(await app.ok('click', { selector: 'text=Idle too' }), { ok: true });
      for (const _ of [1, 2]) {
        assert.match((await app.ok('fill', { selector: '#age', value: '12' })).note, /outside the field's range/);
        assert.equal((await app.ok('click', { selector: 'text=Idl' })).matched, 2);
      }
      const cut = () => app.ok('snapshot', { max_chars: 20 });
      assert.match((await cut()).note, /Cut at max_chars/);
      const again = await cut();
      assert.deepEqual([again.note, again.truncated, again.nextOffset], [undefined, true, 1]);

      await app.ok('reload_tab');
      assert.match((await clickIdle()).note, /Nothing on the page has changed/);
    });

    it('keep the cause of a failure, and verified: false', async () => {
      await app.open(`<input id="code" value="7" oninput="if (value === '1') location = location.href">`);
      for (const _ of [1, 2]) {
        const wrong = { selector: '#code', value: '', timeout_ms: 0 };
        const { error, expected, actual } = await app.fails('expectation_failed', 'expect', wrong);
        assert.deepEqual([expected, actual], [{ value: '' }, { value: '7' }]);
        assert.match(error, /not as expected/);
        const { verified, note } = await app.ok('fill', { selector: '#code', value: '1' });
        assert.deepEqual([verified, note], [false, 'The value could not be read back.']);
      }
    });

    it('treat each step of a batch alike, and leave flows as they are', async () => {
      const url = app.site.page(FORM);
      const steps = [
        { tool: 'open_url', args: { url } },
        { tool: 'expect', args: { text: 'Name' } },
        { tool: 'click', args: { selector: 'text=Rename' } },
        { tool: 'execute_javascript', args: { code: 'null' } },
        { tool: 'expect', args: { text: 'Absent', timeout_ms: 0 } },
        { tool: 'snapshot' },
      ];
      const { results, ran, failedIndex, tab } = await app.fails('expectation_failed', 'batch', { steps });
      assert.deepEqual([ran, failedIndex, tab], [5, 4, undefined]);
      const titles = results.map((step) => step.tab?.title);
      assert.deepEqual(titles, ['Order', undefined, 'Renamed', undefined, undefined]);
      assert.deepEqual([results[1], results[3]], [{ ok: true }, { ok: true, result: { result: null } }]);
      assert.match(results[4].result.actual.text, /Name/);

      await app.ok('flow', { action: 'save', name: 'short', steps: steps.slice(0, 3) });
      assert.equal((await app.ok('run_flows', { names: ['short'] })).status, 'passed');
    });
  },
  { env: { ARC_MCP_REPLIES: 'brief', ARC_MCP_TOOLSETS: 'browser,testing' } },
);
