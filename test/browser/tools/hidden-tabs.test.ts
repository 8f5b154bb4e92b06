import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { eventually } from '../../support/wait.ts';
import { widgetPage } from '../../support/widgets/index.ts';

// On Chromium the browser itself draws the tab, so each expected value here is also what a real frame gives.
inOneTab('a background tab', (app) => {
  const click = (selector: string) => app.ok('click', { selector });
  /** Opens a page whose script runs when its button is clicked, and can add to `log`. */
  async function run(html: string, script: string) {
    await app.open(`<button id="run" style="position: fixed; right: 0; top: 0">Run</button>${html}
      <script>var log = []; run.onclick = () => { ${script} }</script>`);
    return click('#run');
  }
  /** Takes `count` entries from the log, making calls meanwhile as an agent would. */
  async function logged(count: number) {
    await eventually(async () => (await app.ok('get_page_info')) && (await app.read('log.length')) >= count);
    return app.read('log.splice(0)');
  }

  it('has what a click draws in the next frames among its changes', async () => {
    const menu = '<div id="menu" role="menu" hidden><button role="menuitem">Save as</button></div>';
    const show = '() => { menu.hidden = false }';
    for (const request of [show, `() => requestAnimationFrame(${show})`]) {
      const { changes, note } = await run(menu, `requestAnimationFrame(${request})`);
      assert.match(changes.added.join(), /Save as/);
      assert.equal(note, undefined);
    }
  });

  it('runs frame and idle callbacks in order, past one that throws, and none that is cancelled', async () => {
    await run(
      '',
      `onerror = (message) => { log.push(/broken/.test(message)) };
      cancelAnimationFrame(requestAnimationFrame(() => log.push('cancelled')));
      let first;
      requestAnimationFrame((time) => { first = time; cancelAnimationFrame(third); throw new Error('broken') });
      requestAnimationFrame((time) => log.push(time === first));
      const third = requestAnimationFrame(() => log.push('cancelled in the frame'));
      if (!window.requestIdleCallback) return requestAnimationFrame(() => log.push('idle'));
      cancelIdleCallback(requestIdleCallback(() => log.push('cancelled')));
      requestAnimationFrame(() => requestIdleCallback((idle) => log.push(idle.timeRemaining() >= 0 && 'idle')));`,
    );
    assert.deepEqual(await logged(3), [true, true, 'idle']);
  });

  it('keeps frames coming while a call waits', async () => {
    const script = `const step = (left) => (left ? requestAnimationFrame(() => step(left - 1)) : (late.hidden = false));
      window.start = () => { late.hidden = true; step(30) }`;
    await run('<button id="late" hidden>Late</button>', script);
    for (const tool of ['expect', 'wait_for_selector', 'click']) {
      await app.read('start()');
      await app.ok(tool, { selector: '#late', timeout_ms: 10_000 });
    }
  });

  it('tells a ResizeObserver of each size once', async () => {
    await run(
      `<div id="box" style="box-sizing: border-box; width: 200.5px; height: 50px; padding: 5px 10px; border: 2px solid;
        transform: scale(2)"></div>`,
      `window.observer = new (class extends ResizeObserver {})(function ([entry], observer) {
        const { contentRect: { x, y, width, height }, borderBoxSize: [border], target } = entry;
        log.push([target.id, x, y, width, height, border.inlineSize, entry instanceof ResizeObserverEntry, this === observer]);
      });
      observer.observe(box)`,
    );
    assert.deepEqual(await logged(1), [['box', 10, 5, 176.5, 36, 200.5, true, true]]);
    await app.read('box.style.width = "100px"');
    assert.deepEqual(await logged(1), [['box', 10, 5, 76, 36, 100, true, true]]);
    await app.read('box.hidden = true');
    assert.deepEqual(await logged(1), [['box', 0, 0, 0, 0, 0, true, true]]);
    await app.read('observer.disconnect(); box.hidden = false; requestAnimationFrame(() => log.push("frame"))');
    assert.deepEqual(await logged(1), ['frame']);
  });

  it('tells an IntersectionObserver what panes, margins and thresholds let it see', async () => {
    await run(
      `<div id="pane" style="height: 100px; overflow: auto"><div id="near" style="margin-top: 75px; height: 100px"></div>
        <div id="far" style="height: 100px"></div><div id="end"></div>
        <div id="free" style="position: fixed; top: 200px; width: 9px; height: 9px"></div><p id="none" hidden></div>`,
      `const watch = (name, targets, options) => {
        const observer = new IntersectionObserver((entries) => log.push(...entries.map(
          (entry) => [name, entry.target.id, entry.isIntersecting, entry.intersectionRatio].join(' '))), options);
        for (const target of targets) observer.observe(target);
      };
      watch('page', [near, far, end, free, none]);
      watch('margin', [far, free], { root: pane, rootMargin: '0px 0px 100%', threshold: [0, 1] })`,
    );
    assert.deepEqual((await logged(7)).sort(), [
      'margin far true 0.25',
      'margin free false 0',
      'page end false 0',
      'page far false 0',
      'page free true 1',
      'page near true 0.25',
      'page none false 0',
    ]);
    await app.ok('scroll', { selector: '#pane', amount: 125 });
    assert.deepEqual((await logged(2)).sort(), ['margin far true 1', 'page far true 0.5']);
  });

  it('slides a panel in, and removes a notice when its transition has ended', async () => {
    await run(
      `<style>#tray { position: fixed; top: 40px; right: 0; width: 300px; margin-right: -320px; transition: margin-right .1s }</style>
      <div id="tray"><button id="done" onclick="notice.style.opacity = 0">Done</button></div>
      <div id="notice" style="position: absolute; inset: 0 50% 0 0; transition: opacity .1s"></div>
      <button id="under" onclick="log.push('clicked')">Under</button>`,
      `tray.style.marginRight = 0; notice.ontransitionend = () => notice.remove()`,
    );
    await click('#done');
    await click('#under');
    assert.deepEqual(await app.read('log'), ['clicked']);
  });

  it('fires the events of transitions and animations, also in a shadow tree', async () => {
    await run(
      `<style>@keyframes fade { to { opacity: 0 } } .go::after { content: 'x'; animation: fade .1s }</style>
      <p id="css"></p><p id="scripted"></p><div id="host"></div><script>
      host.attachShadow({ mode: 'open' }).innerHTML = '<p style="transition: color .1s">Inner</p>'</script>`,
      `const note = (event) => log.push([event.type, event.propertyName ?? event.animationName, event.pseudoElement].join(' '));
      for (const type of ['animationstart', 'animationend']) addEventListener(type, note);
      for (const type of ['transitionrun', 'transitionstart', 'transitionend']) host.shadowRoot.addEventListener(type, note);
      css.className = 'go';
      host.shadowRoot.firstChild.style.color = 'red';
      const animation = scripted.animate({ opacity: 0 }, 100);
      animation.onfinish = () => log.push('finish');
      animation.finished.then(() => log.push('finished'))`,
    );
    assert.deepEqual((await logged(7)).sort(), [
      'animationend fade ::after',
      'animationstart fade ::after',
      'finish',
      'finished',
      'transitionend color ',
      'transitionrun color ',
      'transitionstart color ',
    ]);
  });

  it('lets a long animation take its time', async () => {
    await run(
      '<p id="toast">Saved</p><p id="brief">Sent</p>',
      `toast.animate({ opacity: 0.9 }, 60_000).onfinish = () => toast.remove();
      brief.animate({ opacity: 0.9 }, 1_050).onfinish = () => brief.remove()`,
    );
    await app.ok('expect', { selector: '#brief', state: 'absent' });
    assert.equal(await app.read('toast.isConnected'), true);
  });

  it("fires scroll events for the page's own scrolling, smooth or not, and for a click that scrolls", async () => {
    await run(
      `<div id="pane" style="height: 100px; overflow: auto; scroll-behavior: smooth"><p style="margin: 0; height: 900px"></p>
      <button id="last">Last</button></div><p id="at"></p><p style="height: 3000px"></p>`,
      `pane.onscroll = () => { at.textContent = 'pane ' + pane.scrollTop + '.' };
      onscroll = () => { at.textContent = 'page ' + scrollY + '.' }`,
    );
    const moves = {
      'pane.scrollTop = 40': 'pane 40.',
      'pane.scrollBy(0, 20)': 'pane 60.',
      'pane.firstChild.scrollIntoView({ block: "nearest" }); pane.scrollTo({ top: 7 })': 'pane 7.',
      'scrollTo({ top: 30, behavior: "smooth" })': 'page 30.',
    };
    for (const [script, text] of Object.entries(moves)) {
      await app.ok('get_page_info');
      await app.read(`void (() => { ${script} })()`);
      await app.ok('expect', { selector: '#at', text });
    }
    await app.read('void (location.hash = "at")');
    await app.ok('expect', { selector: '#at', text: `page ${await app.read('scrollY')}.` });
    await app.read('onscroll = null');
    await click('#last');
    await app.ok('expect', { selector: '#at', text: 'pane 8' });
  });

  it("fires focus events once for the page's own focus(), blur() and showModal()", async () => {
    await run(
      '<input id="one"><input id="two"><dialog id="box"><input id="inner"></dialog>',
      `one.focus();
      for (const type of ['focus', 'focusin', 'blur', 'focusout'])
        document.addEventListener(type, (event) => log.push([type, event.target.id, event.relatedTarget?.id].join(' ').trim()), true);
      two.focus(); two.focus(); two.blur(); box.showModal()`,
    );
    assert.deepEqual(await app.read('log'), [
      ...['blur one two', 'focusout one two', 'focus two one', 'focusin two one'],
      ...['blur two', 'focusout two', 'focus inner', 'focusin inner'],
    ]);
  });

  it('fires the close event of a dialog', async () => {
    await run(
      '<dialog id="box"><form method="dialog"><button id="yes" value="yes">Yes</button></form></dialog>',
      'box.onclose = () => log.push(box.returnValue); box.showModal()',
    );
    await click('#yes');
    assert.deepEqual(await logged(1), ['yes']);
  });

  it('draws a same-origin frame from its first script', async () => {
    const inner = app.site.page(`<p id="seen"></p><script>requestAnimationFrame(() =>
      new IntersectionObserver(([entry]) => { seen.textContent = 'In view: ' + entry.isIntersecting }).observe(seen))</script>`);
    await run(
      `<iframe src="${app.site.other.page('')}"></iframe>`,
      `document.body.append(Object.assign(document.createElement('iframe'), { src: '${inner}' }))`,
    );
    await app.ok('expect', { selector: 'text=In view: true' });
  });

  it('focuses an autofocus field and loads a lazy frame', async () => {
    await app.open(`<input id="query" autofocus><iframe loading="lazy" src="${app.site.page('<p>Map</p>')}"></iframe>`);
    await app.ok('expect', { selector: 'text=Map' });
    await app.until('document.activeElement === query');
  });

  it('follows the pane of a virtual list as it grows, and a popper to its trigger', async () => {
    const mount = async (name: string) => {
      const [, src] = /src="(.*?)"/.exec(await widgetPage(app.site, name));
      await run(
        '<main></main>',
        `document.body.append(Object.assign(document.createElement('script'), { src: '${src}' }))`,
      );
    };
    await mount('people');
    await app.ok('expect', { text: 'Person 0001' });
    await app.read('void (document.querySelector("main > div").style.height = "600px")');
    await app.ok('expect', { text: 'Person 0019' });
    await app.read('document.querySelector("main > div").scrollTo({ top: 30_000, behavior: "smooth" })');
    await app.ok('expect', { text: 'Person 1001' });

    await mount('booking');
    await click('label=Cabin');
    await app.read('void (document.querySelector("main").style.paddingTop = "200px")');
    await app.until(`Math.abs(document.querySelector('[role=listbox]').getBoundingClientRect().top -
      document.querySelector('[aria-label=Cabin]').getBoundingClientRect().bottom) < 2`);
  });

  it('goes on in a page that a link or a reload has brought', async () => {
    const next = app.site.page(`<button onclick="requestAnimationFrame(() => this.after('Drawn'))">Draw</button>`);
    await app.open(`<a href="${next}">Next</a>`);
    for (const arrive of [() => click('a'), () => app.ok('reload_tab')]) {
      await arrive();
      await click('button');
      assert.match(await app.read('document.body.innerText'), /Drawn/);
    }
  });
});
