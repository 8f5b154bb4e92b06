export const POINTER_PAGE = `<body style="margin: 0"><canvas width="400" height="200" style="display: block"></canvas>
  <select multiple onchange="say([...selectedOptions].map((each) => each.value))"><option>a<option>b<option>c</select>
  <div role="listbox" aria-multiselectable="true" onclick="toggle(event.target)">
    <p role="option" aria-selected="true">x<p role="option">y<p role="option">z</div>
  <input value="<>" onfocus="setSelectionRange(1, 1)" onkeyup="say(value)">
  <button onclick="previousElementSibling.focus()">Edit</button><output></output><script>
  const say = (...facts) => { document.querySelector('output').textContent = facts.join(' ') };
  function toggle(option) {
    option.ariaSelected = option.ariaSelected !== 'true';
    say([...document.querySelectorAll('[aria-selected=true]')].map((each) => each.textContent.trim()));
  }
  const canvas = document.querySelector('canvas');
  let lowest = 0;
  canvas.onmousemove = ({ buttons, x, y, altKey }) => (buttons ? (lowest = Math.max(lowest, y)) : say('over', x, y, altKey));
  canvas.onclick = ({ x, y, shiftKey }) => say('click', x, y, shiftKey, lowest);
  </script>`;

/** Each call, with what the page then says. */
export const POINTER_CALLS = [
  ['click', { x: 140, y: 90, modifiers: ['Shift'] }, 'click 140 90 true 0'],
  ['click', { selector: 'canvas', x: 5, y: 7, modifiers: ['Shift'] }, 'click 5 7 true 0'],
  ['hover', { x: 30, y: 40 }, 'over 30 40 false'],
  ['hover', { selector: 'canvas', x: 8, y: 9, modifiers: ['Alt'] }, 'over 8 9 true'],
  [
    'drag',
    {
      from_x: 10,
      from_y: 10,
      path: [
        { x: 50, y: 180 },
        { x: 90, y: 20 },
      ],
    },
    'click 90 20 false 180',
  ],
  ['select_option', { selector: 'select', options: ['a', 'c'] }, 'a,c'],
  ['select_option', { selector: 'div', options: ['y', 'z'] }, 'y,z'],
  ['click', { selector: 'button' }, 'y,z'],
  ['type', { text: 'hi' }, '<hi>'],
];
