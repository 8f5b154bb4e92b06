import { open, step } from './shop.ts';

// samples/0.5.0 holds what that version stored for these flows: a run of them all, and three bug files.

const click = step('click', { selector: 'button', timeout_ms: 0 });
const fill = (value, more = {}) => step('fill', { selector: 'input', value, timeout_ms: 0, ...more });
const script = (code) => step('execute_javascript', { code });
const pick = step('select_option', { selector: '#list', option: 'Tea', timeout_ms: 0 });
const fillBoth = step('fill_form', {
  fields: ['#a', '#b'].map((selector) => ({ selector, value: 'x' })),
  timeout_ms: 0,
});
const cover = (attributes, text = '') =>
  `<button>Pay</button><div ${attributes} style="position: fixed; inset: 0">${text}</div>`;

/** Each has a page and a step that fails on it. Many share their step and their error code, and no two their cause. */
const FAILURES = {
  disabled: ['<button disabled>Pay</button>', click],
  'disabled-other-button': ['<button disabled>Cancel</button>', click],
  fieldset: ['<fieldset disabled><button>Pay</button></fieldset>', click],
  aria: ['<button aria-disabled="true">Pay</button>', click],
  inert: ['<div inert><button>Pay</button></div>', click],
  'pointer-events': ['<button style="pointer-events: none">Pay</button>', click],
  hidden: ['<button hidden>Pay</button>', click],
  covered: [cover('id="cookies"', 'We use "cookies". Agree?'), click],
  'covered-by-another': [cover(`class="[&>p]:${'very-long-'.repeat(8)} other"`), click],
  missing: ['<p>Nothing', click],
  'read-only': ['<input readonly>', fill('abcd')],
  'no-field': ['<input type="file">', fill('abcd')],
  'cut-short': ['<input oninput="value = value.slice(0, 2)">', fill('abcd')],
  'not-kept': ['<input oninput="value = \'\'">', fill('abcd')],
  'wrong-format': ['<input type="date">', fill('abcd')],
  'focus-kept': ['<input onfocus="blur()">', fill('abcd')],
  'invalid-form': ['<form><input type="email"></form>', fill('abcd', { submit: true })],
  'submit-disabled': ['<form><input><button disabled>Go</button></form>', fill('abcd', { submit: true })],
  'first-field': ['<input id="a" disabled><input id="b">', fillBoth],
  'second-field': ['<input id="a"><input id="b" disabled>', fillBoth],
  'option-disabled': ['<select id="list"><option>Milk<option disabled>Tea</select>', pick],
  'choice-ignored': ['<div id="list" role="listbox"><p role="option">Tea</div>', pick],
  thrown: ['', script('throw new Error("No stock. Sorry")')],
  'thrown-otherwise': ['', script('throw new TypeError("No cart")')],
  syntax: ['', script('1 +')],
  'helper-disabled': ['<input disabled>', script('A.setValue(A.one("input"), 1)')],
  'helper-read-only': ['<input readonly>', script('A.setValue(A.one("input"), 1)')],
  'helper-selector': ['', script('A.one("p[")')],
};

/** Serves the pages, and writes a flow for each failure. */
export function writeFailingFlows(site, write) {
  for (const [name, [html, failing]] of Object.entries(FAILURES)) {
    write(name, [open(site.page(`<title>Page</title>${html}`)), failing]);
  }
  site.route('/dropped', (request) => request.socket.destroy());
  write('not-loaded', [open(`${site.origin}/dropped`)]);
  return [...Object.keys(FAILURES), 'not-loaded'];
}
