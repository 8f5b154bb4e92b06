import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inOneTab } from '../../support/drivers.ts';

inOneTab('execute_javascript', (app) => {
  const run = (code, args = {}) => app.ok('execute_javascript', { code, ...args });

  it('runs expressions and bodies, without eval', async () => {
    await app.open('<title>Sums</title>', { headers: { 'content-security-policy': "default-src 'none'" } });
    const cases = [
      ['1 + 1', 2, 'expression'],
      ['({ a: [1, null] })', { a: [1, null] }, 'expression'],
      ['document.title // the title', 'Sums', 'expression'],
      ['Promise.resolve(4)', 4, 'expression'],
      ['await Promise.resolve(5)', 5, 'expression'],
      ['let n = 2; n * 3', 6, 'statement'],
      ['let n = 2; n * 3', 6, 'statement'],
      ['const n = await Promise.resolve(7); return n', 7, 'statement'],
      ['const unused = 1', null, 'statement'],
      ['"`${x}` \\\\ \\u2028 </script> 漢😀"', '`${x}` \\ \u2028 </script> 漢😀', 'expression'],
    ];
    for (const [code, result, form] of cases) {
      const reply = await run(code);
      assert.deepEqual([reply.result, reply.form], [result, form], code);
    }
    assert.equal((await run('document.title;')).result, 'Sums');
  });

  it('waits for a promise that takes a while', async () => {
    await app.open('<title>Fetch</title>');
    const url = app.site.route('/late', (_, response) => setTimeout(() => response.end('late'), 200));
    assert.equal((await run(`(await fetch('${url}')).text()`)).result, 'late');
    assert.equal(app.site.requestsTo('/late').length, 1);
    await app.fails('timed_out', 'execute_javascript', { code: 'new Promise(() => {})', timeout_ms: 300 });
  });

  it("gives the page's message for a throw or a rejection", async () => {
    await app.open('<title>Errors</title>');
    for (const code of ['throw new Error("out of stock")', 'Promise.reject("out of stock")']) {
      assert.match((await app.fails('script_error', 'execute_javascript', { code })).error, /out of stock/);
    }
  });

  it('notes a value with no JSON form, and caps output', async () => {
    await app.open('<title>Odd</title>');
    for (const code of ['document.body', '() => 1', '10n', 'const a = {}; a.self = a; a']) {
      assert.ok((await run(code)).note, code);
    }
    const long = await run('"x".repeat(100000)', { max_chars: 500 });
    assert.equal(long.truncated, true);
    assert.ok(long.text.length < 1500);
  });

  it('reaches the main world under a strict CSP only with DevTools, or where there is no other', async () => {
    await app.open('<title>Strict</title>', { headers: { 'content-security-policy': "script-src 'none'" } });
    const args = { code: 'document.title', world: 'main' };
    if (app.devtools || app.driver === 'safari')
      assert.equal((await app.ok('execute_javascript', args)).result, 'Strict');
    else await app.fails('unsupported', 'execute_javascript', args);
  });

  it('offers the A helpers', async () => {
    await app.open(`<ul><li>One<li hidden>Two</ul><ol><li>Three</ol><input id="field" onkeydown="log.push(event.key)">
      <input id="locked" disabled><button onclick="log.push('click')">Go</button><script>var log = []</script>`);
    const { result } = await run(`[
      A.all('li').length, A.all('li', A.one('ol')).length, A.visible(A.one('li', 1)), A.visible(null), A.one('table'),
      A.describe(A.one('text=go')).tag, A.click(A.one('button')), A.setValue(A.one('#field'), 'hi'),
      A.key(A.one('#field'), 'Escape'),
    ]`);
    assert.deepEqual(result, [3, 1, false, false, null, 'button', true, true, true]);
    assert.deepEqual(await app.read('[log, field.value]'), [['click', 'Escape'], 'hi']);
    await app.fails('script_error', 'execute_javascript', { code: "A.setValue(A.one('#locked'), 'x')" });
  });
});
