import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { readRecording } from '../../../src/flows/import/recorder.ts';
import { tempFolder } from '../../support/server.ts';

const PATH = join(tempFolder(), 'recording.json');
const START = { type: 'navigate', url: 'https://shop.test/' };
const click = (selector, more = {}) => ({ type: 'click', selectors: [selector], ...more });
const down = (key) => ({ type: 'keyDown', key });
const up = (key) => ({ type: 'keyUp', key });
const wait = (more) => ({ type: 'waitForElement', selectors: ['li'], ...more });
const goesTo = (url?) => ({ assertedEvents: [{ type: 'navigation', url }] });

/** Imports the steps after a navigation, and gives what they became. */
async function imported(recorded, more = {}) {
  writeFileSync(PATH, JSON.stringify({ title: 'x', steps: [START, ...recorded], ...more }));
  const { steps, leftOut } = JSON.parse(JSON.stringify(await readRecording(PATH)));
  const [first, ...rest] = steps;
  return { first, steps: rest, args: rest.map(({ args }) => args), leftOut };
}

const CARRIED_OVER = {
  'a frame': [[click('#a', { frame: [1, 0] })], [{ selector: 'frame=1.0 >> #a' }]],
  'an offset on a canvas': [[click('#pad', { offsetX: 3.5, offsetY: 0 })], [{ selector: '#pad', x: 3.5, y: 0 }]],
  'a click on a button, at its middle': [
    [click('p > button', { offsetX: 3, offsetY: 4 })],
    [{ selector: 'p > button' }],
  ],
  'a double click with another button': [
    [click('#a', { type: 'doubleClick', button: 'secondary' })],
    [{ selector: '#a', button: 'right', click_count: 2 }],
  ],
  'a held modifier': [
    [down('Shift'), down('Shift'), click('#a'), down('Tab'), up('Tab'), up('Shift'), down('Tab')],
    [{ selector: '#a', modifiers: ['Shift'] }, { key: 'Shift+Tab' }, { key: 'Tab' }],
  ],
  'a modifier alone': [[down('Alt'), up('Alt')], [{ key: 'Alt' }]],
  typing: [
    [{ type: 'change', selectors: ['aria/Name'], value: '{{a}}' }, up('a')],
    [{ selector: 'label="Name"', value: '\\{{a}}' }],
  ],
  'the start of a text': [[click('text/Add to ca')], [{ selector: 'text=Add to ca' }]],
  'an XPath': [[click('xpath///*[@id="m"]/ul/li[2]//b')], [{ selector: '*[id="m"] > ul > li:nth-of-type(2) b' }]],
  'a chain through shadow roots': [[click(['x-app', 'pierce/#a'])], [{ selector: 'x-app >> #a' }]],
  'at most two': [[wait({ operator: '<=', count: 2 })], [{ selector: 'li', state: 'absent', nth: 2 }]],
  'fewer than three': [[wait({ count: 3, visible: false })], [{ selector: 'li', state: 'hidden', nth: 2 }]],
  'exactly none': [[wait({ operator: '==', count: 0 })], [{ selector: 'li', count: 0 }]],
};

const NAMED = [
  [{ type: 'setViewport', width: 400, height: 300 }, /emulate has width 400 and height 300/],
  [{ type: 'emulateNetworkConditions', download: 1, upload: 1, latency: 1 }, /emulate has a network/],
  [{ type: 'customStep', name: 'seed', parameters: {} }, /seed/],
  [{ type: 'constructor' }, /no such step/],
  [{ type: 'navigate', url: 'chrome://settings' }, /only http/],
  [click('#a', { button: 'back' }), /back button/],
  [click('#a', { duration: 900 }), /900 ms/],
  [click('#a', { deviceType: 'touch' }), /touch/],
  [click('#a', { offsetX: -2, offsetY: 1 }), /offset/],
  [click('#a', { timeout: 60_000 }), /30000 ms at most/],
  [click('#a', { pressure: 1 }), /field pressure/],
  [click('#a', { assertedEvents: [{ type: 'download' }] }), /download event/],
  [click('#a', { target: 'https://shop.test/other' }), /no earlier step opens its tab/],
  [click('xpath///a[contains(., "x")]'), /no selector/],
  [{ type: 'scroll', selectors: ['xpath/id("a")'], y: 5 }, /no selector/],
  [{ type: 'scroll', x: 5, y: 5 }, /sideways/],
  [down('Dead'), /"Dead" is not a key/],
  [up('a'), /not pressed/],
  [wait({ properties: { scrollTop: 1 } }), /property scrollTop/],
  [wait({ selectors: ['aria/Tea'], attributes: { id: 'a' } }), /attributes/],
  [wait({ visible: false, attributes: { id: 'a' } }), /attributes/],
  [wait({ operator: '==', count: 2, visible: false }), /not == 2/],
  [{ type: 'waitForExpression', expression: 'true', frame: [0] }, /frame/],
  [{ type: 'waitForExpression', expression: '1)) go(); while ((0' }, /SyntaxError/],
];

describe('the import of a Recorder file', () => {
  for (const [name, [recorded, args]] of Object.entries(CARRIED_OVER)) {
    it(`carries over ${name}`, async () => {
      const result = await imported(recorded);
      assert.deepEqual([result.args, result.leftOut], [args, []]);
    });
  }

  it('names each step or field that a flow cannot do', async () => {
    for (const [recorded, reason] of NAMED) {
      const { leftOut } = await imported([recorded]);
      assert.equal(leftOut.length, 1, JSON.stringify(recorded));
      assert.match(leftOut[0], reason);
      assert.ok(leftOut[0].startsWith(`steps[1] (${recorded.type})`));
    }
    assert.deepEqual((await imported([], { speed: 2 })).leftOut, ['The field speed is not known.']);
    assert.match((await imported([down(' '), click('#a'), up(' ')])).leftOut.join(), /not held/);
  });

  it('does not hold a modifier that is never released', async () => {
    const { args, leftOut } = await imported([down('Meta'), click('#a'), down('Meta'), down('k'), up('Meta')]);
    assert.deepEqual(args, [{ selector: '#a' }, { key: 'Meta+k' }]);
    assert.match(leftOut.join(), /^steps\[1\] \(keyDown\): Meta is never released/);
  });

  it("gives each step its own timeout, or else the recording's", async () => {
    const recorded = [click('#a', { timeout: 15_000, ...goesTo() }), wait({})];
    const { first, args } = await imported(recorded, { timeout: 9_000 });
    assert.deepEqual(
      [first.args, ...args].map(({ timeout_ms }) => timeout_ms),
      [9_000, 15_000, 15_000, 9_000],
    );
  });

  it('prefers the attribute that the recording names', async () => {
    const selectors = ['aria/Go[role="button"]', '[data-qa=go]'];
    const { args } = await imported([{ type: 'hover', selectors }], { selectorAttribute: 'data-qa' });
    assert.deepEqual(args, [{ selector: '[data-qa=go]' }]);
  });

  it('follows a tab to its next address, and tells a frame of another site from a tab', async () => {
    const { steps } = await imported([
      click('#open'),
      click('#next', { target: 'https://shop.test/1', ...goesTo('https://id.test/2') }),
      { type: 'close', target: 'https://id.test/2' },
      click('#pay'),
      click('#card', { target: 'https://pay.test/form?id=7' }),
      click('#done', { target: 'main' }),
    ]);
    assert.deepEqual(
      steps.map(({ tool, args, tab, opensTab }) => [args.selector ?? tool, opensTab ?? tab]),
      [
        ['#open', true],
        ['#next', undefined],
        ['wait_for_load', 2],
        ['close_tab', undefined],
        ['#pay', 1],
        ['frame="https://pay.test/" >> #card', undefined],
        ['#done', 1],
      ],
    );
  });
});
