import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { personClicks } from '../../support/person.ts';
import { startServer } from '../../support/server.ts';
import { eventually } from '../../support/wait.ts';

useFullChromium();

const FRAMES = '<iframe name="empty"></iframe><iframe name="page" src="/inner"></iframe>';
const form = (attributes: string, button = '') =>
  `<form method="post" ${attributes}><button ${button}>Go</button></form>`;
const button = (code: string) => `<button onclick="${code}">Go</button>`;

const embed = (url) =>
  button(`document.body.append(Object.assign(document.createElement('iframe'), { src: '${url}' }))`);

/** Ways to send a request to `to` that the page library can see. Each has one button or link. */
const SEEN_IN_PAGE = {
  'a form for a new tab': (to) => form(`action="${to}" target="_blank"`),
  'a form for an empty frame': (to) => form(`action="${to}" target="empty"`),
  'a button that overrides its form': (to) => form('', `formaction="${to}" formtarget="page"`),
  'a form that is pointed there as it is sent': (to) => form(`target="empty" onsubmit="this.action = '${to}'"`),
  'a form that hides its event': (to) => form(`action="${to}" target="empty" onsubmit="event.stopPropagation()"`),
  'a form in a shadow root': (to) =>
    `<div><template shadowrootmode="open">${form(`action="${to}" target="_blank"`)}</template></div>`,
  'a link in a drawing': (to) => `<svg><a id="go" href="${to}" target="empty"><rect width="50" height="50"/></a></svg>`,
};

/** Ways that the page library sees through the Navigation API, which WebKit may lack. */
const SEEN_AS_NAVIGATION = {
  'a script that sends a frame there': (to) => button(`frames.page.location = '${to}'`),
  'window.open into a frame with a page': (to) => button(`window.open('${to}', 'page')`),
  'form.submit()': (to) => form(`action="${to}"`, 'type="button" onclick="form.submit()"'),
  'form.submit() to a frame with a page': (to) =>
    form(`action="${to}" target="page"`, 'type="button" onclick="form.submit()"'),
};

/** Ways that only the network shows. `hop` redirects to `to`. */
const SEEN_AT_NETWORK = {
  'window.open': (to) => button(`window.open('${to}')`),
  'window.open with no opener': (to) => button(`window.open('${to}', '_blank', 'noopener')`),
  'a blank pop-up that is sent there': (to) => button(`window.open().location = '${to}'`),
  'window.open into a frame': (to) => button(`window.open('${to}', 'empty')`),
  'form.submit() to a new tab': (to) => form(`action="${to}" target="_blank"`, 'type="button" onclick="form.submit()"'),
  'form.submit() to a frame': (to) => form(`action="${to}" target="empty"`, 'type="button" onclick="form.submit()"'),
  'a link that redirects': (_, hop) => `<a id="go" href="${hop}">Go</a>`,
  'a link for a new tab that redirects': (_, hop) => `<a id="go" href="${hop}" target="_blank">Go</a>`,
  'a form for a frame that redirects': (_, hop) => form(`action="${hop}" target="empty"`),
  'a download that redirects': (_, hop) => `<a id="go" href="${hop}" download>Go</a>`,
};

onDrivers(
  ['chromium', 'arc', 'arc with DevTools', 'safari'],
  'requests to a refused origin',
  (app) => {
    let count = 0;

    /** An address on the refused origin that no other test uses, and one on the allowed origin that leads there. */
    function refused(headers = {}) {
      const path = `/bank-${++count}`;
      const to = app.site.other.page('<title>Balance</title>', { path, headers });
      const hop = app.site.route(`/hop-${count}`, (_, response) => response.writeHead(307, { location: to }).end());
      app.site.page('<p>Inner</p>', { path: '/inner' });
      return { to, hop, timesAsked: () => app.site.other.requestsTo(path).length };
    }

    async function assertStopped(html, args = {}) {
      const { to, hop, timesAsked } = refused();
      const url = app.site.page(html(to, hop) + FRAMES);
      await app.ok('open_url', { url, new_tab: false, tab_id: app.tabId });
      const { error, tab } = await app.fails('blocked', 'click', {
        selector: 'button, #go',
        tab_id: app.tabId,
        ...args,
      });
      assert.match(error, /ARC_MCP_ALLOWED_ORIGINS/);
      assert.deepEqual([tab.url, timesAsked()], [url, 0]);
      await eventually(async () => (await app.tabIds()).length === 2);
    }

    const ways = {
      chromium: { ...SEEN_IN_PAGE, ...SEEN_AT_NETWORK },
      arc: { ...SEEN_IN_PAGE, ...SEEN_AS_NAVIGATION },
      safari: SEEN_IN_PAGE,
      'arc with DevTools': { 'window.open': SEEN_AT_NETWORK['window.open'] },
    };
    it('are stopped, and the tab stays where it was', async () => {
      await app.open('<p>Start</p>');
      for (const [name, html] of Object.entries(ways[app.driver])) {
        await assertStopped(html).catch((cause) => assert.fail(`${name}: ${cause.message}`));
      }
    });

    if (!app.devtools) {
      it('give blocked where a new tab is redirected there unseen', async () => {
        const { to, hop, timesAsked } = refused();
        await app.open(SEEN_AT_NETWORK['a link for a new tab that redirects'](to, hop));
        assert.doesNotMatch((await app.fails('blocked', 'click', { selector: '#go' })).text, /kept from going|Balance/);
        assert.equal(timesAsked(), 1);
      });
    }

    if (app.driver !== 'chromium') return;

    it('are stopped after a middle click, and on the way to an address', async () => {
      await app.open('<p>Start</p>');
      await assertStopped(SEEN_AT_NETWORK['a link that redirects'], { button: 'middle' });
      const { hop, timesAsked } = refused();
      await app.fails('blocked', 'open_url', { url: hop });
      assert.equal(timesAsked(), 0);
    });

    it('are stopped from a frame in another process, and from a tab that the page opened', async () => {
      const { hop, timesAsked } = refused();
      const server = await app.startServer({ ARC_MCP_BLOCKED_ORIGINS: app.site.origin });
      const pay = `${app.site.origin}/pay`;
      const frame = app.site.other.page(
        `${SEEN_AT_NETWORK['form.submit() to a frame'](pay)}<iframe name="empty"></iframe>`,
      );
      const outer = app.site.other.page(`<iframe src="${frame}"></iframe>`).replace('localhost', '127.0.0.1');
      await server.ok('open_url', { url: outer });
      await server.fails('blocked', 'click', { selector: 'button' });
      assert.equal(app.site.requestsTo('/pay').length, 0);

      const popup = app.site.page('<p>Pop-up</p>');
      await app.open(button(`window.open('${popup}')`));
      const { newTab } = await app.ok('click', { selector: 'button' });
      await app.read(`location = '${hop}'`, newTab.id);
      await eventually(() => app.site.requestsTo(new URL(hop).pathname).length > 0);
      assert.equal((await app.ok('get_page_content', { tab_id: newTab.id })).text, 'Pop-up');
      assert.equal(timesAsked(), 0);
    });

    it('are let through for a frame that the page embeds', async () => {
      const shown = refused();
      await app.open(embed(shown.to));
      await app.ok('click', { selector: 'button' });
      await eventually(() => shown.timesAsked() === 1);

      const many = refused({ 'cache-control': 'no-store' });
      const frames = [
        `<iframe src="${many.to}#top">`,
        `<iframe loading="lazy" src="${many.to}">`,
        `<iframe src="${many.hop}">`,
      ];
      const embeds = `${frames.join('</iframe>')}</iframe><object type="text/html" data="${many.to}"></object>`;
      await app.open(embeds.repeat(2));
      await eventually(() => many.timesAsked() === 8);
      await app.ok('reload_tab');
      await eventually(() => many.timesAsked() === 16);
    });

    it('leave no file, in a browser that the server launched', async (test) => {
      const server = await startServer({ ARC_MCP_ALLOWED_ORIGINS: app.site.origin });
      test.after(() => server.stop());
      const { to, hop, timesAsked } = refused({ 'content-disposition': 'attachment; filename=statement.html' });
      await server.ok('open_url', {
        url: app.site.page(`<a href="${hop}" download>Get</a> ${button(`window.open('${to}')`)}`),
      });
      for (const selector of ['a', 'button']) await server.fails('blocked', 'click', { selector });
      assert.equal(timesAsked(), 0);

      // A frame's request is let through, as nothing shows yet that it is for a download.
      await server.ok('open_url', { url: app.site.page(embed(hop)), new_tab: false });
      const { text } = await server.fails('blocked', 'click', { selector: 'button', settle_ms: 1000 });
      assert.doesNotMatch(text, /statement/);
      const folder = join(server.stateDir, 'downloads');
      await eventually(() => !existsSync(folder) || readdirSync(folder).length === 0);
    });

    it("are stopped in the person's tab only during a call, and never once they have clicked", async () => {
      const { to, hop, timesAsked } = refused();
      const html = `${button(`window.open('${to}')`)} <a href="${hop}">Go</a>`;
      const tab_id = await app.personOpens(html);
      await app.fails('blocked', 'click', { selector: 'button', tab_id });
      assert.equal(timesAsked(), 0);
      await app.read(`location = '${hop}'`, tab_id);
      await app.until('document.title === "Balance"', tab_id);

      await app.open(html);
      await app.fails('blocked', 'click', { selector: 'a' });
      await personClicks(app, app.tabId, 'a');
      await app.until('document.title === "Balance"');
    });
  },
  { env: (app) => ({ ARC_MCP_ALLOWED_ORIGINS: app.site.origin }) },
);
