import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { eventually } from '../../support/wait.ts';

useFullChromium();

/** Sends every request on, but for one that only it can answer. */
const WORKER = `onactivate = (event) => event.waitUntil(clients.claim());
  onfetch = (event) => event.respondWith(
    event.request.url.endsWith('/offline') ? new Response('From the worker') : fetch(event.request))`;
const CONTROLLED = 'navigator.serviceWorker.controller !== null';

function pageWithWorker(site) {
  site.file(WORKER, 'text/javascript', { path: '/worker.js' });
  return site.page(`<script>navigator.serviceWorker.register('/worker.js')</script>`);
}

onDrivers(
  ['chromium', 'arc with DevTools'],
  'workers under origin rules',
  (app) => {
    let count = 0;

    /** An address on the refused origin that no other test uses, and one on the allowed origin that leads there. */
    function refused() {
      const path = `/bank-${++count}`;
      const to = app.site.other.page('<title>Balance</title>', { path });
      const hop = app.site.route(`/hop-${count}`, (_, response) => response.writeHead(307, { location: to }).end());
      return { to, hop, timesAsked: () => app.site.other.requestsTo(path).length };
    }

    // A worker stays in the profile, so each test builds on the one before.
    it("a refused site's gets no navigation of the agent's, and goes on serving the person", async () => {
      await app.until(CONTROLLED, await app.browser.person.openTab(pageWithWorker(app.site.other)));
      const { to, hop, timesAsked } = refused();
      const html = `<form method="post" action="${hop}"><button>Pay</button></form>`;
      const tab_id = await app.personOpens(html);
      assert.match((await app.fails('blocked', 'click', { selector: 'button', tab_id })).error, /kept from going/);
      await app.fails('blocked', 'open_url', { url: hop });
      await app.open(html);
      assert.match((await app.fails('blocked', 'click', { selector: 'button' })).error, /kept from going/);
      assert.equal(timesAsked(), 0);

      await app.read(`location = '${new URL('/offline', to)}'`, tab_id);
      await app.until('document.body.textContent === "From the worker"', tab_id);
    });

    it("an allowed site's is installed, and is never bypassed", async () => {
      app.tabId = (await app.ok('open_url', { url: pageWithWorker(app.site) })).tab.id;
      await app.until(CONTROLLED);
      assert.equal(await app.read(`fetch('/offline').then((response) => response.text())`), 'From the worker');
      await app.ok('open_url', { url: `${app.site.origin}/offline` });
      assert.equal((await app.ok('get_page_content')).text, 'From the worker');
    });

    it('those of other kinds start', async () => {
      const script = (code: string) => JSON.stringify(app.site.file(code, 'text/javascript'));
      await app.open(`<script>var started = new Set();
        new Worker(${script('postMessage("dedicated")')}).onmessage = ({ data }) => started.add(data);
        new SharedWorker(${script('onconnect = ({ ports }) => ports[0].postMessage("shared")')}).port.onmessage =
          ({ data }) => started.add(data);
        new AudioContext().audioWorklet.addModule(${script('')}).then(() => started.add('worklet'));
      </script>`);
      await app.until('started.size === 3');
    });

    it("a refused site's gets a redirect and a pop-up once an allowed site has one, and the call gives blocked", async () => {
      const { to, hop, timesAsked } = refused();
      await app.open(`<a href="${hop}">Go</a> <button onclick="window.open('${to}')">Open</button>`);
      for (const selector of ['button', 'a']) {
        const { text } = await app.fails('blocked', 'click', { selector, tab_id: app.tabId });
        assert.doesNotMatch(text, /kept from going|Balance/);
      }
      await eventually(() => timesAsked() === 2);
    });
  },
  { env: (app) => ({ ARC_MCP_ALLOWED_ORIGINS: app.site.origin }) },
);
