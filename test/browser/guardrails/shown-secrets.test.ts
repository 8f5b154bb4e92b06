import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { it } from 'node:test';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { onDrivers } from '../../support/drivers.ts';
import { leakIn, passphrases, passwords, secretsFileOf, tokens } from '../../support/secrets.ts';
import { tempFolder } from '../../support/server.ts';

const SEED = Number(process.env.TEST_SEED ?? 15);
const SECRETS = [passwords, passphrases, tokens].flatMap((kind, index) =>
  fc.sample(kind, { seed: SEED + index, numRuns: 1 }),
);
const [PASSWORD, PASSPHRASE, TOKEN] = SECRETS;
const PEM = generateKeyPairSync('rsa', { modulusLength: 4_096 })
  .privateKey.export({ type: 'pkcs8', format: 'pem' })
  .toString();
/** Every length at which some result is cut. The page shows the secret across each. */
const CUTS = [60, 80, 100, 120, 150, 200, 300, 400, 500, 1_000, 2_000, 4_000];

/** A bug file keeps what was uploaded. */
const UPLOAD = join(tempFolder(), 'notes.txt');
writeFileSync(UPLOAD, SECRETS.join('\n'));

const WITHOUT_PAGE_TEXT = ['environment', 'list_spaces', 'focus_space', 'screenshot', 'handle_dialog'];

function pageShowing(secret: string, lead: number) {
  const data = JSON.stringify({ secret, texts: CUTS.map((cut) => '.'.repeat(cut - lead) + secret) });
  return `<meta name="description"><main></main><script>
    const { secret, texts } = ${data.replaceAll('<', '\\u003c')};
    const add = (tag, properties, parent = document.querySelector('main')) =>
      parent.appendChild(Object.assign(document.createElement(tag), properties));
    const urlOf = (text) => '/gone/' + encodeURIComponent(text);
    document.title = texts[5];
    document.querySelector('meta').content = texts[9];
    for (const tag of ['p', 'pre', 'em', 'code', 'blockquote', 'li']) add(tag, { textContent: secret }, add('div'));
    add('td', { textContent: secret }, add('tr', {}, add('table')));
    add('p', { textContent: texts.at(-1) });
    for (const text of texts.slice(0, -1)) {
      add('h2', { textContent: text });
      add('a', { textContent: text, href: urlOf(text) });
      add('button', { textContent: text, title: text, className: 'shown', disabled: true });
      add('textarea', { value: text, className: 'shown' });
      add('img', { src: urlOf(text), alt: text });
    }
    const form = add('form', { action: urlOf(texts[6].slice(25)), onsubmit: (event) => event.preventDefault() });
    add('input', { name: texts[0], id: 'invalid' }, form).setCustomValidity(texts[5]);
    add('input', { id: 'stubborn', oninput() { this.value = texts[10]; } });
    add('input', { id: 'plain', title: texts[3], placeholder: texts[1] });
    add('input', { id: 'picker', type: 'file', title: texts[3] });
    add('select', {}).append(...texts.slice(0, 3).map((text) => new Option(text)), new Option('last'));
    add('div', { textContent: texts[0], id: 'leaving', tabIndex: 0 });
    add('button', { id: 'go', textContent: 'Go', onclick() {
      window.leaving?.remove();
      for (const text of texts) {
        add('p', { textContent: text });
        console.error(text);
        console.log({ secret });
        fetch(urlOf(text) + '?q=' + encodeURIComponent(text), { headers: { 'x-note': encodeURIComponent(text) } });
      }
      throw new Error(texts[8]);
    } });
  </script>`;
}

const callsOn = (url: string, folder: string): [string, object?][] => [
  ['console_messages'],
  ['snapshot', { max_chars: 200_000 }],
  ['snapshot', { query: '.....', boxes: true }],
  ['get_page_content', { max_chars: 200_000 }],
  ['get_page_content', { format: 'markdown', max_chars: 200_000 }],
  ['get_page_content', { format: 'csv', selector: 'table' }],
  ['get_page_content', { format: 'csv', selector: 'main > *', max_chars: 200_000 }],
  ...['csv', 'md', 'txt', 'html'].map((extension): [string, object] => [
    'save_page',
    { path: join(folder, `shown.${extension}`), selector: extension === 'csv' ? 'main > *' : 'main', confirm: true },
  ]),
  ['get_html', { selector: 'main', max_chars: 200_000 }],
  ['query_elements', { selector: 'main *', limit: 100 }],
  ['query_elements', { selector: '.shown', verbose: true }],
  ['get_links'],
  ['get_page_info'],
  ['wait_for_selector', { selector: 'h2' }],
  ['expect', { selector: 'main', text: 'absent', timeout_ms: 0 }],
  ...[5, 6, 8].map((nth): [string, object] => ['expect', { selector: 'h2', nth, text: 'absent', timeout_ms: 0 }]),
  ['click', { selector: 'text=.........x', timeout_ms: 0 }],
  ['click', { selector: 'button.shown', timeout_ms: 0 }],
  ['click', { selector: '#go' }],
  ['snapshot', { diff: true, query: '.....' }],
  ['hover', { selector: 'a' }],
  ['drag', { from_selector: '#plain', to_selector: 'button.shown', timeout_ms: 0 }],
  ['scroll', { selector: 'h2' }],
  ['fill', { selector: '#stubborn', value: 'x' }],
  ['fill', { selector: '#invalid', value: 'x', submit: true }],
  ['fill_form', { fields: [{ selector: '#plain', value: 'x' }] }],
  ['type', { selector: '#stubborn', text: 'x' }],
  ['press_key', { selector: '#plain', key: 'a' }],
  ['select_option', { selector: 'select', option: 'absent', timeout_ms: 0 }],
  ['upload_file', { selector: '#picker', paths: [UPLOAD] }],
  ['console_messages'],
  ['network_requests'],
  ['network_requests', { include_query: true, include_headers: true }],
  ['diagnose_page'],
  ['execute_javascript', { code: 'document.title', max_chars: 200 }],
  ['execute_javascript', { code: 'document.title', max_chars: 200, world: 'main' }],
  ['execute_javascript', { code: '({ [document.title]: { id: document.title } })' }],
  ['execute_javascript', { code: 'throw document.querySelectorAll("h2")[10].textContent' }],
  ['batch', { steps: Array(3).fill({ tool: 'query_elements', args: { selector: 'main *', limit: 100 } }) }],
  ['batch', { steps: [{ tool: 'get_links' }, { tool: 'click', args: { selector: '#absent', timeout_ms: 0 } }] }],
  ['bug', { action: 'capture', path: join(folder, 'shown.bug'), confirm: true }],
  ['bug', { action: 'inspect', path: join(folder, 'shown.bug') }],
  [
    'flow',
    {
      action: 'save',
      name: 'shown',
      confirm: true,
      steps: [
        { tool: 'open_url', args: { url } },
        { tool: 'expect', args: { selector: 'h2', nth: 6, text: 'absent', timeout_ms: 0 } },
      ],
    },
  ],
  ['run_flows', { names: ['shown'] }],
  ['runs', { action: 'list' }],
  ['probe_page', { urls: [url] }],
  ['crawl_site', { url, max_pages: 1 }],
  ['http_request', { url }],
  ['arc_status'],
  ['list_tabs'],
  ['get_current_tab'],
  ['reload_tab'],
  ['wait_for_load'],
  ['stop_loading'],
  ['open_url', { url: `${url}?again`, new_tab: false, snapshot: true }],
  ['go_back'],
  ['go_forward'],
  ['switch_to_tab'],
  ['close_tab'],
  ['close_own_tabs'],
];

/** Everything that the server has written, with bug files unpacked. */
function textOfFiles(folder: string): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const contents = files.flatMap(({ parentPath, name }): [string, Uint8Array][] => {
    const bytes = readFileSync(join(parentPath, name));
    return name.endsWith('.bug') ? Object.entries(unzipSync(bytes)) : [[name, bytes]];
  });
  const isText = ([name]: [string, Uint8Array]) => /\.(?:json|txt|csv|md|html)$/.test(name);
  return contents
    .filter(isText)
    .map(([, bytes]) => Buffer.from(bytes).toString())
    .join('\n')
    .replace(/(?<="base64": ?")[^"]+/g, (encoded) => Buffer.from(encoded, 'base64').toString());
}

const folder = tempFolder();
const env = {
  ARC_MCP_SECRETS: secretsFileOf({ ...Object.fromEntries(SECRETS.map((secret, index) => [`S${index}`, secret])), PEM }),
  ARC_MCP_ALLOW_SCRIPTS: '1',
  ARC_MCP_TOOLSETS: 'browser,testing',
  ARC_MCP_STATE_DIR: join(folder, 'state'),
  ARC_MCP_FILE_ROOTS: [folder, dirname(UPLOAD)].join(','),
};

/** The code that cuts and masks is shared, so the other dialects take one kind of secret each. */
const SECRETS_BY_DRIVER = { chromium: SECRETS, arc: SECRETS, chrome: [TOKEN], dia: [PASSWORD], safari: [PASSPHRASE] };

onDrivers(
  Object.keys(SECRETS_BY_DRIVER),
  'a secret that the page shows',
  (app) => {
    const secrets = SECRETS_BY_DRIVER[app.driver];

    it('is sought in every tool that gives text of a page', async () => {
      const tried = new Set([...callsOn('', '').map(([tool]) => tool), ...WITHOUT_PAGE_TEXT]);
      const { tools } = await app.server.client.listTools();
      assert.deepEqual(
        tools.map(({ name }) => name).filter((name) => !tried.has(name)),
        [],
      );
    });

    it('is in no result or file, in whole or in part, wherever a cut falls', async () => {
      const leads = fc.sample(fc.integer({ min: 5, max: 8 }), { seed: SEED, numRuns: secrets.length });
      for (const [index, secret] of secrets.entries()) {
        const opened = await app.open(pageShowing(secret, leads[index] + (secret.length > 50 ? 20 : 0)));
        assert.ok(await app.read(`document.querySelector('pre').textContent === ${JSON.stringify(secret)}`));
        const leaks: string[] = [];
        for (const [tool, args] of callsOn(opened.tab.url, folder)) {
          const reply = await app.call(tool, tool === 'switch_to_tab' ? { tab_id: app.tabId } : args);
          const { text } = reply.raw.content[0];
          assert.doesNotMatch(reply.code ?? '', /invalid_arguments|internal/, `${tool}: ${text}`);
          assert.doesNotMatch(text, /[\ufdd0\ufdd1]/, tool);
          const leak = leakIn(text, secret);
          if (leak) leaks.push(`${tool}: ${text.match(new RegExp(`.{0,60}${leak[0]}.{0,9}${leak[3]}.{0,40}`))}`);
        }
        assert.deepEqual(leaks, [], JSON.stringify(secret));
        assert.equal(leakIn(textOfFiles(folder), secret), undefined, JSON.stringify(secret));
      }
    });

    it('cannot be put together from pages of any size', async () => {
      const property = fc.asyncProperty(
        fc.constantFrom(...secrets),
        fc.integer({ min: 8, max: 60 }),
        async (secret, size) => {
          await app.open('<h1>Shown</h1>');
          const lines = JSON.stringify(['before', ...secret.split('\n'), ...Array(20).fill('after'), 'end']);
          await app.read(
            `for (const line of ${lines}) document.body.appendChild(document.createElement('p')).append(line)`,
          );
          for (const [tool, args] of [
            ['snapshot'],
            ['get_page_content'],
            ['get_page_content', { format: 'markdown' }],
            ['get_page_content', { format: 'csv', selector: 'p' }],
          ] as const) {
            let read = '';
            for (let offset = 0; offset !== undefined; ) {
              const { raw, nextOffset } = await app.ok(tool, { ...args, offset, max_chars: size });
              const page = JSON.parse(raw.content[0].text);
              read += page.snapshot ?? page.text;
              offset = nextOffset;
            }
            assert.equal(leakIn(read, secret), undefined, `${tool}: ${read}`);
            assert.match(read, /before.*hidden.*end\n?$/s, tool);
          }
        },
      );
      await fc.assert(property, { seed: SEED, numRuns: secrets.length > 1 ? 4 : 1, endOnFailure: true });
    });

    it('may be a 4096-bit key', async () => {
      await app.open(
        `<textarea id="key" oninput="out.textContent = value; console.log(value, { value })"></textarea><pre id="out"></pre>`,
      );
      await app.ok('console_messages');
      const replies = [await app.ok('fill', { selector: '#key', value: '{{secret:PEM}}' })];
      assert.equal((await app.read('key.value')).trim(), PEM.trim());
      for (const tool of ['snapshot', 'get_html', 'get_page_content', 'console_messages'])
        replies.push(await app.ok(tool));
      const runs = PEM.split('\n')
        .slice(1, -2)
        .flatMap((line) => line.match(/.{8}/g) ?? []);
      for (const { raw } of replies) {
        assert.match(raw.content[0].text, /\[hidden\]/);
        assert.deepEqual(
          runs.filter((run) => raw.content[0].text.includes(run)),
          [],
        );
      }
    });
  },
  { env },
);
