import assert from 'node:assert/strict';
import { it } from 'node:test';
import { startDaemon } from '../../support/daemon.ts';
import { onDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';

useFullChromium();

const env = { ARC_MCP_TOOLSETS: 'browser,devtools' };
const CALLS = { emulate: { width: 400 }, mock_requests: { action: 'list' }, storage: { action: 'list' } };
const SURROUNDINGS = `JSON.stringify([innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, navigator.language,
  (1234.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone, navigator.onLine, navigator.userAgent,
  Object.keys(navigator.geolocation)])`;
const LATITUDE = `new Promise((resolve) => navigator.geolocation.getCurrentPosition((at) => resolve(at.coords.latitude)))`;
const EVERYTHING = {
  width: 500,
  height: 400,
  color_scheme: 'dark',
  locale: 'de_de',
  timezone: 'asia/tokyo',
  geolocation: { latitude: 35.5, longitude: 139.5 },
};
const fetching = (url: string, options = '{}') =>
  `fetch('${url}', ${options}).then(async (reply) => reply.status + ' ' + (await reply.text()), () => 'failed')`;

onDrivers(
  ['chromium', 'arc with DevTools'],
  'the devtools toolset',
  (app) => {
    const add = (args: object) => app.ok('mock_requests', { action: 'add', ...args });

    it('emulates a place, adds call to call, and resets', async () => {
      await app.open('<title>Plain</title>');
      const plain = await app.read(SURROUNDINGS);
      await app.ok('emulate', EVERYTHING);
      const { emulating } = await app.ok('emulate', { width: 600 });
      assert.deepEqual([emulating.locale, emulating.timezone, emulating.height], ['de-DE', 'Asia/Tokyo', 400]);
      assert.equal(await app.read(LATITUDE), 35.5);

      const framed = app.site.other.page(`<script>parent.postMessage(${SURROUNDINGS}, '*')</script>`);
      const url = app.site.page(
        `<script>onmessage = ({ data }) => window.framed = data</script><iframe src="${framed}"></iframe>`,
      );
      await app.ok('open_url', { url, new_tab: false });
      await app.ok('screenshot', { full_page: true });
      const expected = [true, 'de-DE', '1.234,5', 'Asia/Tokyo'];
      assert.deepEqual(JSON.parse(await app.read(SURROUNDINGS)).slice(0, 5), [600, ...expected]);
      assert.deepEqual(JSON.parse(await app.until('window.framed')).slice(1, 5), expected);
      assert.match(app.site.requestsTo(new URL(url).pathname)[0].headers['accept-language'], /^de-DE/);
      assert.equal(await app.read(LATITUDE), 35.5);

      await app.ok('emulate', { reset: true });
      await app.until(`${SURROUNDINGS} === ${JSON.stringify(plain)}`);
    });

    it('emulates a phone on which clicks still land, and names a device that is misspelt', async () => {
      const far = `<button style="margin: 300px 0 0 80%" onclick="document.title = 'Tapped'">Tap</button>`;
      await app.open(far);
      assert.equal((await app.ok('emulate', { device: 'iphone 15' })).emulating.width, 393);
      await app.ok('reload_tab');
      await app.ok('click', { selector: 'button' });
      const facts =
        '[document.title, screen.width, devicePixelRatio, navigator.maxTouchPoints > 0, /iPhone/.test(navigator.userAgent)]';
      assert.deepEqual(await app.read(facts), ['Tapped', 393, 3, true, true]);

      assert.match(
        (await app.fails('invalid_arguments', 'emulate', { device: 'Pixle 5' })).error,
        /nearest is "Pixel 5"/,
      );
      for (const bad of [{ timezone: 'Mars/Base' }, { locale: 'not a tag' }, { network: 'fast' }]) {
        assert.match((await app.fails('invalid_arguments', 'emulate', bad)).error, new RegExp(Object.keys(bad)[0]));
      }
      assert.equal(await app.read('screen.width'), 393);
    });

    it('takes the page and its workers offline, and slows them', async () => {
      const url = app.site.file('real', 'text/plain');
      const worker = app.site.file(`onmessage = async () => postMessage(await ${fetching(url)})`, 'text/javascript');
      await app.open(`<script>var worker = new Worker('${worker}')</script>`);
      const inWorker =
        'new Promise((resolve) => { worker.onmessage = ({ data }) => resolve(data); worker.postMessage(0) })';
      const both = async () => [await app.read(fetching(url)), await app.read(inWorker)];
      assert.deepEqual(await both(), ['200 real', '200 real']);
      await app.ok('emulate', { network: 'offline' });
      assert.deepEqual([await app.read('navigator.onLine'), ...(await both())], [false, 'failed', 'failed']);
      await app.ok('emulate', { network: 'Slow 4G' });
      assert.deepEqual(await app.read(`Promise.all([navigator.connection.rtt > 300, ${fetching(url)}])`), [
        true,
        '200 real',
      ]);
    });

    it('answers, fails and delays the requests that match, and no others', async () => {
      const url = app.site.file('real', 'text/plain', { path: '/api/orders' });
      await app.open('<title>Orders</title>');
      await add({ url_contains: '/api/', status: 503, body: { error: 'down' } });
      await add({ url_contains: '/API/orders', method: 'post', abort: true });
      assert.equal(await app.read(fetching(url)), '503 {"error":"down"}');
      assert.equal(await app.read(fetching(url, `{ method: 'POST' }`)), 'failed');
      assert.equal(
        await app.read(fetching(`${app.site.other.origin}/api/x`, `{ method: 'PUT', credentials: 'include' }`)),
        '503 {"error":"down"}',
      );
      assert.deepEqual([app.site.requestsTo('/api/orders'), app.site.other.requestsTo('/api/x')], [[], []]);
      assert.match(await app.read(fetching('/other')), /^404/);
      assert.equal((await app.ok('network_requests', { status: 503 })).requests[0].mocked, true);
      const hits = (await app.ok('mock_requests', { action: 'list' })).mocks.map((mock) => mock.hits);
      assert.deepEqual(hits, [2, 1]);
      const { leftOut } = await app.ok('flow', { action: 'save', name: 'mocked' });
      assert.match(leftOut.join(), /mock_requests/);

      await app.ok('mock_requests', { action: 'clear', url_contains: '/api/' });
      await add({ url_contains: 'late', delay_ms: 300 });
      assert.equal(
        await app.read(`Promise.race([${fetching(`${url}?late`)}, new Promise((it) => setTimeout(it, 100, 'held'))])`),
        'held',
      );
      assert.equal(await app.read(fetching(`${url}?late`)), '200 real');
      await app.ok('mock_requests', { action: 'clear' });
      assert.equal(await app.read(fetching(url, `{ method: 'POST' }`)), '200 real');
    });

    it('mocks the requests of frames, workers and pages behind a service worker', async () => {
      const relay = app.site.file(
        'onfetch = (event) => event.respondWith(fetch(event.request)); onactivate = () => clients.claim()',
        'text/javascript',
      );
      await app.open(`<script>navigator.serviceWorker.register('${relay}')</script>`);
      await app.until('navigator.serviceWorker.controller !== null');
      await add({ url_contains: '/data', body: 'mocked' });
      assert.equal(await app.read(fetching('/data')), '200 mocked');
      const framed = app.site.other.page(
        `<script>${fetching('/data')}.then((text) => parent.postMessage(text, '*'))</script>`,
      );
      const worker = app.site.file(`${fetching('/data')}.then(postMessage)`, 'text/javascript');
      const listener = 'var heard = []; onmessage = ({ data }) => heard.push(data)';
      const url = app.site.page(
        `<script>${listener}; new Worker('${worker}').onmessage = onmessage</script><iframe src="${framed}"></iframe>`,
      );
      await app.ok('open_url', { url, new_tab: false });
      assert.deepEqual(await app.until('heard.length === 2 && heard'), ['200 mocked', '200 mocked']);
      await app.ok('storage', { action: 'clear', confirm: true });
    });

    it('lists storage without credentials, and clears one origin once confirmed', async () => {
      const theirs = await app.browser.person.openTab(
        app.site.other.page(`<script>localStorage.kept = document.cookie = 'kept=1'</script>`),
      );
      await app.until('localStorage.kept', theirs);
      const cookies = ['lang=en', 'sid=abc; HttpOnly', 'cart=91f3c2aa77; Path=/shop'];
      await app.open(
        `<script>Object.assign(localStorage, { theme: 'dark', user: '{"name":"Ada","accessToken":"f3a9c1d27be044"}', copy: '91f3c2aa77' });
          sessionStorage.csrf = 'abcd1234';
          indexedDB.open('notes').onsuccess = ({ target }) => { target.result.close(); window.isReady = true }</script>`,
        { headers: { 'set-cookie': cookies } },
      );
      await app.until('window.isReady');
      const listed = await app.ok('storage');
      const values = Object.fromEntries(listed.cookies.map(({ name, value }) => [name, value]));
      assert.deepEqual(values, { lang: 'en', sid: '[hidden]', cart: '[hidden]' });
      assert.deepEqual(listed.localStorage, {
        theme: 'dark',
        user: '{"name":"Ada","accessToken":"[hidden]"}',
        copy: '[hidden]',
      });
      assert.deepEqual([listed.sessionStorage, listed.indexedDB], [{ csrf: '[hidden]' }, ['notes']]);

      await app.fails('confirmation_required', 'storage', { action: 'clear' });
      assert.equal(await app.read('localStorage.theme'), 'dark');
      const { cleared, left } = await app.ok('storage', { action: 'clear', confirm: true });
      assert.deepEqual([cleared.cookies, left], [3, undefined]);
      const held =
        'indexedDB.databases().then(({ length }) => [document.cookie, localStorage.length, sessionStorage.length, length])';
      assert.deepEqual(
        [await app.read(held), await app.read(held, theirs)],
        [
          ['', 0, 0, 0],
          ['kept=1', 1, 0, 0],
        ],
      );
    });

    it("leaves the person's tabs alone, and undoes all when the session ends", async (test) => {
      const real = app.site.file('real', 'text/plain');
      const theirs = await app.personOpens('<title>Theirs</title>');
      const theirsBefore = await app.read(SURROUNDINGS, theirs);
      for (const [tool, args] of Object.entries(CALLS)) await app.fails('blocked', tool, { ...args, tab_id: theirs });

      const daemon = await startDaemon({ ...app.browser.env, ...env, ARC_MCP_TOKEN: 'a-token-for-tests' });
      test.after(() => daemon.stop());
      const [overHttp, overStdio] = [await daemon.connect(), await app.startServer(env)];
      app.browser.translateIds?.(overHttp.client);
      for (const [{ call }, end] of [
        [overHttp, () => overHttp.transport.terminateSession()],
        [overStdio, overStdio.stop],
      ]) {
        const { tab } = await call('open_url', { url: app.site.page('<title>Ours</title>') });
        const before = await app.read(SURROUNDINGS, tab.id);
        await call('emulate', EVERYTHING);
        await call('mock_requests', { action: 'add', url_contains: real, status: 500 });
        assert.deepEqual([await app.read(fetching(real), tab.id), await app.read(LATITUDE, tab.id)], ['500 ', 35.5]);
        assert.deepEqual(
          [await app.read(fetching(real), theirs), await app.read(SURROUNDINGS, theirs)],
          ['200 real', theirsBefore],
        );
        await end();
        await app.until(`${SURROUNDINGS} === ${JSON.stringify(before)}`, tab.id);
        assert.equal(await app.read(fetching(real), tab.id), '200 real');
      }
    });

    it('takes no body where scripts are forbidden', async () => {
      const guarded = await app.startServer({ ...env, ARC_MCP_BLOCKED_ORIGINS: 'localhost' });
      await guarded.ok('open_url', { url: app.site.page('<title>Guarded</title>') });
      await guarded.fails('blocked', 'mock_requests', { action: 'add', url_contains: '.js', body: 'steal()' });
      await guarded.ok('mock_requests', { action: 'add', url_contains: '.js', status: 404 });
    });
  },
  { env },
);

onDrivers(
  ['arc'],
  'the devtools toolset without DevTools',
  (app) => {
    it('gives the way out', async () => {
      await app.open('<title>Plain</title>');
      for (const [tool, args] of Object.entries({ ...CALLS, network_requests: { include_bodies: true } })) {
        assert.match((await app.fails('unsupported', tool, args)).error, /ARC_MCP_DEVTOOLS/);
      }
    });
  },
  { env },
);
