import { step } from '../../flows/shop.ts';

const pick = (option, by?) => step('select_option', { selector: '#field', option, by });
const CHOOSES = `onclick="choose(event.target)"`;
export const LIST_PAGE = `<style>.plain p, a { cursor: pointer }</style><output></output><script>
  function choose(option) {
    option.ariaSelected = option.ariaSelected !== 'true';
    const chosen = [...document.querySelectorAll('[aria-selected=true], select')];
    document.querySelector('output').textContent = chosen.map((one) => one.value ?? one.textContent).join();
  }</script>`;

/** A list that stays laid out while closed, and opens when one of its styles changes. */
const closedBy = (style, opening) => [
  `<input id="field" role="combobox" readonly onclick="menu.style.${opening}">
    <div id="menu" style="${style}" ${CHOOSES}><p role="option">Tea</div>`,
  [pick('Tea')],
  'Tea',
];

/** Each has the page, the steps, and what is chosen after them. */
export const LISTS = {
  'another-case': [
    `<select id="field" onchange="choose(this)"><option>Tea<option value="c">Coffee</select>`,
    [pick('coffee')],
    'c',
  ],
  'value-before-label': [
    `<div id="field" role="listbox" ${CHOOSES}>
    <p role="option" data-value="none">no<p role="option" data-value="no">Norway</div>`,
    [pick('no')],
    'Norway',
  ],
  'by-label': [
    `<div id="field" role="listbox" ${CHOOSES}>
    <p role="option" data-value="no">Norway<p role="option" data-value="none">no</div>`,
    [pick('no', 'label')],
    'no',
  ],
  'native-by-label': [
    `<select id="field" onchange="choose(this)"><option><option value="1">0<option value="7">1</select>`,
    [pick('1', 'label')],
    '7',
  ],
  'open-without-saying-so': [
    `<input id="field" aria-haspopup="listbox" aria-controls="menu" onclick="menu.hidden = !menu.hidden" readonly>
    <div id="menu" role="listbox" ${CHOOSES}><p role="option">EUR<p role="option">USD</div>`,
    [pick('USD')],
    'USD',
  ],
  'listed-once-typed': [
    `<input id="field" role="combobox" oninput="setTimeout(() => { menu.hidden = value !== 'Oslo' }, 400)">
    <div id="menu" hidden ${CHOOSES}><p role="option">Oslo</div>`,
    [pick('Oslo')],
    'Oslo',
  ],
  'no-roles': [
    `<a>Elder</a><input id="field" role="combobox" readonly onclick="setTimeout(() => { menu.hidden = false }, 400)">
    <div id="menu" class="plain" hidden ${CHOOSES}><p>Apple<p>Elder</div><a>Elder</a>`,
    [pick('Elder')],
    'Elder',
  ],
  'transparent-when-closed': closedBy('opacity: 0', 'opacity = 1'),
  'clipped-when-closed': closedBy('max-height: 0; overflow: hidden', "maxHeight = 'none'"),
  'off-stage-when-closed': closedBy('position: absolute; left: -9999px', 'left = 0'),
  'beside-another-list': [
    `<div role="listbox"><p role="option">Tea</div>
    <input id="field" role="combobox" readonly onclick="setTimeout(() => { menu.hidden = false }, 400)">
    <div id="menu" hidden ${CHOOSES}><p role="option">Tea</div>`,
    [pick('Tea')],
    'Tea',
  ],
  'hidden-twin': [
    `<a>Wifi</a><input id="field" role="combobox" aria-controls="twin" aria-expanded="false"
      onclick="popup.hidden = false; this.ariaExpanded = 'true'">
    <div id="popup" hidden><div id="twin" role="listbox" style="width: 0; height: 0; overflow: hidden"><p role="option">Spa</div>
    <div class="plain" ${CHOOSES}><p>Spa<p>Wifi</div></div>`,
    [pick('Spa'), pick('Wifi')],
    'Spa,Wifi',
  ],
  'chosen-already': [
    `<div id="field" role="listbox" aria-multiselectable="true" ${CHOOSES}>
    <p role="option" aria-selected="true">Spa<p role="option">Wifi</div>`,
    [pick('Spa'), pick('Wifi')],
    'Spa,Wifi',
  ],
  'by-its-label': [
    `<label id="field" for="drink">Drink</label><select id="drink" onchange="choose(this)"><option>Tea<option>Coffee</select>`,
    [pick('Coffee')],
    'Coffee',
  ],
  'by-a-part': [
    `<div role="combobox" onclick="menu.hidden = false"><span id="field">Drink</span></div>
    <div id="menu" hidden ${CHOOSES}><p role="option">Tea</div>`,
    [pick('tea')],
    'Tea',
  ],
  'by-its-wrapper': [
    `<div id="field">Drink <select onchange="choose(this)"><option>Tea<option>Coffee</select></div>`,
    [pick('Coffee')],
    'Coffee',
  ],
};
