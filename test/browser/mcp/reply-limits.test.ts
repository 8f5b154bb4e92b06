import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';

const MAX_REPLY_CHARS = 100_000;
const MAX_FAILURE_CHARS = 20_000;
const HUGE = 'x'.repeat(1_000_000);

/** The limits leave JSON's escapes out. */
const sizeOf = (reply) => reply.raw.content[0].text.replace(/\\./g, '_').length;

function assertBounded(reply, what: string) {
  assert.ok(sizeOf(reply) <= (reply.ok ? MAX_REPLY_CHARS : MAX_FAILURE_CHARS), `${what}: ${sizeOf(reply)} characters`);
  assert.ok((reply.error ?? '').length <= 2_000, what);
  assert.notEqual(reply.code, 'internal', `${what}: ${reply.error}`);
}

function exampleOf(schema, name: string) {
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'array') return [exampleOf(schema.items, name)];
  if (schema.type === 'object') return requiredOf(schema);
  return { url: 'about:blank', code: '1' }[name] ?? 'a';
}

const requiredOf = ({ required = [], properties }) =>
  Object.fromEntries(required.map((name) => [name, exampleOf(properties[name], name)]));

onDrivers(
  ['chromium'],
  'the limit on a reply',
  (app) => {
    async function allPagesOf(tool: string, args: object, key: string) {
      const pages = [];
      for (let offset = 0; offset !== undefined; ) {
        const page = await app.ok(tool, { ...args, offset });
        assertBounded(page, tool);
        assert.equal(page.returned ?? page[key].length, page[key].length);
        pages.push(page[key]);
        offset = page.nextOffset;
      }
      assert.ok(pages.length > 1, `${tool} needed no second page`);
      return pages;
    }
    const numberIn = (text: string) => Number(/n(\d+)-/.exec(text)?.[1]);
    const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

    it('ends a page of a list early, and loses no item', async () => {
      app.site.file('', 'text/plain', { path: '/data' });
      await app.open(`<body><script>
        const names = Array.from({ length: 120 }, (_, index) => 'n' + index + '-' + 'x'.repeat(1900));
        for (const name of names) {
          console.log(name);
          document.body.append(Object.assign(document.createElement('a'), { href: '/' + name, text: 'Link' }));
        }
        Promise.all(names.map((name) => fetch('/data?' + name))).then(() => (window.isDone = true));
      </script>`);
      await app.until('window.isDone');

      const messages = (await allPagesOf('console_messages', { limit: 500 }, 'messages')).reverse().flat();
      assert.deepEqual(
        messages.map(({ text }) => numberIn(text)),
        upTo(120),
      );
      const requests = await allPagesOf('network_requests', { type: 'fetch', include_query: true }, 'requests');
      assert.deepEqual(
        requests
          .flat()
          .map(({ url }) => numberIn(url))
          .sort((a, b) => a - b),
        upTo(120),
      );
      for (const [tool, key, args] of [
        ['get_links', 'links'],
        ['query_elements', 'elements', { selector: 'a' }],
      ]) {
        const items = (await allPagesOf(tool, { limit: 5000, ...args }, key)).flat();
        assert.deepEqual(
          items.map(({ href }) => numberIn(href)),
          upTo(120),
        );
      }
    });

    it('holds on a page whose every text is huge, and gives all that max_chars asks for', async () => {
      await app.open(`<title>a</title><a>Link</a><select><option></select><p></p><script>
        const huge = 'x'.repeat(1_000_000);
        document.querySelector('a').href = 'data:,' + huge;
        document.querySelector('option').value = document.querySelector('p').textContent = huge;
        document.querySelector('p').hidden = true;
        for (let index = 0; index < 3000; index++) document.body.setAttribute('data-' + index, 'y'.repeat(100));
        history.replaceState(null, '', '#' + huge);
      </script>`);
      const calls = [
        ['get_page_info'],
        ['get_links'],
        ['query_elements', { selector: 'body' }],
        ['query_elements', { selector: 'a' }],
        ['select_option', { selector: 'select', option: 'absent', timeout_ms: 0 }],
        ['hover', { selector: 'a' }],
        ['diagnose_page'],
        ['expect', { url: 'absent', timeout_ms: 0 }],
        ['execute_javascript', { code: 'throw new Error("x".repeat(1e6))' }],
      ];
      for (const [tool, args] of calls) assertBounded(await app.call(tool, args), tool);
      const { links, truncated, note } = await app.ok('get_links');
      assert.deepEqual([links[0].text, links[0].href.at(-1), truncated], ['Link', '…', true]);
      assert.match(note, /were cut/);
      const { result } = await app.ok('execute_javascript', { code: '"\\n".repeat(400_000)', max_chars: 900_000 });
      assert.equal(result.length, 400_000);
      assert.equal((await app.ok('get_html', { max_chars: 900_000 })).html.length, 900_000);
    });

    it('holds whichever argument of whichever tool is huge', async () => {
      const url = app.site.page('<a href="#">a</a>');
      for (const { name, inputSchema } of (await app.server.client.listTools()).tools) {
        if ((await app.ok('list_tabs', { scope: 'own' })).count === 0) await app.ok('open_url', { url });
        const { properties } = inputSchema;
        const usual = { ...requiredOf(inputSchema), ...('timeout_ms' in properties && { timeout_ms: 0 }) };
        const texts = Object.keys(properties).filter((key) => properties[key].type === 'string');
        for (const key of texts) assertBounded(await app.call(name, { ...usual, [key]: HUGE }), `${name} ${key}`);
      }
      const { error } = await app.fails('tab_not_found', 'snapshot', { tab_id: HUGE });
      assert.match(error, /^No tab has the id x+…x+; it may have been closed\. Call list_tabs\.$/);
    });

    it('holds for the errors of the protocol', async () => {
      const { client } = app.server;
      const [prompt] = (await client.listPrompts()).prompts;
      const hugeArguments = Object.fromEntries(prompt.arguments.map(({ name }) => [name, HUGE]));
      const requests = [
        () => client.callTool({ name: HUGE }),
        () => client.getPrompt({ name: HUGE }),
        () => client.getPrompt({ name: prompt.name, arguments: hugeArguments }),
        () => client.getPrompt({ name: prompt.name, arguments: { [HUGE]: 1 } }),
        () => client.readResource({ uri: `arc-control://tab/${HUGE.slice(100)}` }),
      ];
      for (const request of requests) await assert.rejects(request, ({ message }) => message.length < 2_100);
    });

    it('gives a long export in pages', async () => {
      const steps = [
        { tool: 'open_url', args: { url: app.site.origin } },
        { tool: 'fill', args: { selector: '#notes', value: 'word '.repeat(40_000) } },
      ];
      await app.ok('flow', { action: 'save', name: 'long', steps });
      const code = (await allPagesOf('flow', { action: 'export', name: 'long' }, 'code')).join('');
      assert.ok(code.includes(steps[1].args.value));
      assertBounded(await app.ok('flow', { action: 'get', name: 'long' }), 'flow get');
    });
  },
  { env: { ARC_MCP_TOOLSETS: 'browser,testing' } },
);
