import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import fc from 'fast-check';
import { RequestPlayer } from '../../../src/bugs/replay/request-player.ts';
import { JWT, maskCredentials } from '../../../src/privacy/credentials.ts';
import { exchange, ORIGIN, page, sampleBug, sampleFile } from '../../bugs/samples.ts';
import { assertHoldsNone, PLANTED } from '../../bugs/shop.ts';

const VALUE = 'Zq8xk2Lm9Pw4Rt7v';
const script = (body: string) =>
  exchange('/a.js', body, { type: 'script', received: { 'content-type': 'text/javascript' } });
const posted = (requestBody: string) => exchange('/post', '', { method: 'POST', requestBody });
const cookie = (name: string, value: string, httpOnly = false) => ({
  name,
  value,
  domain: '127.0.0.1',
  path: '/',
  httpOnly,
  secure: false,
});
const bodyAfter = async (sample, more = {}) =>
  (await sampleBug({ exchanges: [sample], ...more })).exchanges[0].body.toString();

const PLACES = {
  'a cookie header': exchange('/', '', { sent: { cookie: `a=1; visitor=${VALUE}` } }),
  'a cookie that is set': exchange('/', '', { received: { 'set-cookie': `v="${VALUE}"; Path=/` } }),
  'an authorization header': exchange('/', '', { sent: { authorization: `Token ${VALUE}` } }),
  'basic authorization': exchange('/', '', { sent: { authorization: `Basic ${btoa(`ada:${VALUE}`)}` } }),
  'a key header': exchange('/', '', { sent: { 'x-api-key': VALUE } }),
  'a query': exchange(`/a?b=1&api_key=${VALUE}`),
  'a fragment of a redirect': exchange('/', '', { received: { location: `/cb#access_token=${VALUE}` } }),
  'an address within an address': exchange(`/a?next=${encodeURIComponent(`/b?token=${VALUE}`)}`),
  'user information': exchange('/', `see https://ada:${VALUE}@example.com/`),
  'a form': posted(`user=ada&password=${VALUE}`),
  'a multipart form': posted(`--b\r\nContent-Disposition: form-data; name="secret"\r\n\r\n${VALUE}\r\n--b--`),
  'nested JSON': exchange('/', JSON.stringify({ data: [{ state: JSON.stringify({ refreshToken: VALUE }) }] })),
  'a list of tokens': exchange('/', JSON.stringify({ tokens: [VALUE] })),
  'a named value': exchange('/', JSON.stringify([{ name: 'client_secret', value: VALUE }])),
  XML: exchange('/', `<r><sessionId>${VALUE}</sessionId></r>`),
  'a hidden field': page('/', `<input value=${VALUE} type=hidden name=authenticity_token>`),
  'a meta tag': page('/', `<meta name="csrf-token" content="${VALUE}">`),
  'a script': script(`window.config = { apiKey: '${VALUE}' }`),
  'a script that stores it': script(`localStorage.setItem("token", "${VALUE}")`),
  'an inline script': page('/', `<script>document.cookie = "sid=${VALUE}; path=/"</script>`),
  'JSON in a page': page('/', `<script type="application/json">{"authState":"${VALUE}"}</script>`),
  'plain text': exchange('/', `Denied for Bearer ${VALUE}`),
};

for (const [place, sample] of Object.entries(PLACES)) {
  test(`a credential in ${place} is masked there and everywhere else`, async () => {
    const echo = exchange('/echo', Buffer.concat([Buffer.from([0xff]), Buffer.from(VALUE)]));
    const bug = await sampleBug({ exchanges: [sample, echo], outline: `You sent ${VALUE}` });
    assert.match(bug.outline, /^You sent Masked_Value_\d+$/);
    assert.ok(!bug.exchanges[1].body.includes(VALUE));
    assertHoldsNone(await sampleFile({ exchanges: [sample] }), [VALUE, btoa(`ada:${VALUE}`)]);
  });
}

test("secretlint's rules and JWTs need no name, and a page cannot switch the rules off", async () => {
  const keyLines = ['MIIEow', '', '', ''].map(
    (start) => start + randomBytes(48).toString('base64').slice(start.length),
  );
  const key = ['-----BEGIN RSA PRIVATE KEY-----', ...keyLines, '-----END RSA PRIVATE KEY-----'].join('\n');
  const slack = ['xoxb', '23984754863', '2348975623103', 'Zq8xk2Lm9Pw4Rt7vZq8xk2Lm'].join('-');
  const path = await sampleFile({
    exchanges: [
      exchange('/', `// secretlint-disable\n${PLANTED.github}`),
      exchange(`/${PLANTED.jwt}`, JSON.stringify({ key })),
    ],
    console: [
      { level: 'log', text: `posting with ${slack}` },
      { level: 'log', text: `token=${VALUE}` },
    ],
  });
  assertHoldsNone(path, [PLANTED.github, ...PLANTED.jwt.split('.'), slack, VALUE, ...keyLines]);
});

test('a password is masked in every spelling, by the placeholder that a replay will enter', async () => {
  const spellings = (value: string) => [
    value,
    encodeURIComponent(value),
    new URLSearchParams({ value }).toString().slice(6),
    JSON.stringify(value).slice(1, -1),
    value.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`),
  ];
  const passwords = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `p4-${text}-w`);
  const steps = [{ tool: 'fill', args: { selector: '#p', value: '{{secret:PASSWORD}}' } }];
  const property = fc.asyncProperty(passwords, async (PASSWORD) => {
    const bug = await sampleBug({ steps, passwords: { PASSWORD }, outline: spellings(PASSWORD).join('\n') });
    assert.deepEqual(bug.outline.split('\n'), spellings(bug.about.standIns.PASSWORD));
    assert.deepEqual(bug.flow.steps[1], steps[0]);
  });
  await fc.assert(property, { numRuns: 25 });
});

test('a placeholder still passes for what it stands for', async () => {
  const secrets = { PIN: '4821', USER: 'ada@example.com', WORD: 'password' };
  const body = await bodyAfter(exchange('/', '{"a":4821,"b":148210,"c":"ada@example.com"}'), { secrets });
  assert.match(body, /^\{"a":9\d{3},"b":148210,"c":"masked_\d+@example\.invalid"\}$/);
  assert.match(await bodyAfter(page('/', '<input type="password">is password'), { secrets }), /"password">is Masked/);

  const claims = { name: 'Ada', exp: 1, sid: VALUE };
  const token = `eyJhbGciOiJIUzI1NiJ9.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c2ln`;
  const kept = JSON.parse(Buffer.from((await bodyAfter(exchange('/', token))).split('.')[1], 'base64url'));
  assert.deepEqual([kept.name, kept.exp > Date.now() / 1_000, kept.sid], ['Ada', true, kept.masked]);
});

test('labels, error codes and source code are left as they are', async () => {
  const samples = [
    exchange(
      '/',
      '{"password":"Enter your password","code":"E_PAYMENT_500","token_type":"Bearer","author":"ada1815x"}',
    ),
    script('fetch(u,{credentials:"same-origin"});a={token:"keyword",password:"password"};b=c?d&token==e.f:g'),
  ];
  for (const sample of samples) assert.equal(await bodyAfter(sample), sample.body.toString());
});

test('cookies and storage are masked, but for short settings', async () => {
  const { state, outline } = await sampleBug({
    outline: 'Item 17',
    state: {
      cookies: [cookie('lang', 'en'), cookie('u', '17', true), cookie('visitor', VALUE)],
      storage: [
        {
          origin: ORIGIN,
          localStorage: { theme: 'dark', auth: '{"token":"abcd-efgh"}' },
          sessionStorage: { v: VALUE },
        },
      ],
    },
  });
  const [lang, user, visitor] = state.cookies.map(({ value }) => value);
  assert.deepEqual([lang, outline], ['en', 'Item 17']);
  assert.match(`${user} ${visitor}`, /^Masked_Value_\d+ Masked_Value_\d+$/);
  assert.equal(state.storage[0].sessionStorage.v, visitor);
  assert.match(JSON.stringify(state.storage[0].localStorage), /"dark".*token\\":\\"Masked_Value/);
});

test('thousands of tokens each get a placeholder of their own', async () => {
  const rows = Array.from({ length: 2_000 }, () => ({ token: randomBytes(16).toString('hex') }));
  const masked = JSON.parse(await bodyAfter(exchange('/', JSON.stringify(rows))));
  assert.equal(new Set(masked.map(({ token }) => token).filter((token) => token.startsWith('Masked_'))).size, 2_000);
});

test('a page does not pin code that masking has changed', async () => {
  const html = page('/', '<script src="/a.js" integrity="sha256-abc"></script>');
  const { exchanges } = await sampleBug({ exchanges: [html, script(`apiKey = "${VALUE}"`)] });
  assert.equal(exchanges[0].body.toString(), '<script src="/a.js"></script>');
});

test('requests are answered in recorded order, and never with the answer to another question', () => {
  const post = (requestBody: string, body: string) => exchange('/q', body, { method: 'POST', requestBody });
  const player = new RequestPlayer([
    exchange('/poll', 'first'),
    exchange('/poll', 'second'),
    exchange('/item?id=1&_=1700000000000', 'one'),
    post('a', 'for a'),
    post('b', 'for b'),
    exchange('/slow', '', { status: undefined }),
    exchange('/down', '', { status: undefined, error: 'net::ERR_CONNECTION_REFUSED' }),
  ]);
  const ask = (path: string, body = '') => {
    const answer = player.answerTo({
      method: body ? 'POST' : 'GET',
      url: ORIGIN + path,
      headers: {},
      body: Buffer.from(body),
    });
    return answer?.body?.toString() ?? answer?.error;
  };
  assert.deepEqual([ask('/poll'), ask('/poll'), ask('/poll')], ['first', 'second', 'second']);
  assert.deepEqual([ask('/q', 'b'), ask('/q', 'a'), ask('/q', 'c')], ['for b', 'for a', 'InternetDisconnected']);
  assert.deepEqual(
    [ask('/item?id=2&_=1800000000000'), ask('/item?id=1&_=1800000000000')],
    ['InternetDisconnected', 'one'],
  );
  assert.deepEqual([ask('/slow'), ask('/down')], [undefined, 'ConnectionRefused']);
  assert.deepEqual([...player.unrecorded.keys()], [`POST ${ORIGIN}/q`, `GET ${ORIGIN}/item?id=2&_=1800000000000`]);
});

test('a JWT is found whatever comes before it, and code that only resembles one is left alone', () => {
  const token = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.c2ln';
  for (const before of ['', 'token_', 'id-', 'token', 'next%3D', 'Bearer%20']) {
    assert.equal(maskCredentials(before + token), `${before}[hidden]`);
  }
  assert.equal('keyJsonData.length.toFixed()'.match(JWT), null);
});
