import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { onBothDrivers } from '../../support/drivers.ts';
import { AWKWARD, assertArrivesIntact, COUNTER } from './helpers.ts';

const unit = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }));
// A text area turns a carriage return into a line feed.
const texts = fc.string({ unit, maxLength: 12 }).filter((text) => !text.includes('\r'));

const CLOBBERED = `children childNodes firstChild nextSibling parentNode parentElement nodeType tagName localName id
  attributes getAttribute hasAttribute matches closest contains querySelector querySelectorAll getBoundingClientRect
  getClientRects checkVisibility shadowRoot textContent innerText innerHTML outerHTML ownerDocument getRootNode style
  elements action method submit requestSubmit checkValidity reportValidity noValidate addEventListener dispatchEvent
  isConnected cloneNode scrollTop scrollHeight scrollIntoView focus labels className classList title body forms
  documentElement activeElement location history navigation hidden readyState createElement length`.split(/\s+/);

onBothDrivers('awkward input', (app) => {
  it('carries any text into a field, and back out of a script, as text', async () => {
    await app.open('<textarea id="notes"></textarea>');
    const arrivesIntact = (value) => assertArrivesIntact(app, value);
    await fc.assert(fc.asyncProperty(texts, arrivesIntact), { seed: 6, numRuns: 25, examples: [[AWKWARD.join('')]] });
  });

  it('takes any text in a selector as text', async () => {
    await app.open(COUNTER);
    const findsItsButton = async (text) => {
      const label = `a${text}z`;
      await app.read(`document.querySelector('button').textContent = ${JSON.stringify(label)}`);
      const before = await app.read('clicks');
      await app.ok('click', { selector: `text=${label}`, timeout_ms: 0 });
      assert.equal(await app.read('clicks'), before + 1);
    };
    await fc.assert(fc.asyncProperty(texts, findsItsButton), { seed: 6, numRuns: 15, examples: [[AWKWARD.join('')]] });
  });

  it('refuses what is past a limit, naming the limit, and touches nothing', async () => {
    await app.open('<input id="field" value="Kept">');
    const field = { selector: '#field', value: 'x' };
    const calls = [
      ['fill', { ...field, value: 'x'.repeat(2_000_001) }, /2000000/],
      ['fill', { ...field, selector: `#field${' '.repeat(5000)}` }, /5000/],
      ['fill_form', { fields: Array(51).fill(field) }, /50/],
      ['type', { selector: '#field', text: 'x'.repeat(2001) }, /2000/],
      ['execute_javascript', { code: `field.value = ''${' '.repeat(2_000_000)}` }, /2000000/],
      ['batch', { steps: Array(201).fill({ tool: 'fill', args: field }) }, /200/],
    ];
    for (const [tool, args, limit] of calls) {
      assert.match((await app.fails('invalid_arguments', tool, args)).error, limit);
    }
    assert.equal(await app.read('field.value'), 'Kept');
  });

  async function assertEveryToolWorks() {
    const reads = [
      ['snapshot', { query: 'Send' }],
      ['snapshot', {}],
      ['get_page_content', {}],
      ['get_page_content', { format: 'markdown' }],
      ['get_html', { selector: 'form', max_chars: 100_000 }],
      ['query_elements', { selector: 'form' }],
      ['expect', { selector: 'form', text: 'Send' }],
    ];
    for (const [tool, args] of reads) {
      const result = await app.ok(tool, args);
      if (tool !== 'expect' && !args.format) assert.match(JSON.stringify(result), /Send/, tool);
    }
    for (const tool of ['get_page_info', 'get_links', 'diagnose_page', 'scroll']) await app.ok(tool);
    await app.ok('hover', { selector: 'form' });
    await app.ok('press_key', { key: 'Tab' });
    await app.ok('click', { selector: 'role=button[name="Send"]' });
    await app.ok('fill', { selector: 'label=Who', value: 'Ada', submit: true });
    await app.ok('press_key', { key: 'Enter', selector: 'label=Who' });
    assert.deepEqual(await app.read('sent'), ['', 'Ada', 'Ada']);
  }

  const form = (more = '') => `<form onsubmit="sent.push(who.value); return false">
    <label>Who <input id="who"></label><button>Send</button><a href="/help">Help</a>${more}</form>
    <script>var sent = []</script>`;

  it('works on a page that clobbers the names of the DOM', async () => {
    const controls = CLOBBERED.map((name) => `<input type="hidden" name="${name}">`).join('');
    const images = CLOBBERED.map((name) => `<img name="${name}" id="${name}" alt="">`).join('');
    const { tab } = await app.open(`<title>Clobbered</title>${form(controls)}${images}`);
    assert.equal(tab.title, 'Clobbered');
    await assertEveryToolWorks();
  });

  it('works on a page that nests 5,000 deep', async () => {
    await app.open(`${form()}<div id="nest" hidden></div><main></main><script>
      const nestIn = (parent, depth) => {
        while (depth--) parent = parent.appendChild(document.createElement('div'));
        return parent;
      };
      nestIn(nest, 5000).append('Bottom');
      nestIn(document.querySelector('main'), 500).append(document.querySelector('form'));
    </script>`);
    await assertEveryToolWorks();
    assert.equal((await app.ok('query_elements', { selector: '#nest div:not(:has(div))' })).matched, 1);
    const code = 'let nest = []; for (let depth = 0; depth < 5000; depth++) nest = [nest]; nest';
    assert.match((await app.fails('script_error', 'execute_javascript', { code })).error, /RangeError/);
  });

  it('answers 50 calls at once on one connection, each with its own result', async () => {
    const tabIds = [(await app.open(COUNTER)).tab.id, (await app.open(COUNTER)).tab.id];
    const calls = Array.from({ length: 25 }, async (_, index) => {
      const tab_id = tabIds[index % 2];
      const [clicked, echoed] = await Promise.all([
        app.ok('click', { selector: 'button', tab_id }),
        app.ok('execute_javascript', { code: `${index}`, tab_id }),
      ]);
      assert.deepEqual([clicked.tab.id, echoed.tab.id, echoed.result], [tab_id, tab_id, index]);
    });
    await Promise.all(calls);
    assert.deepEqual(await Promise.all(tabIds.map((id) => app.read('clicks', id))), [13, 12]);
  });
});
