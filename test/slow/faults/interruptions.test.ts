import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onBothDrivers } from '../../support/drivers.ts';
import { useFullChromium } from '../../support/headless-shell.ts';
import { eventually } from '../../support/wait.ts';
import { blockOn } from './helpers.ts';

useFullChromium();

onBothDrivers('a call that is disturbed', (app) => {
  const nowhere = () => app.site.page('', { status: 204 });
  const wasAskedFor = (url) => eventually(() => app.site.requestsTo(new URL(url).pathname).length > 0);

  it('reports no navigation that did not happen, from a tab that was too busy to say where it stood', async () => {
    await app.open('<p>Here</p>');
    const hanging = app.site.hanging();
    await app.read(`location.href = '${hanging}'`);
    await wasAskedFor(hanging);
    await app.fails('navigation_failed', 'open_url', { url: nowhere(), new_tab: false });
    assert.equal((await app.ok('get_page_content')).text, 'Here');
  });

  it("does not take a page's own history entries for the navigation", async () => {
    await app.open('<p>Here</p>');
    await app.read(`{
      const ticks = new BroadcastChannel('ticks');
      ticks.onmessage = () => history.pushState(null, '', '?' + Math.random());
      addEventListener('beforeunload', () => new BroadcastChannel('ticks').postMessage(''));
    }`);
    await app.fails('navigation_failed', 'open_url', { url: nowhere(), new_tab: false });
  });

  it('says that a result is lost when the page navigates in the middle of a script', async () => {
    await app.open('<p>Here</p>');
    const next = app.site.page('<p>There</p>', { path: '/there' });
    for (const world of ['isolated', 'main']) {
      const code = `location.href = '${next}?${world}'; await new Promise(() => {})`;
      assert.match((await app.fails('outcome_unknown', 'execute_javascript', { code, world })).error, /navigated/);
    }
    assert.equal(app.site.requestsTo('/there').length, 2);
    assert.equal((await app.ok('get_page_content')).text, 'There');
  });

  it('gives only specific answers on a page that keeps reloading', async () => {
    // The page forgets everything at each reload, so it tells the site what happens to it.
    const tell = (what: string) => `navigator.sendBeacon('${app.site.origin}/told', ${what})`;
    const timesTold = (what: string) => app.site.requestsTo('/told').filter(({ body }) => body === what).length;
    const frame = app.site.other.page(`<a href="#" onclick="${tell("'link'")}">In</a>`);
    const url = app.site.page(`<input oninput="${tell('value')}"><button onclick="${tell("'button'")}">Go</button>
      <iframe src="${frame}"></iframe><script>onload = () => setTimeout(() => location.reload(), 30)</script>`);
    await app.ok('open_url', { url, wait_until_loaded: false });

    const read = await app.call('snapshot');
    if (read.ok) assert.match(read.snapshot, /button Go/);
    else assert.equal(read.code, 'tab_loading', read.text);

    const notDone = ['tab_loading'];
    // The frame is often between documents, and without DevTools it is out of reach.
    const notFound = app.devtools ? ['no_match'] : ['no_match', 'unsupported'];
    const changes = [
      ['button', 'click', { selector: 'button' }, notDone],
      ['link', 'click', { selector: 'a', timeout_ms: 0 }, [...notDone, ...notFound]],
      ['Ada', 'fill', { selector: 'input', value: 'Ada' }, notDone],
      ['script', 'execute_javascript', { code: tell("'script'"), world: 'main' }, notDone],
    ];
    for (const [effect, tool, args, refusals] of changes) {
      const { ok, code, note, text } = await app.call(tool, args);
      // Real input may be lost to a navigation that begins as it is sent, and the result then says so.
      const isUnchecked = app.devtools && /could not be read back/.test(note);
      if (ok && !isUnchecked) await eventually(() => timesTold(effect) > 0);
      if (!ok) assert.ok([...refusals, 'outcome_unknown'].includes(code), `${tool}: ${text}`);
      assert.ok(timesTold(effect) <= (refusals.includes(code) ? 0 : 1), `${tool} acted too often: ${text}`);
    }
  });

  const segment = (name, handlers) =>
    `<span role="spinbutton" aria-label="${name}" contenteditable ${handlers}>00</span>`;
  const entries = [
    ['an input', 'fill', { value: 'Ada' }, (handlers) => `<input id="field" ${handlers}>`],
    ['an editor', 'fill', { value: 'Ada' }, (handlers) => `<p id="field" contenteditable ${handlers}>Old</p>`],
    [
      'the last part of a time',
      'fill',
      { value: '09:30' },
      (handlers) => `<div id="field" role="group">${segment('hour', '')}:${segment('minute', handlers)}</div>`,
    ],
    ['an input', 'type', { text: 'A' }, (handlers) => `<input id="field" ${handlers}>`],
    ['an input', 'press_key', { key: 'a' }, (handlers) => `<input id="field" ${handlers}>`],
  ];
  for (const [field, tool, args, markup] of entries) {
    it(`does not claim a ${tool} of ${field} whose page went away as it got the focus`, async () => {
      const next = app.site.page('<input autofocus oninput="sessionStorage.stray = true">');
      // The page stays busy while the next one arrives, so the documents are swapped as soon as the field has focus.
      const leave = `location.href = '${next}'; for (const end = Date.now() + 500; Date.now() < end; );`;
      await app.open(markup(`onfocus="${leave}" oninput="sessionStorage.entered = true"`));
      const { ok, code, text } = await app.call(tool, { selector: '#field', ...args });
      await app.until(`location.href === '${next}' && document.readyState === 'complete'`);
      if (ok) assert.equal(await app.read('sessionStorage.entered'), 'true', text);
      else assert.equal(code, 'outcome_unknown', text);
      assert.equal(await app.read('sessionStorage.stray'), undefined);
    });
  }

  it('does not run a script again in the next tab when its own is closed under it', async () => {
    await app.open('<p>Older</p>');
    await app.open('<p>Current</p>');
    const pay = app.site.route('/pay', async (_, response) => {
      await app.browser.person.closeTab(app.tabId);
      response.end();
    });
    await app.fails('outcome_unknown', 'execute_javascript', { code: blockOn(pay) });
    assert.equal(app.site.requestsTo('/pay').length, 1);
    assert.equal((await app.ok('get_page_content')).text, 'Older');
  });

  if (!app.devtools) return;

  it('presses no more keys once it has been cancelled', async () => {
    const cancel = new AbortController();
    const third = app.site.route('/third', async (_, response) => {
      cancel.abort();
      await app.server.client.ping();
      response.end();
    });
    await app.open(`<input id="field" oninput="if (value.length === 3) ${blockOn(third)}">`);
    await assert.rejects(app.call('type', { selector: 'input', text: 'abcdefgh' }, { signal: cancel.signal }));
    await app.ok('click', { selector: 'input' });
    assert.equal(await app.read('field.value'), 'abc');
  });

  it('presses no more keys once the page has begun to leave, as they could land in the next one', async () => {
    const next = app.site.hanging();
    const asked = app.site.route('/asked', (_, response) => wasAskedFor(next).then(() => response.end()));
    await app.open(
      `<input id="field" oninput="if (value.length === 3) { location.href = '${next}'; ${blockOn(asked)} }">`,
    );
    await app.fails('outcome_unknown', 'type', { selector: 'input', text: 'abcdefgh' });
    await app.ok('stop_loading');
    assert.equal(await app.read('field.value'), 'abc');
  });

  it('moves a held button no further once the page has begun to leave, and drops nothing', async () => {
    const next = app.site.hanging();
    const asked = app.site.route('/asked-in-drag', (_, response) => wasAskedFor(next).then(() => response.end()));
    await app.open(`<p id="knob" style="user-select: none">Knob</p><p id="zone" style="margin-top: 300px">Zone</p>
      <script>
        var moves = 0, isDropped = false;
        zone.onmouseup = () => { isDropped = true };
        onmousemove = ({ buttons, clientY }) => {
          if (!buttons || clientY < knob.getBoundingClientRect().bottom) return;
          if (++moves === 3) { location.href = '${next}'; ${blockOn(asked)} }
        };
      </script>`);
    await app.fails('outcome_unknown', 'drag', { from_selector: '#knob', to_selector: '#zone' });
    await app.ok('stop_loading');
    assert.deepEqual(await app.read('[moves, isDropped]'), [3, false]);
  });

  it('presses no more keys after a dialog, and does not claim them', async () => {
    await app.open(`<input id="field" oninput="if (value.length === 3) alert('Three')">`);
    await app.fails('dialog_open', 'type', { selector: 'input', text: 'abcdefgh' });
    await app.ok('handle_dialog', { action: 'accept' });
    await app.ok('click', { selector: 'input' });
    assert.equal(await app.read('field.value'), 'abc');
  });

  it('says that a change has begun when it opens a dialog, and what came of it afterwards', async () => {
    await app.open(`<select onchange="out.append(confirm('Sure?'))"><option>A<option>B</select><p id="out"></p>`);
    const { error } = await app.fails('dialog_open', 'select_option', { selector: 'select', option: 'B' });
    assert.match(error, /do not repeat/i);
    assert.match(JSON.stringify((await app.ok('handle_dialog', { action: 'accept' })).changes), /true/);
    assert.match((await app.fails('dialog_open', 'execute_javascript', { code: 'alert(1)' })).error, /do not repeat/i);
    const answers = await Promise.all([1, 2].map(() => app.call('handle_dialog', { action: 'accept' })));
    assert.deepEqual(answers.map(({ code }) => code).sort(), ['not_found', undefined]);
  });

  it('reports no navigation while the page is asking whether to leave', async () => {
    await app.open('<button>Edit</button><script>onbeforeunload = (event) => event.preventDefault()</script>');
    await app.ok('click', { selector: 'button' });
    const url = app.site.page('<p>There</p>');
    const { dialog } = await app.fails('dialog_open', 'open_url', { url, new_tab: false });
    assert.equal(dialog.type, 'beforeunload');
    await app.ok('handle_dialog', { action: 'dismiss' });
    assert.equal((await app.ok('get_page_content')).text, 'Edit');
    await app.fails('dialog_open', 'open_url', { url, new_tab: false });
    await app.ok('handle_dialog', { action: 'accept' });
    assert.equal((await app.ok('get_page_content')).text, 'There');
  });
});
