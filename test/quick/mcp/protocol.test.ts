import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { after, before, describe, it } from 'node:test';
import { childrenOf } from '../../support/processes.ts';
import { startServer } from '../../support/server.ts';

const words = (text) => text.trim().split(/\s+/);
const READING = words(`list_tabs get_current_tab arc_status wait_for_load get_page_content get_html query_elements
  get_links get_page_info wait_for_selector list_spaces snapshot screenshot expect console_messages network_requests
  diagnose_page`);
const CHANGING = words(`switch_to_tab open_url go_back go_forward reload_tab click fill select_option press_key scroll
  focus_space stop_loading fill_form type hover drag upload_file handle_dialog runs probe_page crawl_site`);
const DESTRUCTIVE = words(
  'close_tab close_own_tabs execute_javascript batch flow environment run_flows bug save_page http_request',
);

describe('the server, before any browser is needed', () => {
  let server;
  let tools;
  const toolNamed = (name) => tools.find((tool) => tool.name === name) ?? assert.fail(`${name} is not listed`);
  before(async () => {
    server = await startServer();
    ({ tools } = await server.client.listTools());
  });
  after(() => server.stop());

  it('introduces itself, having started nothing and written nothing', () => {
    const { name, title } = server.client.getServerVersion();
    assert.deepEqual([name, typeof title], ['arc-control', 'string']);
    const instructions = server.client.getInstructions();
    assert.ok(instructions.length < 2000);
    for (const topic of ['arc_status', 'tab_id', 'text=', 'batch', 'hand over', 'instructions']) {
      assert.ok(instructions.includes(topic), topic);
    }
    assert.deepEqual([childrenOf(server.pid), readdirSync(server.stateDir)], [[], []]);
  });

  it('lists at most 41 tools in 32,000 characters', () => {
    assert.ok(tools.length <= 41);
    assert.ok(JSON.stringify(tools).length <= 32_000);
    assert.ok(!tools.some(({ name }) => name === 'probe_page' || name === 'crawl_site'));
    assert.ok(toolNamed('batch')._meta['anthropic/maxResultSizeChars'] >= 60_000);
  });

  it('gives every tool of every toolset its title and its hints', async (test) => {
    const whole = await startServer({ ARC_MCP_TOOLSETS: 'browser,testing' });
    test.after(() => whole.stop());
    const all = (await whole.client.listTools()).tools;
    assert.deepEqual(all.map(({ name }) => name).sort(), [...READING, ...CHANGING, ...DESTRUCTIVE].sort());
    for (const { name, title, annotations } of all) {
      assert.ok(title && annotations.title === title, name);
      assert.equal(annotations.readOnlyHint, READING.includes(name), name);
      assert.equal(annotations.destructiveHint, DESTRUCTIVE.includes(name), name);
      assert.equal(typeof annotations.idempotentHint, 'boolean', name);
      assert.equal(typeof annotations.openWorldHint, 'boolean', name);
    }
    assert.equal(toolNamed('scroll').annotations.idempotentHint, false);
    assert.equal(toolNamed('list_tabs').annotations.openWorldHint, false);
  });

  it('has schemas that every client accepts', () => {
    for (const { name, description, inputSchema, outputSchema } of tools) {
      assert.ok(description.length < 2048 && !outputSchema, name);
      assert.deepEqual([inputSchema.type, typeof inputSchema.properties], ['object', 'object'], name);
      assert.ok(!inputSchema.oneOf && !inputSchema.anyOf && !inputSchema.allOf, name);
      assert.doesNotMatch(JSON.stringify(inputSchema), /"\$(ref|schema)"/, name);
      const { timeout_ms, selector, exact } = inputSchema.properties;
      if (timeout_ms && name !== 'batch') assert.equal(timeout_ms.maximum, 30_000, name);
      if (selector) assert.ok(exact, `${name} takes exact`);
    }
  });

  it('keeps the defaults of 0.3.0', () => {
    const defaults = {
      list_tabs: { scope: 'all', limit: 100 },
      open_url: { new_tab: true, little_arc: false, activate: false, wait_until_loaded: true, timeout_ms: 15_000 },
      get_page_content: { first_only: false, max_chars: 20_000 },
      get_html: { nth: 0, outer: true, max_chars: 20_000 },
      query_elements: { limit: 40, visible_only: false, exact: false, verbose: false },
      get_links: { unique: false, limit: 100 },
      scroll: { direction: 'down', amount: 800 },
      wait_for_selector: { state: 'visible', timeout_ms: 10_000 },
    };
    for (const [name, expected] of Object.entries(defaults)) {
      const { properties } = toolNamed(name).inputSchema;
      for (const key of Object.keys(expected)) assert.equal(properties[key].default, expected[key], `${name} ${key}`);
    }
  });

  it('answers an unknown tool with the real names', async () => {
    for (const name of ['klick', 'constructor']) {
      await assert.rejects(server.client.callTool({ name }), { code: -32602, message: /list_tabs/ });
    }
  });

  it('words a failure as compact JSON that starts with its cause', async () => {
    const result = await server.fails('invalid_arguments', 'click', { selector: 5 });
    assert.equal(
      result.error,
      'Invalid arguments for click. selector: Invalid input: expected string, received number',
    );
    assert.deepEqual(Object.keys(result).slice(0, 3), ['ok', 'code', 'error']);
    assert.equal(result.text, JSON.stringify(result));
    assert.equal(result.raw.structuredContent, undefined);
    assert.ok('requestId' in result.raw._meta && result.raw._meta.durationMs >= 0);
  });

  it('refuses bad arguments and bad scripts without starting a browser', async () => {
    assert.match((await server.fails('invalid_arguments', 'click', { selector: 'a', tabId: '1' })).error, /tab_id/);
    for (const nth of [-1, 1.5]) await server.fails('invalid_arguments', 'click', { selector: 'a', nth });
    await server.fails('invalid_arguments', 'get_links', { limit: -1 });
    await server.fails('invalid_arguments', 'snapshot', { max_chars: 1_000_001 });
    await server.fails('invalid_arguments', 'type', { selector: 'a', text: 'x'.repeat(2001) });
    const { code } = await server.call('execute_javascript', { code: 'let = = 1' });
    assert.match(code, /^(script_error|invalid_arguments)$/);
    assert.deepEqual(childrenOf(server.pid), []);
  });

  it('names the tool and the argument once, whichever check refuses it', async (test) => {
    const testing = await startServer({ ARC_MCP_TOOLSETS: 'browser,testing' });
    test.after(() => testing.stop());
    const cases = [
      ['bug', { action: 'diff', path: 'a.bug' }, 'other_path: diff needs it.'],
      ['flow', { action: 'get' }, 'name: get needs it.'],
      ['network_requests', { status: 'bad' }, 'status: Give 4xx, 5xx or a number such as 404.'],
      ['upload_file', { selector: 'input', paths: ['a.txt'] }, 'paths.0: a.txt is not an absolute path.'],
    ];
    for (const [tool, args, problem] of cases) {
      const { error } = await testing.fails('invalid_arguments', tool, args);
      assert.equal(error, `Invalid arguments for ${tool}. ${problem}`);
    }
  });

  it('offers prompts that name real tools', async () => {
    const { prompts } = await server.client.listPrompts();
    for (const name of ['check_app', 'debug_page', 'debug_performance']) {
      const prompt = prompts.find((candidate) => candidate.name === name);
      const args = Object.fromEntries(prompt.arguments.map((argument) => [argument.name, 'http://localhost:3000/']));
      const { messages } = await server.client.getPrompt({ name, arguments: args });
      assert.match(messages[0].content.text, /localhost:3000/);
      assert.match(messages[0].content.text, /diagnose_page|open_url/);
    }
    await assert.rejects(server.client.getPrompt({ name: 'unknown' }), { code: -32602 });
  });
});
