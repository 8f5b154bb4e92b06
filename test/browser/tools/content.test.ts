import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';

inOneTab('reading and selectors', (app) => {
  async function idsOf(selector, args = {}) {
    const { elements } = await app.ok('query_elements', { selector, ...args });
    return elements.map((element) => element.attrs.id);
  }

  it('reads text, joining matches by a blank line', async () => {
    await app.open('<p>One</p><p>Two</p><div hidden>Secret</div>');
    assert.doesNotMatch((await app.ok('get_page_content')).text, /Secret/);
    const both = await app.ok('get_page_content', { selector: 'p' });
    assert.deepEqual([both.text, both.matched, both.returned, both.truncated], ['One\n\nTwo', 2, 2, false]);
    assert.equal((await app.ok('get_page_content', { selector: 'p', first_only: true })).text, 'One');
    await app.fails('no_match', 'get_page_content', { selector: 'table' });
  });

  it('pages through text without splitting a character', async () => {
    const text = '😀'.repeat(150);
    await app.open(`<p>${text}</p>`);
    const parts = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = await app.ok('get_page_content', { max_chars: 101, offset });
      assert.ok(page.text.isWellFormed() && page.text.length <= 101);
      assert.equal(page.length, text.length);
      if (page.nextOffset !== undefined) assert.equal(page.truncated, true);
      parts.push(page.text);
      offset = page.nextOffset;
    }
    assert.equal(parts.join(''), text);
  });

  it('replaces a lone surrogate', async () => {
    await app.open("<p id='odd'></p><script>odd.textContent = 'a\\ud83db'</script>");
    assert.equal((await app.ok('get_page_content')).text, 'a\ufffdb');
  });

  it('gives the main content as Markdown, even under Trusted Types', async () => {
    const prose = '<p>Tides rise and fall twice a day, pulled by the moon and, more weakly, by the sun.</p>'.repeat(20);
    const html = `<title>Tides</title><nav><a href="/shop">Gift shop</a></nav><main><article><h1>Tides</h1>${prose}
      <h2>Heights</h2><p>See the <a href="/charts">printed charts</a> before you sail.</p>
      <table><tr><th>Port<th>Metres<tr><td>Brest<td>7<tr><td>Dover<td>6</table></article></main>`;
    await app.open(html, { headers: { 'content-security-policy': "require-trusted-types-for 'script'" } });
    const { text } = await app.ok('get_page_content', { format: 'markdown' });
    assert.match(text, /^#+ Heights$/m);
    assert.ok(text.includes(`[printed charts](${app.site.origin}/charts)`), text);
    assert.match(text, /\| *Brest *\| *7 *\|/);
    assert.doesNotMatch(text, /Gift shop/);
  });

  it('keeps lists of links in Markdown, with or without a main landmark', async () => {
    const kinds = {
      row: (link) => `<div class="issue-meta"><div>${link} <a href="/bug">bug</a></div><div>opened today</div></div>`,
      item: (link) => `<ul class="related"><li>${link}</ul>`,
      cell: (link) => `<table><tr><td>${link}<td>2 kB</table>`,
      card: (link) => link.replace(/>(\w+)</, '><div><h3>$1</h3><p>A teaser</p></div><'),
      headline: (link) => `<h3>${link}</h3>`,
    };
    const names = Object.keys(kinds).flatMap((kind) => [1, 2, 3, 4].map((number) => `${kind}${number}`));
    const list = names.map((name) => kinds[name.slice(0, -1)](`<a href="/${name}">${name}</a>`)).join('');
    const prose = '<p>Tides rise and fall twice a day, pulled by the moon and, more weakly, by the sun.</p>'.repeat(20);
    const menu = '<div class="site-menu"><a href="/shop">Gift shop</a></div>';
    for (const body of [
      `<main><h1>Index</h1><nav>${list}</nav></main>`,
      `<h1>Index</h1><div class="has-sidebar">${prose}${list}</div>`,
    ]) {
      await app.open(`<title>Index</title>${menu}${body}<footer>Gift shop</footer>`);
      const { text } = await app.ok('get_page_content', { format: 'markdown' });
      const lost = names.filter((name) => !text.includes(`[${name}](${app.site.origin}/${name})`));
      assert.deepEqual(lost, [], text);
      assert.match(text, /^#+ Index\n.*headline4\)$/s);
      assert.doesNotMatch(text, /Gift shop/);
    }
  });

  it('reads HTML', async () => {
    await app.open('<p><b>One</b></p><p><b>Two</b></p>');
    const second = await app.ok('get_html', { selector: 'p', nth: 1 });
    assert.deepEqual([second.html, second.matched, second.nth], ['<p><b>Two</b></p>', 2, 1]);
    assert.equal((await app.ok('get_html', { selector: 'p', outer: false })).html, '<b>One</b>');
    assert.equal((await app.ok('get_html', { max_chars: 10 })).truncated, true);
  });

  it('describes elements, with an index that works as nth', async () => {
    await app.open(`<button id="a" hidden>Go</button><button id="b" style="color:red" disabled>Go</button>
      <div style="opacity:0"><button id="c">Go</button></div>`);
    const args = { selector: 'button', visible_only: true, verbose: true };
    const { total, returned, elements } = await app.ok('query_elements', args);
    const [{ tag, text, visible, disabled, attrs, rect, index }] = elements;
    assert.deepEqual([total, returned, tag, text, visible, disabled], [3, 1, 'button', 'Go', true, true]);
    assert.deepEqual(attrs, { id: 'b', disabled: '' });
    assert.deepEqual(Object.keys(rect), ['x', 'y', 'w', 'h']);
    assert.match((await app.ok('get_html', { selector: 'button', nth: index })).html, /id="b"/);
    assert.equal((await app.ok('query_elements', { selector: 'button', limit: 2 })).nextOffset, 2);
    assert.equal((await app.ok('query_elements', { selector: 'table' })).total, 0);
  });

  it('lists links and sums up a page', async () => {
    await app.open(`<title>Docs</title><meta name="description" content="All about it"><h1>Guide</h1><h4>Small</h4>
      <a href="/a">Alpha</a> <a href="/a">Alpha</a> <a href="/b">Beta</a><form><input><button>Go</button></form>`);
    const unique = await app.ok('get_links', { unique: true });
    assert.deepEqual([unique.total, unique.collapsed, unique.returned], [3, 1, 2]);
    const { links } = await app.ok('get_links', { query: 'BETA' });
    assert.deepEqual(links, [{ text: 'Beta', href: `${app.site.origin}/b`, visible: true }]);
    const info = await app.ok('get_page_info');
    assert.deepEqual([info.title, info.description, info.ready], ['Docs', 'All about it', 'complete']);
    assert.deepEqual(info.headings, [{ level: 'h1', text: 'Guide' }]);
    assert.deepEqual(info.counts, { links: 3, forms: 1, inputs: 1, buttons: 1, iframes: 0 });
  });

  it('never shows a password', async () => {
    await app.open('<label>Password <input id="secret" type="password" value="served-hunter2"></label>');
    const replies = [
      await app.ok('get_html'),
      await app.ok('fill', { selector: '#secret', value: 'typed-hunter2', verbose: true }),
      await app.ok('type', { selector: '#secret', text: '!' }),
      await app.ok('click', { selector: '#secret', verbose: true }),
      await app.ok('query_elements', { selector: 'input', verbose: true }),
      await app.ok('get_page_content', { selector: 'input' }),
      await app.ok('snapshot'),
      await app.fails('expectation_failed', 'expect', { selector: '#secret', value: 'other', timeout_ms: 0 }),
      await app.fails('no_match', 'click', { selector: 'label=Pasword', timeout_ms: 0 }),
    ];
    assert.doesNotMatch(JSON.stringify(replies) + app.server.stderr(), /hunter2/);
    assert.equal(await app.read('secret.value'), 'typed-hunter2!');
    assert.deepEqual(await idsOf('text=hunter2'), []);
  });

  it('finds by every kind of selector, in the page, shadow roots and frames', async () => {
    const controls = (
      place,
    ) => `<button id="${place}" class="in-${place}" data-testid="${place}-id">Save\n  ${place}</button>
      <label>Email ${place} <input id="${place}-field" placeholder="Type ${place}"></label>`;
    await app.open(`${controls('page')}<div><template shadowrootmode="open">${controls('shadow')}</template></div>
      <iframe src="${app.site.page(controls('frame'))}"></iframe>`);
    for (const place of ['page', 'shadow', 'frame']) {
      const buttons = [`.in-${place}`, `text=save ${place}`, `role=button[name="Save ${place}"]`, `testid=${place}-id`];
      for (const selector of buttons) assert.deepEqual(await idsOf(selector), [place], selector);
      for (const selector of [`label=Email ${place}`, `placeholder=Type ${place}`]) {
        assert.deepEqual(await idsOf(selector), [`${place}-field`], selector);
      }
    }
    assert.equal((await idsOf('role=button[name~="Sav"]')).length, 3);
  });

  it('ranks visible before hidden and exact before partial, in any tag', async () => {
    await app.open(`<button id="hidden" hidden>Save</button><button id="partial">Save draft</button>
      <div><strong id="exact">Save</strong></div>`);
    assert.deepEqual(await idsOf('text=Save'), ['exact', 'partial', 'hidden']);
    assert.deepEqual(await idsOf('text=Save', { exact: true }), ['exact', 'hidden']);
  });

  it('tells a bad selector, a miss and an nth out of range apart', async () => {
    await app.open('<button>Submit order</button>');
    await app.fails('invalid_selector', 'query_elements', { selector: 'button[' });
    const { candidates } = await app.fails('no_match', 'click', { selector: 'text=Submit ordr', timeout_ms: 0 });
    assert.match(candidates[0], /^\[e\d+\] button Submit order/);
    const { ok, matched, error } = await app.call('click', { selector: 'button', nth: 3, timeout_ms: 0 });
    assert.deepEqual([ok, matched], [false, 1]);
    assert.match(error, /nth/);
  });
});
