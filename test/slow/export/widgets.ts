import { open, sees, step } from '../../flows/shop.ts';

export const TRICKY = '"); process.exit(3); // `${1}` \\ \' */ \u2028 $& (a+b)';

export const WIDGETS = `<title>Widgets</title><h2>Save</h2><button hidden>Save</button>
  <button onclick="say('copy')">Save a copy</button><button onclick="say('saved')">Save</button>
  <div><div><span>Ada</span> <button onclick="say('Ada gone')">Remove</button></div>
  <div><span>Bob</span> <button onclick="say('Bob gone')">Remove</button></div></div>
  <table><tr><td>Order (a) 171<td><button onclick="say('171 paid')">Pay</button>
  <tr><td>Order (a) 17, open<td><button onclick="say('17 paid')">Pay</button></table>
  <ul><li>One <a href="#one">Open</a><li>Two <a href="#two">Open</a></ul>
  <label>Name * <input value="A"></label><input placeholder="Search" onkeydown="say(event.key)">
  <label><input type="checkbox"> Agree</label>
  <label>Size <select><option value="s">Small<option value="l">Large</select></label>
  <div role="combobox" aria-label="Colour" tabindex="0" aria-controls="colours"
    onclick="colours.hidden = false">None</div>
  <div role="listbox" id="colours" hidden><div role="option"
    onclick="colours.previousElementSibling.textContent = 'Red'; colours.hidden = true">Red</div></div>
  <input type="file" hidden onchange="say(this.files[0].name)">
  <button data-test="ask" onclick="say(confirm('Sure?') + prompt('Who?'))" onmouseenter="say('hovered')">Ask</button>
  <p id="card" draggable="true">Card</p><p id="bin" ondragover="return false" ondrop="say('dropped')">Bin</p>
  <a href="/second" target="_blank">Pop</a><button disabled>Later</button><output></output><p hidden>Unseen</p>
  <script>function say(text) { document.querySelector('output').textContent = text }</script>`;

export function everyKindOfStep(url: string, file: string) {
  const click = (selector, more = {}) => step('click', { selector, ...more });
  const expect = (selector, wanted) => step('expect', { selector, ...wanted });
  const said = (text) => expect('output', { text, exact: true });
  return [
    open(url),
    ...[click('text=Save'), said('saved')],
    ...[click('row=Bob >> text=Remove'), said('Bob gone')],
    ...[click('row=order (a) 17 >> text=Pay'), said('17 paid')],
    ...[click('role=button[name="remove"]', { nth: 0 }), said('Ada gone')],
    ...[click('role=listitem[name~="Two"] >> role=link'), step('wait_for_load', { url_contains: '#two' })],
    ...[step('go_back'), step('go_forward'), step('reload_tab')],
    ...[step('type', { selector: 'label="Name"', text: '{{REST}}' }), expect('label=Name', { value: 'Ada' })],
    ...[
      step('fill', { selector: 'placeholder=Search', value: TRICKY }),
      expect('placeholder="search"', { value: TRICKY }),
    ],
    ...[step('press_key', { key: 'esc' }), said('Escape')],
    step('fill_form', {
      fields: [
        { selector: 'label="Agree"', value: true },
        { selector: 'label="Size"', value: 'Large' },
      ],
    }),
    ...[expect('label="Agree"', { state: 'checked' }), expect('select', { value: 'l' })],
    ...[step('select_option', { selector: 'label=Colour', option: 'Red' }), expect('label=Colour', { text: 'red' })],
    ...[step('reload_tab'), step('fill', { selector: 'label=Colour', value: 'Red' })],
    expect('label=Colour', { text: 'red' }),
    ...[step('upload_file', { selector: '[type=file]', paths: [file] }), said('note.txt')],
    ...[step('hover', { selector: 'testid=ask' }), said('hovered'), click('testid=ask')],
    step('handle_dialog', { action: 'dismiss' }),
    ...[step('handle_dialog', { action: 'accept', prompt_text: 'me' }), said('falseme')],
    ...[step('drag', { from_selector: '#card', to_selector: '#bin' }), said('dropped')],
    ...[step('scroll', { selector: 'output' }), step('scroll', { direction: 'top' })],
    ...[expect('li', { count: 2 }), expect('text=Later', { state: 'disabled' }), expect('#none', { state: 'absent' })],
    step('wait_for_selector', { selector: 'text=Unseen', state: 'hidden' }),
    ...[
      step('execute_javascript', { code: 'document.title = "Changed"' }),
      step('expect', { title_contains: 'Changed' }),
    ],
    ...[step('click', { selector: 'text=Pop' }, { opensTab: true }), sees('Second', 5000)],
    step('expect', { text: 'Bin' }, { tab: 1 }),
  ];
}

export const FORM = `<label>Email <span aria-hidden="true">*</span><input></label>
  <label>Name <input></label><label>Last name <input></label><label>Answer <input></label>
  <label><input type="checkbox" checked> News</label><label><input type="radio"> Monthly</label>
  <label>Size <select><option>Small<option>Large</select></label>
  <label>Fit <select><option>Slim<option>Loose</select></label>
  <div role="combobox" aria-label="Colour" tabindex="0" onclick="colours.hidden = false">None</div>
  <div role="listbox" id="colours" hidden><div role="option"
    onclick="colours.previousElementSibling.textContent = 'Red'; colours.hidden = true">Red</div></div>
  <button onclick="send()">Send</button><output></output><script>function send() {
    const fields = [...document.querySelectorAll('input, select, [role=combobox]')];
    const values = fields.map((field) => (field.value === 'on' ? field.checked : (field.value ?? field.textContent)));
    document.querySelector('output').textContent = values.join();
  }</script>`;
