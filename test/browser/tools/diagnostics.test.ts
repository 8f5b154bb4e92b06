import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { faultyPage } from '../../support/faults.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { LATE_REJECTION } from '../../support/late-rejection.ts';
import { eventually } from '../../support/wait.ts';

useFullChromium();

/** The planted faults that a driver cannot see, each with the words in which it must admit that. It reports all others. */
const OUT_OF_SIGHT = {
  chromium: {},
  'arc with DevTools': {},
  arc: {
    exception: /exceptions and rejections from before the recorder started/,
    rejection: /exceptions and rejections from before the recorder started/,
    'refused request': /requests that got no response/,
    'long task': /Long tasks from while the tab was hidden/,
  },
};

onDrivers(Object.keys(OUT_OF_SIGHT), 'diagnostics', (app) => {
  /** Opens a page whose console and requests are watched from now on. */
  async function watch(html = '<title>Watched</title>') {
    await app.open(html);
    const { coverage } = await app.ok('console_messages', { clear: true });
    assert.equal(coverage.source, app.devtools ? 'devtools' : 'recorder');
  }

  /** Repeats a call until its reply holds the words, as entries arrive a moment after their cause. */
  function replyWith(words, tool, args = {}) {
    return eventually(async () => {
      const result = await app.ok(tool, args);
      return result.text.includes(words) && result;
    });
  }

  if (app.devtools) {
    for (const tool of ['diagnose_page', 'console_messages']) {
      it(`${tool} has a rejection that a busy page had yet to report`, async () => {
        await app.open(LATE_REJECTION);
        await app.ok('expect', { text: 'Done' });
        assert.match((await app.ok(tool)).text, /Behind other work/);
      });
    }
  }

  it('reports each planted fault that its driver can see, and names the rest as out of sight', async () => {
    const { tab } = await app.ok('open_url', { url: await faultyPage(app.site) });
    await app.until('window.finished', tab.id);
    const report = await replyWith('/api/orders', 'diagnose_page');
    const failed = (path) => report.failedRequests.find((request) => request.url.endsWith(path));
    const error = (words) => report.errors.find(({ text }) => text.includes(words));
    const reported = {
      exception: error('cart exploded')?.stack.includes('loadCart'),
      rejection: error('promise dropped'),
      'status 500': failed('/api/orders')?.status === 500,
      'refused request': failed('/refused')?.error,
      'broken image': report.brokenImages.includes(`${app.site.origin}/broken.png`),
      'CSP violation': report.cspViolations.some(({ directive }) => directive === 'img-src'),
      'long task': report.performance.longTasks.longestMs >= 250,
    };
    for (const [fault, isReported] of Object.entries(reported)) {
      const admission = OUT_OF_SIGHT[app.driver][fault];
      if (admission) assert.match(report.coverage.missing.join(), admission);
      else assert.ok(isReported, `The ${fault} is not in ${report.text}`);
    }
  });

  it('reports a long task of a hidden tab, or says that it cannot, even once the tab is shown again', async () => {
    const id = await app.personOpens(`<h1>Report</h1><script>
      function stall() {
        for (const end = performance.now() + 300; performance.now() < end; );
        window.finished = true;
      }
      document.addEventListener('visibilitychange', () => setTimeout(stall), { once: true });
    </script>`);
    await app.personOpens('<h1>In front</h1>');
    await app.until('window.finished', id);
    for (const isShown of [false, true]) {
      if (isShown) await app.browser.person.selectTab(id);
      await app.until(`document.hidden === ${!isShown}`, id);
      const { performance, coverage, text } = await app.ok('diagnose_page', { tab_id: id });
      assert.ok(performance.longTasks.longestMs >= 250 || /Long tasks/.test(coverage.missing.join()), text);
    }
  });

  it('gives no LCP for a page that loaded out of sight, and says why', async () => {
    const id = await app.personOpens('<h1>Report</h1>');
    await app.personOpens('<h1>In front</h1>');
    await app.until('document.hidden', id);
    await app.read('window.isOld = true; setTimeout(() => location.reload())', id);
    await app.until("!window.isOld && document.readyState === 'complete'", id);
    await app.browser.person.selectTab(id);
    await app.until("performance.getEntriesByType('paint').length > 0", id);
    const { performance, coverage, text } = await app.ok('diagnose_page', { tab_id: id });
    assert.equal(performance.lcpMs, undefined, text);
    assert.match(coverage.missing.join(), /LCP/);
  });

  it('reports a slow request', async () => {
    await watch();
    const url = app.site.route('/api/slow', (_, response) => setTimeout(() => response.end('late'), 2100));
    await app.read(`fetch('${url}').then((response) => response.text())`);
    const { slowRequests } = await replyWith('/api/slow', 'diagnose_page');
    assert.deepEqual(
      slowRequests.map((request) => request.url),
      [url],
    );
  });

  it('is brief about a healthy page', async () => {
    await app.open('<title>Fine</title><h1>All is well</h1>');
    const report = await app.ok('diagnose_page');
    for (const key of ['errors', 'failedRequests', 'brokenImages', 'cspViolations']) {
      assert.deepEqual(report[key], [], key);
    }
    // On a busy machine even this page's own request can be slow.
    assert.ok(Array.isArray(report.slowRequests), report.text);
    assert.ok(report.performance.loadMs > 0 && report.performance.heapMb > 0, report.text);
    assert.ok(report.text.length < 1200, report.text);
    assert.equal(report.coverage.missing.length > 0, !app.devtools, report.text);
  });

  it('lists a socket that failed, or says that it sees none', async () => {
    await watch();
    const url = `${app.site.origin.replace('http', 'ws')}/feed`;
    await app.read(`new Promise((resolve) => { new WebSocket('${url}?token=1').onclose = () => resolve() })`);
    if (!app.devtools) return assert.match((await app.ok('network_requests')).coverage.missing.join(), /WebSockets/);
    const [failed] = (await replyWith('404', 'diagnose_page')).failedRequests;
    assert.deepEqual([failed.url, failed.type, failed.status, failed.pending], [url, 'websocket', 404, undefined]);
  });

  const workers = {
    dedicated: (url) => `new Worker('${url}')`,
    shared: (url) => `new SharedWorker('${url}')`,
    service: (url) => `navigator.serviceWorker.register('${url}')`,
  };
  for (const [kind, start] of Object.entries(workers)) {
    it(`lists the requests of a ${kind} worker, or says that it does not see them`, async () => {
      const script = app.site.file(`fetch('/from-${kind}')`, 'text/javascript');
      await app.open(`<script>${start(script)}</script>`);
      await eventually(() => app.site.requestsTo(`/from-${kind}`).length > 0);
      const isSeen = app.devtools && kind !== 'shared';
      const { coverage, requests } = await replyWith(isSeen ? '"status":404' : 'workers', 'network_requests');
      const made = requests.find(({ url }) => url.endsWith(`/from-${kind}`));
      if (isSeen) assert.deepEqual([made.fromWorker, coverage.missing], [true, []]);
      else assert.match(coverage.missing.join(), /requests .*workers/i);
      const pending = requests.filter((request) => request.pending);
      assert.deepEqual(pending, []);
    });
  }

  it('keeps a typed password out of an error and its stack', async () => {
    await watch('<input type="password" oninput="throw new Error(`Weak password ${this.value}`)">');
    await app.ok('fill', { selector: 'input', value: 'opensesame' });
    assert.doesNotMatch((await replyWith('Weak password', 'console_messages')).text, /opensesame/);
  });

  it('folds repeats, filters by level and clears', async () => {
    await watch();
    await app.read("for (let i = 0; i < 3; i++) console.warn('low', 5); console.log('hello')");
    const { messages } = await replyWith('hello', 'console_messages');
    const entries = messages.map(({ level, text, count = 1 }) => [level, text, count]);
    assert.deepEqual(entries.sort(), [
      ['log', 'hello', 1],
      ['warning', 'low 5', 3],
    ]);
    assert.equal((await app.ok('console_messages', { level: 'warning' })).messages.length, 1);
    await app.ok('console_messages', { clear: true });
    assert.deepEqual((await app.ok('console_messages')).messages, []);
  });

  it('gives stacks for uncaught errors and rejections, and groups them', async () => {
    await watch(`<button onclick="explode()">Go</button><script>
      async function drop() { throw new Error('promise lost') }
      function explode() { drop(); throw new Error('exploded') }
    </script>`);
    await app.ok('click', { selector: 'button' });
    const { messages } = await replyWith('promise lost', 'console_messages', { level: 'error' });
    assert.match(messages.find(({ text }) => text.includes('exploded')).stack, /explode/);
    await app.ok('click', { selector: 'button' });
    const { errors } = await app.ok('diagnose_page');
    assert.equal(errors.find(({ text }) => text.includes('exploded')).count, 2);
    assert.match(errors.find(({ text }) => text.includes('promise lost')).stack, /drop/);
  });

  it('keeps entries across a navigation, and goes on recording', async () => {
    await watch();
    await app.read("console.log('first page')");
    await app.ok('open_url', { url: app.site.page('<title>Next</title>'), new_tab: false });
    await app.read("console.log('second page')");
    assert.match((await replyWith('second page', 'console_messages')).text, /first page/);
  });

  it('keeps the newest 1,000 entries, counts the rest and bounds each', async () => {
    await watch();
    await app.read("for (let i = 0; i < 1499; i++) console.log('line', i); console.log('end', 'x'.repeat(1e6))");
    const newest = await replyWith('end xxx', 'console_messages');
    assert.deepEqual([newest.total, newest.dropped, newest.messages.length], [1000, 500, 100]);
    assert.ok(newest.text.length < 30_000);
  });

  it('filters requests', async () => {
    await watch();
    for (const status of [200, 404, 503]) app.site.file('{}', 'application/json', { path: `/api/${status}`, status });
    await app.read(`(async () => {
      for (const status of [200, 404, 503]) await (await fetch('/api/' + status, { method: 'POST' })).text();
    })()`);
    await replyWith('"status":503', 'network_requests');
    async function statuses(args) {
      const { requests } = await app.ok('network_requests', { url_contains: '/api/', ...args });
      assert.ok(requests.every((request) => request.method === 'POST'));
      return requests.map((request) => request.status).sort();
    }
    assert.deepEqual(await statuses({}), [200, 404, 503]);
    assert.deepEqual(await statuses({ failed_only: true }), [404, 503]);
    assert.deepEqual(await statuses({ status: '5xx' }), [503]);
    assert.deepEqual(await statuses({ status: 404 }), [404]);
  });

  it('shows queries and headers only when asked, with credentials masked', async () => {
    await watch();
    const url = `${app.site.file('{}', 'application/json', { path: '/me' })}?view=compact&access_token=hunter2`;
    const headers = { Authorization: 'Bearer hunter2', 'X-Trace': 'trace-7' };
    await app.read(`fetch('${url}', ${JSON.stringify({ headers })}).then((response) => response.text())`);
    assert.doesNotMatch((await replyWith('/me', 'network_requests')).text, /compact|trace-7|hunter2/);
    const { text } = await app.ok('network_requests', { include_query: true, include_headers: true });
    for (const shown of ['view=compact', 'trace-7', '[hidden]']) assert.ok(text.includes(shown), `${shown}: ${text}`);
    assert.doesNotMatch(text, /hunter2/);
  });

  it('never lets an empty list stand for what it could not see', async () => {
    const script = app.site.file("console.error('early failure')", 'text/javascript');
    await app.open(`<script src="${script}"></script>`, {
      headers: { 'content-security-policy': "script-src 'self'" },
    });
    const { text, coverage } = await app.ok('console_messages');
    if (app.devtools) assert.match(text, /early failure/);
    else assert.deepEqual([coverage.source, coverage.missing.length > 0], ['timing', true]);
    assert.ok((await app.ok('network_requests')).requests.some((request) => request.url === script));
  });
});
