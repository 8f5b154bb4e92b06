import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { widgetPage } from '../../support/widgets/index.ts';

const list = (id, ...names) => `<ul id="${id}">${names.map((name) => `<li id="${name}">${name}</li>`).join('')}</ul>`;
const LISTS = `<style>ul { float: left; width: 200px; margin: 20px; padding: 0 } li { display: block; height: 40px }</style>
  ${list('tasks', 'Plan', 'Build', 'Test', 'Ship')}${list('done', 'Hire')}`;
const ORDER = "[tasks, done].map(({ children }) => [...children].map(({ id }) => id).join(' '))";
const KNOB = `<div id="knob" style="position:absolute;left:0;top:0;width:12px;height:12px;background:teal"></div>
  <div id="mark" style="position:absolute;left:300px;top:0;width:12px;height:12px"></div>
  <script>
    knob.onpointerdown = (event) => knob.setPointerCapture(event.pointerId);
    knob.onpointermove = (event) => { if (knob.hasPointerCapture(event.pointerId)) knob.style.left = event.x - 6 + 'px' };
  </script>`;

inOneTab('dragging', (app) => {
  const drag = (from_selector, to_selector) => app.ok('drag', { from_selector, to_selector });

  async function openSortable(options) {
    const create = `for (const list of [tasks, done]) Sortable.create(list, ${JSON.stringify({ group: 'all', ...options })})`;
    await app.open(`${await widgetPage(app.site, 'sortable')}${LISTS}<script>${create}</script>`);
  }

  it('reorders a SortableJS list, and shows the move', async () => {
    await openSortable({ animation: 150 });
    const { changes, verified } = await drag('#Plan', '#Test');
    assert.deepEqual(await app.read(ORDER), ['Build Test Plan Ship', 'Hire']);
    assert.match(changes.changed.join('|'), /^[^|]*Plan \(moved after Test\)$/);
    assert.equal(verified, undefined);
  });

  it('moves an item to another list in the fallback mode, although the outline keeps its order', async () => {
    await openSortable({ forceFallback: true });
    const { changes } = await drag('#Ship', '#Hire');
    assert.deepEqual(await app.read(ORDER), ['Plan Build Test', 'Ship Hire']);
    assert.match(changes.changed.join('|'), /^[^|]*Ship \(moved before Hire\)$/);
  });

  it('holds an item until its list lets it go, and finds the edge at which the other list takes it', async () => {
    await openSortable({ delay: 200, swapThreshold: 0.5 });
    await drag('#Plan', '#Hire');
    assert.deepEqual(await app.read(ORDER), ['Build Test Ship', 'Plan Hire']);
  });

  it('does not vouch for an item that only moved in its own list on the way', async () => {
    await app.open(`${LISTS}<script>onpointerup = () => tasks.append(Plan)</script>`);
    const { verified, note } = await drag('#Plan', '#Hire');
    assert.equal(verified, false);
    assert.match(note, /only within its own list/);
  });

  it('reorders a dnd-kit list, whose page then takes a click', async () => {
    await app.open(await widgetPage(app.site, 'dnd-kit'));
    assert.match((await drag('#Ship', '#Build')).changes.changed.join(), /Ship \(moved after Plan\)/);
    assert.deepEqual(await app.read('tasks'), ['Plan', 'Ship', 'Build', 'Test']);
    await app.ok('click', { selector: 'text=Clear' });
    assert.deepEqual(await app.read('tasks'), []);
  });

  it('follows a drop zone that moves when the drag begins', async () => {
    await app.open(`<p id="card" draggable="true" ondragstart="hint.hidden = false">Card</p>
      <p id="hint" style="height:200px" hidden>Drop it in the bin</p>
      <p id="bin" style="margin-top:60px" ondragover="return false" ondrop="card.remove()">Bin</p>`);
    await drag('#card', '#bin');
    assert.equal(await app.read('document.querySelector("#card")'), null);
  });

  it('moves a knob that captures the pointer, and a native slider', async () => {
    await app.open(`${KNOB}<input id="volume" type="range" value="50" style="position:absolute;left:0;top:50px;width:216px;margin:0"
      onchange="window.changed = value"><script>var native = Element.prototype.setPointerCapture</script>`);
    assert.equal((await drag('#knob', '#mark')).verified, undefined);
    assert.ok(Math.abs((await app.read('knob.offsetLeft')) - 300) <= 1);
    assert.ok(await app.read('native === Element.prototype.setPointerCapture'));
    await app.ok('drag', { from_selector: '#volume', to_x: 168, to_y: 58 });
    assert.equal(await app.read('changed'), '80');
  });

  it('drags in a scaled frame', async () => {
    const url = (app.devtools ? app.site.other : app.site).page(`${KNOB}<p style="margin-top:50px" id="left"></p>
      <script>onpointerup = () => { left.textContent = 'At ' + Math.round(knob.offsetLeft / 10) }</script>`);
    await app.open(`<iframe src="${url}" style="width:500px;scale:.5"></iframe>`);
    assert.deepEqual((await drag('#knob', '#mark')).changes.added, ['At 30']);
  });

  it('wires two SVG ports, and fails where the wire does not stay', async () => {
    await app.open(`<svg id="flow" width="500" height="200"><rect id="out" x="20" y="20" width="10" height="10"/>
        <rect id="in" x="300" y="20" width="10" height="10" onmouseup="wire = null"/>
        <rect id="body" x="300" y="100" width="90" height="30"/></svg>
      <script>var wire;
        out.onmousedown = (event) => {
          event.preventDefault();
          wire = flow.appendChild(document.createElementNS(flow.namespaceURI, 'path'));
        };
        onmousemove = (event) => wire?.setAttribute('d', 'M25 25 L' + event.x + ' ' + event.y);
        onmouseup = () => { wire?.remove(); wire = null };
      </script>`);
    const failure = await app.fails('not_actionable', 'drag', {
      from_selector: '#out',
      to_selector: '#body',
      timeout_ms: 0,
    });
    assert.match(failure.error, /Nothing moved: <rect id="out"> was dragged to <rect id="body">/);
    assert.equal((await drag('#out', '#in')).verified, undefined);
    assert.equal(await app.read('document.querySelectorAll("path").length'), 1);
  });

  it('never gives a plain success when nothing was seen to move', async () => {
    await app.open(`${LISTS}<p id="fixed" style="clear:both;user-select:none;-webkit-user-select:none">Fixed</p>
      <p id="card" draggable="true">Card</p><p id="bin" ondragover="return false" ondrop="return false">Bin</p>
      <canvas id="pad" onpointermove="getContext('2d').fillRect(event.offsetX, event.offsetY, 2, 2)"></canvas>`);
    const fails = (from_selector) =>
      app.fails('not_actionable', 'drag', { from_selector, to_selector: '#Hire', timeout_ms: 0 });
    assert.match((await fails('#fixed')).error, /Nothing moved/);
    assert.match((await fails('#card')).error, /did not accept/);
    for (const [from, to, why] of [
      ['#card', '#bin', /took the drop/],
      ['#pad', '#bin', /canvas/],
      ['#Plan', '#Hire', /selected text/],
    ]) {
      const { verified, note } = await drag(from, to);
      assert.equal(verified, false, from);
      assert.match(note, why);
    }
  });

  it('does not take its own script element for a change of the page', async () => {
    await app.open('<body style="height:300px"></body>');
    const { note } = await app.ok('drag', { from_x: 20, from_y: 20, to_x: 200, to_y: 200 });
    assert.match(note, /Nothing was seen to move/);
    assert.doesNotMatch(note, /The page changed/);
  });

  it('selects text by dragging, and by two and three clicks', async () => {
    await app.open(`<p>One <b id="two">two</b> three <b id="four">four</b> five</p><p>Six</p>
      <input id="field" value="alpha between omega" style="font:16px monospace;width:19ch">
      <p id="kept" onmousedown="return false">Kept</p>`);
    const selected = () => app.read('getSelection().toString().trim()');
    const { selectedChars, verified } = await drag('#two', '#four');
    assert.match(await selected(), /^w?o three fo$/);
    assert.deepEqual([selectedChars, verified], [(await selected()).length, undefined]);
    assert.equal((await app.ok('click', { selector: '#four', click_count: 2 })).selectedChars, 4);
    await app.ok('click', { selector: '#kept', click_count: 2 });
    assert.equal(await selected(), 'four');
    await app.ok('click', { selector: '#two', click_count: 3 });
    assert.equal(await selected(), 'One two three four five');
    for (const [click_count, expected] of [
      [2, 'between'],
      [3, 'alpha between omega'],
    ]) {
      await app.ok('click', { selector: '#field', click_count });
      assert.equal(await app.read('field.value.slice(field.selectionStart, field.selectionEnd)'), expected);
    }
  });

  it('turns the wheel over a scroller, a zooming pane and a canvas', async () => {
    await app.open(`<div id="reel" style="height:99px;overflow:hidden"><p id="strip" style="height:900px">Strip</p></div>
      <div id="plan" style="height:99px;overflow:auto"><p id="rooms" style="height:900px">Rooms</p></div>
      <canvas id="map"></canvas><p id="plain">Plain</p><div style="height:3000px"></div>
      <script>var turns = [];
        reel.onwheel = (event) => { strip.style.translate = '0 ' + -event.deltaY + 'px' };
        plan.onwheel = (event) => { rooms.style.scale = 2; return false };
        map.onwheel = (event) => { turns.push([event.deltaY, event.isTrusted]); return false };
      </script>`);
    const reel = await app.ok('scroll', { selector: '#reel', amount: 120 });
    assert.deepEqual([reel.moved, reel.verified, reel.trusted], [true, undefined, app.devtools]);
    assert.deepEqual(await app.read('[strip.style.translate, scrollY]'), ['0px -120px', 0]);
    await app.ok('scroll', { selector: '#plan', direction: 'down' });
    assert.deepEqual(await app.read('[rooms.style.scale, plan.scrollTop]'), ['2', 0]);
    assert.equal((await app.ok('scroll', { selector: '#map', direction: 'up', amount: 50 })).verified, false);
    assert.deepEqual(await app.read('turns'), [[-50, app.devtools]]);
    await app.ok('scroll', { selector: '#plain' });
    assert.equal((await app.ok('scroll', { selector: '#plain', direction: 'down' })).moved, false);
  });

  it('turns the wheel over a page that has nothing to scroll', async () => {
    await app.open(`<main style="position:fixed;inset:0" onwheel="textContent = 'Slide 2'">Slide 1</main>`);
    const { moved, changes } = await app.ok('scroll');
    assert.deepEqual([moved, changes.changed], [true, ['Slide 2']]);
  });

  it('shows a reordering by a click, and takes no counter for one', async () => {
    await app.open(`${list('tasks', 'Plan', 'Build', 'Test')}<p id="left">1</p><p>against</p><p id="right">2</p>
      <button onclick="tasks.append(Plan); left.textContent = 2; right.textContent = 3">Next</button>`);
    const { changes } = await app.ok('click', { selector: 'button' });
    assert.deepEqual(
      changes.changed.filter((line) => line.includes('moved')),
      ['Plan (moved after Test)'],
    );
  });
});
