import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { parseHTML } from 'linkedom';
import { inspect } from '../../../src/bugs/inspect.ts';
import { redact } from '../../../src/bugs/redaction/redact.ts';
import { cookie, exchange, ORIGIN, page, sampleBug, unredactedSample } from '../../bugs/samples.ts';

const TOKEN = 'Zq8xk2Lm9Pw4Rt7v';
const served = (type: string, body: string | Buffer) => exchange('/a', body, { received: { 'content-type': type } });
const inScript = (value: unknown) => JSON.stringify(value).replaceAll('<', '\\u003c');
const inMarkup = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

async function bodiesAfter(exchanges: object[], secrets = {}) {
  const { content } = await redact(unredactedSample({ exchanges, secrets }));
  return content.exchanges.map(({ body }) => body.toString());
}

/** Every word and number of it can be the secret. Its result must not depend on that. */
const PROGRAM = `"use strict";
  const state = { admin: 4821, "hunter2": 2, total: 1000, base64Value: 3 }; // state, total
  function query(e) { return "user=" + e.admin + "&password=" + e.total + "&remember=1" }
  const half = state.total / 2 / state["admin"], isFunction = typeof query === "function";
  switch (Object.keys(state)[0]) { case "admin": state.total += 65535 }
  const result = [half, isFunction, state.hunter2, "base64Value" in state, \`\${state.total}\`, /^[a-z]{5}$/.test("admin"),
    query(state).length, "z-index: 7000", eval("state.admin + 1"), null, true];`;
const RESULT = JSON.stringify(runInNewContext(`${PROGRAM};result`));
const MARKUP_WORDS = ['input', 'class', 'hidden', 'color', 'body', 'script', 'style', 'name', 'list', '2024'];
const OF_THE_PAGE = [
  'strict',
  'const',
  'state',
  'admin',
  '4821',
  'hunter2',
  'total',
  '1000',
  'base64Value',
  'function',
  'return',
  'typeof',
  'Object',
  'keys',
  '65535',
  '7000',
  'length',
  'null',
  'true',
  'e.admin',
  'state.total',
  '"admin"',
  '); }',
  ...MARKUP_WORDS,
];
const SYNTAX = [...'"\'`\\/<>&;=,:{}[]()$*%+#\n é', '</script>', '-->', ']]>', '*/', '\\n', '${'];
const secrets = fc.oneof(
  fc.constantFrom(...OF_THE_PAGE),
  fc.string({ unit: fc.constantFrom(...SYNTAX), maxLength: 6 }).map((text) => `k9${text}Zq`),
  fc.stringMatching(/^[A-Za-z][A-Za-z\d]{7,30}$/),
  fc.integer({ min: 1_000, max: 2 ** 40 }).map(String),
);

function documentsWith(password: string) {
  const code = `${PROGRAM}\nconst login = { password: ${inScript(password)} };`;
  const data = { password, list: [{ name: 2024, hidden: true }, null] };
  return [
    served('text/javascript', code),
    page(
      '/',
      `<!doctype html><body class="hidden list"><style>.hidden{color:#2024aa}</style>
      <input type="hidden" name="password" value="${inMarkup(password)}" onclick="return state.admin"><script>${code}</script></body>`,
    ),
    served('application/json', JSON.stringify({ ...data, nested: JSON.stringify({ deeper: JSON.stringify(data) }) })),
    served('application/xml', `<list name="admin"><password>${inMarkup(password)}</password><total/></list>`),
    served('application/x-www-form-urlencoded', `${new URLSearchParams({ name: JSON.stringify(data), password })}`),
    served(
      'application/json',
      JSON.stringify({ version: 3, names: ['state'], mappings: 'AAAA', sourcesContent: [code] }),
    ),
    served('text/event-stream', `event: update\ndata: ${JSON.stringify(data)}\n\n`),
  ];
}

test('whatever the secret is, it is masked as a value, and code and data keep their meaning', async () => {
  const property = fc.asyncProperty(secrets, async (secret) => {
    const [script, html, json, xml, form, map, stream] = await bodiesAfter(documentsWith(secret), { S: secret });
    const { document } = parseHTML(html);
    const found = [];
    for (const code of [script, document.querySelector('script').textContent, JSON.parse(map).sourcesContent[0]]) {
      const [result, password] = runInNewContext(`${code};[JSON.stringify(result), login.password]`);
      assert.equal(result, RESULT);
      found.push(password);
    }
    const fields = new URLSearchParams(form);
    const { nested, ...outer } = JSON.parse(json);
    const deeper = JSON.parse(JSON.parse(nested).deeper);
    for (const { password, list } of [
      outer,
      deeper,
      JSON.parse(fields.get('name')),
      JSON.parse(stream.split('data: ')[1]),
    ]) {
      assert.deepEqual([typeof list[0].name, list[0].hidden, list[1]], ['number', true, null]);
      found.push(password);
    }
    const input = document.querySelector('body.hidden.list > input[type=hidden][name=password]');
    assert.equal(input.getAttribute('onclick'), 'return state.admin');
    assert.equal(document.querySelector('style').textContent, '.hidden{color:#2024aa}');
    assert.deepEqual(JSON.parse(map).names, ['state']);
    found.push(input.getAttribute('value'), fields.get('password'));
    found.push(/^<list name="admin"><password>(.*)<\/password><total\/><\/list>$/.exec(xml)[1]);
    assert.deepEqual(new Set(found).size, 1, found.join(' '));
    assert.match(found[0], /^(?:Masked_Value_|[89]0*)\d+$/);
    assert.notEqual(found[0], secret);
  });
  await fc.assert(property, { numRuns: OF_THE_PAGE.length + 60, examples: OF_THE_PAGE.map((word) => [word]) });
});

test('code that only mentions credentials stays byte for byte', async () => {
  const samples = [
    served('text/javascript', 'function query(e){return"user="+e.user+"&password="+e.password+"&remember=1"}'),
    served(
      'text/javascript',
      'p={tokenData:"#2h~R!`OX$ZX^%q1",credentialSecret:"enabled"};h="<code>"+(a?b:c(b,!0))+"</code>"',
    ),
    page('/', '<script>document.cookie = "a=1; expires=" + date; rules = [{ token: "keyword" }]</script>'),
    served('application/json', '[{"token":"constant.numeric"}]'),
    page('/', '<script>const state={password:""},body={password:state.password};watch("state.password")</script>'),
    served('text/javascript', `a={token:"keyword.operator",csrfToken:"X-CSRF-Token"};b="?token='x"+some.value1+"y'"`),
  ];
  assert.deepEqual(
    await bodiesAfter(samples),
    samples.map(({ body }) => body.toString()),
  );
});

test('a token is masked as a key, a name, a pattern, a comment and a style, and the code still finds it', async () => {
  const code = `/* ${TOKEN} */ const users = { ${TOKEN}: 1 }; [users["${TOKEN}"], /^${TOKEN}$/.test(\`${TOKEN}\`)].join()`;
  const others = [
    served('text/css', `a{--key:${TOKEN};background:url(/a?k=${TOKEN})}`),
    page('/', `<a href="/${TOKEN}`),
  ];
  const bodies = await bodiesAfter([served('text/javascript', code), ...others], { TOKEN });
  assert.equal(runInNewContext(bodies[0]), '1,true');
  assert.ok(!bodies.join().includes(TOKEN));
});

test('a secret that is itself JSON, or is echoed without escaping, is masked piece by piece', async () => {
  const account = JSON.stringify({ client: 'robot-account', private: TOKEN });
  const samples = [served('application/json', account), page('/', '<p>tea4two<b>and4me</p>')];
  const [json, html] = await bodiesAfter(samples, { account, odd: 'tea4two<b>and4me' });
  assert.deepEqual(Object.keys(JSON.parse(json)), ['client', 'private']);
  assert.doesNotMatch(json + html, /robot|Zq8|tea4two|and4me/);
});

test('the file says which secret had to stay, as a name in the code', async () => {
  const bug = await sampleBug({
    exchanges: [served('text/javascript', 'let admin')],
    secrets: { USER: 'admin', TOKEN },
  });
  assert.deepEqual(bug.about.unmasked, [{ kind: 'secret', name: 'USER', count: 1 }]);
  assert.match(inspect(bug).note, /still there: secret USER\./);
});

test('binary content keeps its length, and a cookie that holds JSON keeps its shape', async () => {
  const frame = Buffer.from(`\0\x05pass1\0${TOKEN}${TOKEN}\0`);
  const cookies = [cookie('cart', encodeURIComponent(JSON.stringify({ items: [1, 'tea'], visitor: 'v-1234567890' })))];
  const secrets = { short: 'pass1', long: TOKEN + TOKEN };
  const { exchanges, state } = await sampleBug({
    exchanges: [exchange('/', frame)],
    secrets,
    state: { cookies, storage: [] },
  });
  assert.equal(exchanges[0].body.length, frame.length);
  assert.doesNotMatch(exchanges[0].body.toString(), /pass1|Zq8/);
  assert.deepEqual(JSON.parse(decodeURIComponent(state.cookies[0].value)), {
    items: [1, 'tea'],
    visitor: 'Masked_Value_005',
  });
});

test('what a setup left is masked whatever it is called, and settings stay', async () => {
  const localStorage = {
    a: 'opaquevalue',
    b: '{"c":["x9y8z7w6v5"],"theme":"dark"}',
    d: `v1 ${TOKEN}`,
    seen: '2024-01-01',
  };
  const state = {
    cookies: [cookie('u', '17'), cookie('me', '{"user":"ada"}')],
    storage: [{ origin: ORIGIN, localStorage, sessionStorage: {} }],
  };
  const exchanges = [exchange('/', '', { sent: { cookie: 'u=17', 'x-a': 'opaquevalue' } })];
  const bug = await sampleBug({ state, exchanges, inherited: [state] });
  assert.doesNotMatch(JSON.stringify([bug.state, bug.exchanges[0].requestHeaders]), /opaque|x9y8|Zq8|\b17\b|ada/);
  assert.match(JSON.stringify(bug.state), /dark.*2024-01-01/);
});

test('IndexedDB is masked like other storage: by name, and in its keys, maps and files', async () => {
  const file = { type: 'File', name: 'a.json', mediaType: 'application/json', base64: btoa(`{"copy":"${TOKEN}"}`) };
  const records = [
    ['accessToken', TOKEN],
    [
      TOKEN,
      {
        type: 'Object',
        entries: [
          ['title', 'Groceries'],
          ['all', { type: 'Map', entries: [['password', 'tea4two']] }],
          ['file', file],
        ],
      },
    ],
  ];
  const indexedDB = [{ name: 'app', version: 1, stores: [{ name: 'items', records }] }];
  const storage = [{ origin: ORIGIN, localStorage: {}, sessionStorage: {}, indexedDB }];
  const { state } = await sampleBug({ state: { cookies: [], storage } });
  const [[, placeholder], [key, { entries }]] = state.storage[0].indexedDB[0].stores[0].records;
  assert.deepEqual(
    [key, JSON.parse(atob(entries[2][1].base64)).copy, entries[0][1]],
    [placeholder, placeholder, 'Groceries'],
  );
  assert.doesNotMatch(JSON.stringify(state), /Zq8|tea4two/);
});
