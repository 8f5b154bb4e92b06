import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { tempFolder } from '../../../support/server.ts';
import { onEveryDialect } from './suite.ts';

const root = tempFolder();
const file = join(root, 'note.txt');
writeFileSync(file, 'Hello');

const PAGE = `<title>Shop</title><h1>Orders</h1><a href="/help">Help</a><img src="/missing.png">
  <input id="who" onkeydown="log.push(event.key)"><select id="size"><option>Small<option>Large</select>
  <input id="upload" type="file"><button onclick="log.push('click'); console.log('Saved')" onmouseover="log.push('over')">Save</button>
  <p id="card" onmousedown="log.push('down')">Card</p><p id="lane" onmouseup="log.push('up')">Lane</p>
  <p id="dial" onwheel="textContent = event.deltaY"><b id="word">Dial</b></p><div style="height: 3000px"></div><script>var log = []</script>`;

/** The tools that Apple Events alone may lack, and how each refusal gives the way out. */
const WAYS_OUT = {
  handle_dialog: /ask the person.*(?:ARC_MCP_\w+)/,
  list_spaces: /list_tabs/,
  focus_space: /list_tabs/,
};

/** One session. Each step is a tool, its arguments, and a fact about the page or a pattern for the reply. */
const stepsOf = (url: string, tabId: () => string) => [
  ['open_url', { url }, "document.title === 'Shop'"],
  ['arc_status', {}, /"available":true/],
  ['list_tabs', { scope: 'own' }, /"title":"Shop"/],
  ['get_current_tab', {}, /"title":"Shop"/],
  ['wait_for_load', {}, /"ready":"complete"/],
  ['snapshot', {}, /button Save/],
  ['screenshot', {}, /"width":\d+/],
  ['get_page_content', {}, /Orders/],
  ['save_page', { path: join(root, 'orders.txt'), confirm: true }, /"bytes":\d+/],
  ['get_html', { selector: 'h1' }, /<h1>Orders/],
  ['query_elements', { selector: 'option' }, /"total":2/],
  ['get_links', {}, /\/help/],
  ['get_page_info', {}, /Orders/],
  ['fill', { selector: '#who', value: 'Ada' }, "who.value === 'Ada'"],
  ['flow', { action: 'save', name: 'order' }, /fill #who/],
  ['diagnose_page', {}, /missing\.png/],
  ['network_requests', {}, /missing\.png/],
  ['fill_form', { fields: [{ selector: '#who', value: 'Bo' }] }, "who.value === 'Bo'"],
  ['type', { selector: '#who', text: 'b' }, "who.value === 'Bob'"],
  ['press_key', { selector: '#who', key: 'Escape' }, "log.includes('Escape')"],
  ['select_option', { selector: '#size', option: 'Large' }, "size.value === 'Large'"],
  ['upload_file', { selector: '#upload', paths: [file] }, "upload.files[0].name === 'note.txt'"],
  ['hover', { selector: 'button' }, "log.includes('over')"],
  ['console_messages', {}, /"coverage"/],
  ['click', { selector: 'button' }, "log.includes('click')"],
  ['console_messages', {}, /Saved/],
  ['drag', { from_selector: '#card', to_selector: '#lane' }, "log.slice(-2).join() === 'down,up'"],
  ['click', { selector: '#word', click_count: 2 }, "String(getSelection()) === 'Dial'"],
  ['scroll', { selector: '#dial', amount: 40 }, "dial.textContent === '40'"],
  ['scroll', {}, 'scrollY > 0'],
  ['wait_for_selector', { selector: 'h1' }, /Orders/],
  ['expect', { selector: '#who', value: 'Bob' }, /"matched":1/],
  ['execute_javascript', { code: "document.title = 'Till'" }, "document.title === 'Till'"],
  ['batch', { steps: [{ tool: 'fill', args: { selector: '#who', value: 'Cy' } }] }, "who.value === 'Cy'"],
  ['handle_dialog', { action: 'accept' }],
  ['bug', { action: 'capture', path: join(root, 'order.bug'), confirm: true }, /order\.bug/],
  ['reload_tab', {}, 'log.length === 0'],
  ['open_url', { url: `${url}?next`, new_tab: false }, "location.search === '?next'"],
  ['go_back', {}, "location.search === ''"],
  ['go_forward', {}, "location.search === '?next'"],
  ['stop_loading', {}, /"wasLoading":false/],
  ['switch_to_tab', () => ({ tab_id: tabId() }), '!document.hidden'],
  ['list_spaces', {}, /Personal/],
  ['focus_space', { space: 'Personal' }, /Personal/],
  ['environment', { action: 'set', name: 'local', variables: { A: '1' } }, /local/],
  ['run_flows', {}, /"passed":1/],
  ['runs', { action: 'list' }, /"passed":1/],
  ['probe_page', { urls: [url] }, /"title":"Shop"/],
  ['crawl_site', { url, max_pages: 1 }, /Shop/],
  ['http_request', { url }, /Shop/],
  ['close_tab', () => ({ tab_id: tabId() }), /"action":"closed"/],
  ['open_url', { url }, "document.title === 'Shop'"],
  ['close_own_tabs', {}, /"closed":1/],
];

onEveryDialect(
  'every tool',
  (app) => {
    it('works, or is unsupported and gives the way out', async () => {
      const tabsBefore = await app.tabIds();
      const steps = stepsOf(app.site.page(PAGE), () => app.tabId);
      const { tools } = await app.server.client.listTools();
      const untried = tools.filter(({ name }) => !steps.some(([tool]) => tool === name));
      assert.deepEqual(
        untried.map(({ name }) => name),
        [],
      );

      for (const [tool, args, proof] of steps.filter(([name]) => tools.some((each) => each.name === name))) {
        const result = await app.call(tool, typeof args === 'function' ? args() : args);
        const reply = JSON.stringify(result);
        if (result.code === 'unsupported' && WAYS_OUT[tool]) {
          assert.match(result.error, WAYS_OUT[tool]);
          continue;
        }
        assert.ok(result.ok, `${tool}: ${reply}`);
        if (tool === 'open_url') app.tabId = result.tab.id;
        // WebKit tells the page some milliseconds after the tab is selected.
        if (tool === 'switch_to_tab') await app.until(proof);
        else if (typeof proof === 'string') assert.equal(await app.read(proof), true, `${tool}: ${reply}`);
        else assert.match(reply, proof);
      }
      assert.deepEqual(await app.tabIds(), tabsBefore);
      if (tools.some(({ name }) => name === 'list_spaces')) return;
      const { error } = await app.fails('unsupported', 'open_url', { url: app.site.origin, space: 'Work' });
      assert.match(error, /Leave out space/);
    });
  },
  { env: { ARC_MCP_TOOLSETS: 'browser,testing', ARC_MCP_FILE_ROOTS: root } },
);
