import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { faultyPage } from '../../support/faults.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { tempFolder } from '../../support/server.ts';
import { deadOrigin } from '../../support/site.ts';

useFullChromium();

const env = { ARC_MCP_TOOLSETS: 'browser,testing' };

function declare(app) {
  const pathsOf = (entries) => entries.map(({ url }) => new URL(url).pathname).sort();

  /** Serves `/name/0`, which links to `/name/1`, and so on. */
  function chain(name, length) {
    const link = (index) => (index < length ? `<a href="/${name}/${index}">Next</a>` : 'End');
    return Array.from({ length }, (_, index) => app.site.page(link(index + 1), { path: `/${name}/${index}` }));
  }

  it('tells the audit log where it went, or where it was refused', async () => {
    const log = join(tempFolder(), 'audit.jsonl');
    const server = await app.startServer({ ...env, ARC_MCP_AUDIT_LOG: log, ARC_MCP_BLOCKED_ORIGINS: 'localhost' });
    const url = app.site.page('<title>Fine</title>');
    await server.ok('crawl_site', { url });
    await server.fails('blocked', 'probe_page', { urls: [url, app.site.other.origin] });
    const lines = readFileSync(log, 'utf8').trim().split('\n');
    assert.deepEqual(
      lines.map((line) => JSON.parse(line).origin),
      [app.site.origin, app.site.other.origin],
    );
  });

  it('probes pages in a tab of its own, keeping their faults apart', async () => {
    await app.open('<title>Ours</title>');
    const before = await app.tabIds();
    const urls = [await faultyPage(app.site), app.site.page('<title>Fine</title>'), `${app.site.origin}/missing`];
    const { pages } = await app.call('probe_page', { urls });
    assert.deepEqual(
      pages.map(({ url, status, title }) => [url, status, title]),
      [
        [urls[0], 200, 'Faulty'],
        [urls[1], 200, 'Fine'],
        [urls[2], 404, 'Not found'],
      ],
    );
    assert.ok(pages[0].brokenImages.includes(`${app.site.origin}/broken.png`));
    assert.doesNotMatch(JSON.stringify(pages[1]), /cart exploded|broken\.png/);
    assert.deepEqual((await app.tabIds()).sort(), before.sort());
    assert.equal((await app.ok('get_current_tab')).id, app.tabId);
  });

  it('says that nothing listens on a local port, and takes 20 URLs at most', async () => {
    const url = await deadOrigin();
    assert.match((await app.call('probe_page', { urls: [url] }, { timeout: 5000 })).text, /listening/);
    await app.fails('invalid_arguments', 'probe_page', { urls: Array(21).fill(url) });
  });

  it('crawls one origin, finds dead links and skips dangerous ones', async () => {
    const { site } = app;
    site.page('<form method="post" action="/send"><input name="topic"></form><a href="/#top">Home</a>', {
      path: '/contact',
    });
    const url = site.page(
      `<a href="/contact">Contact</a><a href="/gone">Old</a><a href="${site.other.origin}/away">Partner</a>
      <a href="/logout">Bye</a><a href="/s/1">Sign out</a><a href="/items/7/delete">x</a>
      <a href="/d" download>Data</a>`,
      { path: '/' },
    );
    let updates = 0;
    const { pages, brokenLinks, skipped } = await app.ok('crawl_site', { url }, { onprogress: () => updates++ });
    assert.deepEqual(pathsOf(pages.filter((page) => page.status === 200)), ['/', '/contact']);
    assert.match(JSON.stringify(pages.find((page) => page.url.endsWith('/contact')).forms), /topic/);
    assert.deepEqual(brokenLinks, [{ url: `${site.origin}/gone`, from: url, status: 404 }]);
    const dangerous = ['/d', '/items/7/delete', '/logout', '/s/1'];
    assert.deepEqual(pathsOf(skipped.filter((link) => link.url.startsWith(site.origin))), dangerous);
    assert.deepEqual([...dangerous, '/send'].flatMap(site.requestsTo), []);
    assert.deepEqual(site.other.requestsTo('/away'), []);
    assert.ok(updates > 0);
    assert.equal((await app.tabIds()).length, 1);
  });

  it('stops at max_depth and max_pages', async () => {
    const [url] = chain('deep', 4);
    assert.deepEqual(pathsOf((await app.ok('crawl_site', { url, max_depth: 1 })).pages), ['/deep/0', '/deep/1']);
    assert.equal((await app.ok('crawl_site', { url, max_pages: 1 })).pages.length, 1);
  });

  it('returns what it has at the deadline, and goes on from the cursor', async () => {
    const [url] = chain('slow', 3);
    app.site.route('/slow/1', () => {});
    const first = await app.ok('crawl_site', { url, timeout_ms: 3000 });
    assert.deepEqual(pathsOf(first.pages), ['/slow/0']);
    chain('slow', 3);
    const rest = await app.ok('crawl_site', { url, cursor: first.cursor });
    assert.deepEqual([pathsOf(rest.pages), rest.cursor], [['/slow/1', '/slow/2'], undefined]);
  });
}

onDrivers(['chromium', 'arc', 'arc with DevTools'], 'probing and crawling', declare, { env });
