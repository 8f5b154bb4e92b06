import { createElement as element, useState } from 'react';
import { createRoot } from 'react-dom/client';

function Form() {
  const [state, setState] = useState({ text: 'old', size: 's', news: false, digits: '1' });
  const update = (change) => setState((previous) => ({ ...previous, ...change }));
  Object.assign(window, { state, content: () => state.text });
  return element(
    'form',
    null,
    element('textarea', { id: 'editor', value: state.text, onChange: ({ target }) => update({ text: target.value }) }),
    element(
      'select',
      { id: 'size', value: state.size, onChange: ({ target }) => update({ size: target.value }) },
      element('option', { value: 's' }, 'Small'),
      element('option', { value: 'l' }, 'Large'),
    ),
    element('input', {
      id: 'news',
      type: 'checkbox',
      checked: state.news,
      onChange: ({ target }) => update({ news: target.checked }),
    }),
    element('input', {
      id: 'digits',
      value: state.digits,
      onChange: ({ target }) => /^\d*$/.test(target.value) && update({ digits: target.value }),
    }),
  );
}

createRoot(document.querySelector('main')).render(element(Form));
