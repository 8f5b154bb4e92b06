import { open, sees, step } from '../../flows/shop.ts';

const click = (selector, more = {}, keys = {}) => step('click', { selector, ...more }, keys);
const holds = (selector, value) => step('expect', { selector, value });
const button = (name: string, said: string) => `<button onclick="this.after(' ${said}')">${name}</button>`;

/** By name, the steps of flows that must pass as flows and as exports. */
export function passingFlows(site) {
  const on = (html: string, ...steps) => [open(site.page(html)), ...steps];
  const card = site.other.page(`<label>Card <input></label>${button('Pay', 'paid')}`);
  const terms = site.page(
    `${button('Agree', 'agreed')}<iframe height="60" src="${site.page(button('Sign', 'signed'))}">`,
  );
  site.route('/echo', ({ method, headers, url }, response) => {
    const seen = [method, headers.cookie, headers['x-key'], new URL(url, site.origin).searchParams.get('q')].join(' ');
    const sent = JSON.parse(site.requestsTo('/echo').at(-1).body);
    response.writeHead(201, { 'content-type': 'application/json' }).end(JSON.stringify({ seen, sent }));
  });
  const help = site.page('Help');
  const texts = { textarea: 'one\ntwo', '[type=email]': 'a@b', '[dir=rtl]': 'שלום' };
  return {
    settle: on(
      `<input oninput="setTimeout(() => { window.draft = value }, 300)"><button onclick="this.after('Sent ' + draft)">Send</button>`,
      step('fill', { selector: 'input', value: 'Ada', settle_ms: 600 }),
      click('text=Send'),
      sees('Sent Ada', 1000),
    ),
    typing: on(
      `<textarea>one\ntwo</textarea><input type="email" value="a@b"><input dir="rtl" value="שלום">
      <div contenteditable><p>one<p>two</div>`,
      ...Object.entries(texts).flatMap(([selector, text]) => [
        step('type', { selector, text: 'x' }),
        holds(selector, `${text}x`),
      ]),
      step('type', { selector: 'div', text: '!' }),
      step('expect', { selector: 'p:last-child', text: 'two!', exact: true }),
    ),
    frames: on(
      `${button('Agree', 'wrong')}<div id="legal"><iframe title="Terms" height="250" src="${terms}"></iframe></div>
      <iframe src="${card}"></iframe>`,
      ...[click('#legal >> text=Agree'), sees('agreed', 2000)],
      ...[click('role=button[name="Sign"]'), step('expect', { selector: 'frame=0.0', text: 'signed' })],
      ...[step('fill', { selector: 'label=Card', value: '4242' }), holds('label=Card', '4242')],
      ...[click('frame=1 >> button'), step('expect', { selector: 'text=paid' })],
    ),
    tabs: on(
      `<a href="${help}" target="_blank">Manual</a>`,
      click('a', {}, { opensTab: true }),
      open(site.page('Third')),
      step('expect', { text: 'Manual' }, { tab: 1 }),
      step('close_tab', {}, { tab: 2 }),
      sees('Manual'),
    ),
    values: on(
      '<title>Order 7</title><p> A-17 </p><input>',
      step('get_page_content', { selector: 'p' }, { saveAs: { page: 'text', class: 'tab.title' } }),
      step('execute_javascript', { code: 'return { ids: [await 41 + 1] }' }, { saveAs: { ID: 'result.ids[0]' } }),
      step('fill', { selector: 'input', value: '{{page}}/{{class}}/{{ID}}' }),
      holds('input', 'A-17/Order 7/42'),
      step('fill', { selector: 'input', value: '{{$unique}}' }),
      holds('input', '{{$unique}}'),
    ),
    requests: [
      ...on('<script>document.cookie = "who=ada"</script>'),
      step(
        'http_request',
        { url: `${site.origin}/echo`, method: 'POST', body: { name: 'a&b "c"' }, status: 201 },
        { saveAs: { NAME: 'body.sent.name' } },
      ),
      step(
        'http_request',
        {
          url: `${site.origin}/echo?q={{NAME}}`,
          method: 'PUT',
          headers: { 'X-Key': 'k' },
          body: '{"again": "{{NAME}}"}',
        },
        { saveAs: { SEEN: 'body.seen', AGAIN: 'body.sent.again' } },
      ),
      step('http_request', { url: `${site.origin}/nowhere`, status: '4xx,500' }),
      ...on('<input>', step('fill', { selector: 'input', value: '{{SEEN}} {{AGAIN}}' })),
      holds('input', 'PUT who=ada k a&b "c" a&b "c"'),
    ],
    user: on('<input>', step('fill', { selector: 'input', value: '{{USER}}' }), holds('input', 'ada')),
    uploads: on(
      `<div id="box">Photo <input type="file" hidden onchange="this.after(files[0].name)"></div>`,
      step('upload_file', { selector: '#box', paths: ['note.txt'] }),
      sees('note.txt', 2000),
    ),
  };
}

/** One flow that uses another, after a setup. Each has a `$unique` of its own. */
export function writeComposedFlows(site, write) {
  const url = site.page(`<input onchange="document.cookie = 'user=' + value"><button>Sign in</button><p></p>
    <script>document.querySelector('p').textContent = document.cookie</script>`);
  write('enter', [open(url), step('fill', { selector: 'input', value: '{{WHO}}' }), click('button')]);
  write('sign-in', [{ use: 'enter', with: { WHO: 'ada-{{$unique}}' } }]);
  const steps = [open(url), sees('user=ada-u'), step('expect', { selector: 'text={{$unique}}', state: 'absent' })];
  write('composed', steps, { setup: 'sign-in' });
}
