import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';
import { lineWith, refOf } from '../../support/outline.ts';

const people = (names) =>
  `<ul id="list">${names.map((name) => `<li><span>${name}</span> <button>Delete</button></li>`).join('')}</ul>
  <script>var deleted = [];
  list.onclick = (event) => deleted.push(event.target.parentNode.firstChild.textContent)</script>`;

inOneTab('snapshot and refs', (app) => {
  const outline = async (args = {}) => (await app.ok('snapshot', args)).snapshot;

  it('gives roles, names, values and states', async () => {
    await app.open(`<h1>Account</h1><p>Plain words</p><a href="/help">Help</a><button disabled>Save</button>
      <label>Email <input value="a@b.co" required aria-invalid="true"></label>
      <label><input type="checkbox" checked> News</label>
      <label>Size <select><option>S<option selected>M</select></label>
      <table><tr><th>Port<th>Metres<tr><td>Brest<td>7</table>`);
    const text = await outline();
    assert.match(lineWith(text, 'Account'), /heading Account/);
    assert.equal(lineWith(text, 'Plain'), 'Plain words');
    assert.match(text, /\[e\d+\] link Help/);
    assert.match(text, /button Save \(disabled\)/);
    assert.match(text, /\[e\d+\] textbox Email = a@b\.co \(required, invalid\)/);
    assert.match(text, /\[e\d+\] checkbox News \(checked\)/);
    assert.match(text, /\[e\d+\] combobox Size = M/);
    assert.match(text, /Brest \| 7/);
    assert.doesNotMatch(await outline({ interactive_only: true }), /Plain words/);
    assert.doesNotMatch(await outline({ scope: 'table' }), /Email/);
  });

  it('gives a ref to a div made clickable', async () => {
    await app.open(`<div onclick="log.push(1)">By attribute</div><div id="card" style="cursor:pointer">By cursor</div>
      <script>var log = []; card.addEventListener('click', () => log.push(2))</script>`);
    const text = await outline();
    for (const words of ['By attribute', 'By cursor']) await app.ok('click', { selector: refOf(text, words) });
    assert.deepEqual(await app.read('log'), [1, 2]);
  });

  it('walks shadow roots and frames, and marks a frame that it cannot read', async () => {
    const button = (name) => `<button onclick="top.log.push('${name}')">${name}</button>`;
    const foreign = app.site.other.page('<p>Foreign words</p>');
    await app.open(`<script>var log = []</script>
      <div><template shadowrootmode="open">${button('Shadow')}</template></div>
      <iframe src="${app.site.page(button('Framed'))}"></iframe><iframe src="${foreign}"></iframe>`);
    const text = await outline();
    for (const name of ['Shadow', 'Framed']) await app.ok('click', { selector: refOf(text, `button ${name}`) });
    assert.deepEqual(await app.read('log'), ['Shadow', 'Framed']);
    lineWith(text, app.devtools ? 'Foreign words' : foreign);
  });

  it('leaves out what is hidden, in a closed drawer or behind a modal', async () => {
    await app.open(`<p>Shown</p><p hidden>Gone</p><p style="visibility:hidden">Gone</p>
      <div style="opacity:0"><p>Gone</p></div><details><summary>More</summary>Gone</details>
      <nav style="position:fixed;top:0;left:0;width:200px;transform:translateX(-100%)"><a href="/">Gone</a></nav>
      <div style="height:0;overflow:hidden"><a href="/">Gone</a></div>
      <p style="margin-top:3000px">Below the fold</p><dialog id="ask"><button>Confirm</button></dialog>`);
    const text = await outline();
    assert.doesNotMatch(text, /Gone|Confirm/);
    assert.match(text, /Shown.*More.*Below the fold/s);
    await app.read('ask.showModal()');
    const modal = await outline();
    assert.match(modal, /button Confirm/);
    assert.doesNotMatch(modal, /Shown/);
  });

  it('keeps enough context in a query to tell rows apart', async () => {
    await app.open(`<p>Unrelated</p>${people(['Alice', 'Bob'])}`);
    const text = await outline({ query: 'Delete' });
    assert.match(text, /Alice.*Delete.*Bob.*Delete/s);
    assert.doesNotMatch(text, /Unrelated/);
    await app.ok('click', { selector: refOf(await outline({ query: 'Bob' }), 'button Delete') });
    assert.deepEqual(await app.read('deleted'), ['Bob']);
  });

  it('pages through a long outline, losing and repeating nothing', async () => {
    const names = Array.from({ length: 200 }, (_, index) => `Item ${index}`);
    await app.open(names.map((name) => `<button>${name}</button>`).join(''));
    const parts = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = await app.ok('snapshot', { max_chars: 1500, offset });
      assert.ok(page.snapshot.length <= 1500);
      parts.push(page.snapshot);
      offset = page.nextOffset;
    }
    assert.ok(parts.length > 2);
    assert.deepEqual(parts.join('\n').match(/Item \d+/g), names);
  });

  it('gives only the difference when asked', async () => {
    await app.open('<p id="first">Unchanged</p>');
    await outline();
    await app.read("first.insertAdjacentHTML('afterend', '<button>Fresh</button>')");
    const { text } = await app.ok('snapshot', { diff: true });
    assert.match(text, /button Fresh/);
    assert.doesNotMatch(text, /Unchanged/);
  });

  it('keeps refs across snapshots, insertions and a change of own label', async () => {
    await app.open(`<button id="like" onclick="this.textContent = 'Liked ' + ++likes">Like</button>
      <script>var likes = 0</script>`);
    const selector = refOf(await outline(), 'button Like');
    await app.read("like.insertAdjacentHTML('beforebegin', '<button>New</button>')");
    await app.ok('click', { selector });
    await app.ok('click', { selector });
    assert.equal(refOf(await outline(), 'button Liked 2'), selector);
  });

  it('keeps the ref of an editor whose text has changed', async () => {
    const code = (text) => `<div class="tab"><div style="position:relative"><p>${text}</p>
      <textarea aria-label="Code" style="position:absolute;opacity:0"></textarea></div></div>`;
    await app.open(`<div class="part"><div></div></div>
      <div class="part"><b>In</b><div id="cell" role="textbox" contenteditable style="height:20px"></div></div>
      <section>${code('start()')}${code('stop()')}</section>`);
    const refs = async () => (await outline()).match(/\[e\d+\] textbox/g);
    const before = await refs();
    await app.read("cell.textContent = document.querySelector('p').textContent = 'run()'");
    assert.equal(before.length, 3);
    assert.deepEqual(await refs(), before);
  });

  const changes = {
    'whose element is gone': 'list.firstChild.remove()',
    'whose row was replaced': "list.innerHTML = '<li><span>Bob</span> <button>Delete</button></li>'",
    'in a list re-sorted in reused nodes':
      "list.querySelectorAll('span').forEach((span, index) => { span.textContent = ['Bob', 'Alice'][index] })",
  };
  for (const [name, change] of Object.entries(changes)) {
    it(`refuses a ref ${name}`, async () => {
      await app.open(people(['Alice', 'Bob']));
      const selector = refOf(await outline(), 'button Delete');
      await app.read(change);
      await app.fails('stale_ref', 'click', { selector, timeout_ms: 100 });
      assert.deepEqual(await app.read('deleted'), []);
    });
  }

  it('refuses a ref of an earlier document, even after a new snapshot', async () => {
    await app.open(people(['Alice']));
    const selector = refOf(await outline(), 'button Delete');
    await app.ok('reload_tab');
    await outline();
    await app.fails('stale_ref', 'click', { selector, timeout_ms: 100 });
    assert.deepEqual(await app.read('deleted'), []);
  });
});
