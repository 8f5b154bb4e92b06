import assert from 'node:assert/strict';
import { test } from 'node:test';
import { missingControls, missingTexts } from '../../bench/coverage.ts';

const control = (name: string) => ({ names: [name], html: `<button>${name}</button>` });

test('text counts as held only as often as the snapshot has it, whatever its spacing and case', () => {
  const visible = { texts: ['Read\n  more', 'Read more', 'Prices'], controls: [] };
  assert.deepEqual(missingTexts(visible, 'READ MORE\nPrices'), ['Read more']);
});

test('each control needs a line of its own, with a ref', () => {
  const visible = { texts: [], controls: ['Save', 'Save all', 'Close'].map(control) };
  assert.deepEqual(missingControls(visible, '[e1] button Save all (disabled)\nbutton Close'), [
    '<button>Close</button>',
    '<button>Save</button>',
  ]);
});
