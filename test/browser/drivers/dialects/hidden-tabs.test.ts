import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onDrivers } from '../../../support/drivers.ts';
import { eventually } from '../../../support/wait.ts';

const MENU = `<button id="file">File</button><p id="menu" hidden>Save as</p>`;
const OPEN_MENU = `window.file.onclick = () => requestAnimationFrame(() => { menu.hidden = false })`;
const APP = `requestAnimationFrame(() => new ResizeObserver(() => { main.textContent = 'Drawn' }).observe(main))`;
const IS_WRAPPED = `!/requestAnimationFrame/.test(requestAnimationFrame)`;
const WAY_OUT = /tab is hidden.*ARC_MCP_WINDOW=dedicated/;

/** A browser may show a new tab for a moment, so the page is loaded in one that is hidden already. */
async function openHidden(app, html: string, options?, server = app.server) {
  const { tab } = await server.ok('open_url', { url: app.site.page('') });
  app.tabId = tab.id;
  await app.until('document.hidden');
  assert.ok((await server.ok('open_url', { url: app.site.page(html, options), new_tab: false })).loaded);
}

async function showAndDraw(app) {
  await app.browser.person.selectTab(app.tabId);
  await app.until('!document.hidden');
  await app.read('window.drawn = false; requestAnimationFrame(() => requestAnimationFrame(() => { drawn = true }))');
  await app.until('drawn');
}

onDrivers(['arc', 'safari'], 'the frames of a hidden tab', (app) => {
  it('are handed back when the tab is shown, with no callback or event lost or repeated', async () => {
    await openHidden(
      app,
      `<style>@keyframes fade { to { opacity: 0 } }</style><button id="run">Run</button><dialog id="modal"></dialog>
      <p id="box" style="width: 50px; height: 9px; transition: color .1s"></p><p id="other"></p><script>var log = [];
      run.onclick = () => {
        requestAnimationFrame(() => log.push('frame'));
        new ResizeObserver(([entry]) => log.push('width ' + entry.contentRect.width)).observe(box);
        new IntersectionObserver(([entry]) => log.push('seen ' + entry.isIntersecting)).observe(box);
        for (const type of ['transitionrun', 'transitionend', 'animationstart', 'animationend', 'close'])
          document.addEventListener(type, () => log.push(type), true);
        Object.assign(box.style, { color: 'red', animation: 'fade .1s' });
        const animation = other.animate({ opacity: 0 }, 100);
        animation.onfinish = () => log.push('onfinish');
        animation.addEventListener('finish', () => log.push('finish'));
        modal.showModal();
        requestAnimationFrame(() => modal.close());
      }</script>`,
    );
    await app.ok('click', { selector: '#run' });
    await app.until('log.includes("close")');
    const supplied =
      'animationend,animationstart,close,finish,frame,onfinish,seen true,transitionend,transitionrun,width 50';
    assert.equal(await app.read('log.splice(0).sort().join()'), supplied);
    await showAndDraw(app);
    assert.deepEqual(await app.read('log'), []);
    await app.read('void Object.assign(box.style, { width: "60px", color: "blue" })');
    await app.until('log.includes("transitionend")');
    assert.deepEqual(await app.read('log.sort()'), ['transitionend', 'transitionrun', 'width 60']);
  });

  it('stop when the server is killed, and what is asked for then runs once the tab is shown', async () => {
    const server = await app.startServer();
    const script = `var frames_ = 0, log = []; const loop = () => { frames_++; requestAnimationFrame(loop) }`;
    await openHidden(
      app,
      `<button onclick="loop()">Run</button><input id="field"><script>${script}</script>`,
      {},
      server,
    );
    await server.ok('click', { selector: 'button' });
    assert.ok((await app.read('frames_')) > 1);
    process.kill(server.pid, 'SIGKILL');
    // A running clock gives a frame between any two turns of the page's own throttled timers.
    await app.read(`window.counts = []; setInterval(() => counts.unshift(frames_), 600)`);
    await app.until('counts.length > 2 && counts[0] === counts[2]');
    await app.read(
      `requestAnimationFrame(() => log.push('late')); field.onfocus = (event) => log.push(event.isTrusted); 0`,
    );
    await app.read('field.focus(); field.blur(); field.onfocus = null');
    assert.deepEqual(await app.read('log.filter((entry) => entry !== true)'), []);
    await showAndDraw(app);
    assert.deepEqual(await app.read('log.filter((entry) => entry !== true)'), ['late']);
  });

  it("are not supplied in the person's tab", async () => {
    const tab_id = await app.personOpens(`${MENU}<script>${OPEN_MENU}</script>`);
    await app.personOpens('<h1>Mail</h1>');
    await app.until('document.hidden', tab_id);
    assert.match((await app.ok('click', { selector: '#file', tab_id })).note, /hidden, so it is not drawn/);
    assert.deepEqual(await app.read(`[menu.hidden, ${IS_WRAPPED}]`, tab_id), [true, false]);
  });

  it('come too late for a first script, which a failure and a snapshot say', async () => {
    await openHidden(app, `<p id="main">Loading</p><script>${APP}</script>`);
    assert.match((await app.fails('no_match', 'click', { selector: 'text=Drawn', timeout_ms: 0 })).note, WAY_OUT);
    assert.match((await app.fails('expectation_failed', 'expect', { text: 'Drawn', timeout_ms: 0 })).error, WAY_OUT);
    const { note } = await app.ok('snapshot');
    assert.match(note, WAY_OUT);
    assert.doesNotMatch(note, /not drawn/);
    await app.ok('open_url', { url: app.site.page('<p>No script</p>'), new_tab: false });
    assert.equal((await app.ok('snapshot')).note, undefined);
  });

  it('are kept out by a strict policy only where they need a script element, and say so', async () => {
    const script = app.site.file(`${OPEN_MENU}; file.ontransitionend = () => file.after('Ended')`, 'text/javascript');
    const html = `<style>#file { transition: color .1s } #file.on { color: red }</style>${MENU}<script src="${script}"></script>`;
    for (const policy of ["script-src 'self'", "require-trusted-types-for 'script'"]) {
      await openHidden(app, html, { headers: { 'content-security-policy': policy } });
      const { note } = await app.ok('click', { selector: '#file' });
      assert.equal(await app.read('menu.hidden'), app.driver !== 'safari');
      if (app.driver !== 'safari') assert.match(note, /Content Security Policy.*ARC_MCP_WINDOW=dedicated/);
      await app.read('file.className = "on"');
      await app.ok('expect', { text: 'Ended' });
      assert.deepEqual((await app.ok('diagnose_page')).cspViolations, []);
    }
  });
});

onDrivers(['chrome', 'safari'], 'a hidden tab that answers while it loads', (app) => {
  it('has frames in place for a script that is still on its way, after open_url, a reload and a link', async () => {
    const script = app.site.route('/app.js', async (_, response) => {
      await app.until(`location.pathname === '/app' && document.readyState === 'loading' && ${IS_WRAPPED}`);
      response.writeHead(200, { 'content-type': 'text/javascript', 'cache-control': 'no-store' }).end(APP);
    });
    await openHidden(app, `<p id="main">Loading</p><a href="/app?again">Again</a><script src="${script}"></script>`, {
      path: '/app',
    });
    const reload = async () => assert.ok((await app.ok('reload_tab')).loaded);
    for (const arrive of [() => {}, reload, () => app.ok('click', { selector: 'a' })]) {
      await arrive();
      await app.ok('expect', { text: 'Drawn' });
      assert.equal((await app.ok('snapshot')).note, undefined);
    }
  });
});

onDrivers(['dia'], 'a hidden tab between calls', (app) => {
  it('shows the next call what the page asked for while no frames were running', async () => {
    await openHidden(app, '<p id="main">Loading</p><input id="field">');
    await app.read(`(function loop() { window.last = Date.now(); requestAnimationFrame(loop) })()`);
    await eventually(() => app.read('Date.now() - last > 2_100'));
    await app.read(`field.onfocus = () => main.append(' and focused'); field.focus();
      requestAnimationFrame(async () => { await 0; main.firstChild.data = 'Drawn' })`);
    assert.match((await app.ok('snapshot')).snapshot, /Drawn and focused/);
  });
});

onDrivers(['arc with DevTools'], 'a tab that DevTools keeps drawing', (app) => {
  it("keeps the browser's own functions", async () => {
    await app.open(`${MENU}<script>${OPEN_MENU}</script>`);
    await app.ok('click', { selector: '#file' });
    assert.deepEqual(await app.read(`[menu.hidden, ${IS_WRAPPED}]`), [false, false]);
  });
});
