import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import fc from 'fast-check';
import { onBothDrivers } from '../../support/drivers.ts';
import { personClicks, personPresses } from '../../support/person.ts';
import { tempFolder } from '../../support/server.ts';
import { blockOn } from './helpers.ts';

/** Set `TEST_SEED` to interrupt the actions at other points. */
const SEED = Number(process.env.TEST_SEED ?? 1);
const root = tempFolder();
const upload = join(root, 'notes.txt');
writeFileSync(upload, 'notes');
const ENV = { ARC_MCP_ALLOWED_ORIGINS: '127.0.0.1', ARC_MCP_FILE_ROOTS: root };

/** Each action, and the events at which it can be interrupted. `type:n` is the nth event of its type. */
const ACTIONS = {
  click: ['click', { selector: '#save' }, ['pointermove', 'pointerdown', 'mouseup', 'click']],
  'click that misses': ['click', { selector: '#shy' }, ['pointermove']],
  hover: ['hover', { selector: '#save' }, ['pointerover', 'mousemove']],
  'drag of a slider': ['drag', { from_selector: '#knob', to_selector: '#zone' }, ['pointerdown', 'pointermove:4']],
  'drag and drop': ['drag', { from_selector: '#card', to_selector: '#zone' }, ['dragstart', 'dragover:2']],
  fill: ['fill', { selector: '#name', value: 'Ada', submit: true }, ['input', 'change', 'keydown', 'submit']],
  fill_form: [
    'fill_form',
    {
      fields: [
        { selector: '#name', value: 'Ada' },
        { selector: '#terms', value: 'true' },
      ],
    },
    ['input', 'pointerdown', 'click'],
  ],
  type: ['type', { selector: '#name', text: 'Ada', delay_ms: 5 }, ['keydown', 'input:2', 'keyup:3']],
  press_key: ['press_key', { selector: '#name', key: 'Shift+A' }, ['keydown', 'input', 'keyup']],
  select_option: ['select_option', { selector: '#size', option: 'Large' }, ['input', 'change']],
  scroll: ['scroll', { amount: 20 }, ['scroll']],
  upload_file: ['upload_file', { selector: '#picker', paths: [upload] }, ['input', 'change']],
};

const seeded = (choices, name: string) => fc.sample(fc.constantFrom(...choices), { seed: SEED * 100 + name.length })[0];

function pageWith(point: string, interruption: string, elsewhere: string) {
  const [type, nth = 1] = point.split(':');
  return `<body style="height:3000px;margin-top:40px">
    <button id="mine" onclick="clicks++">Mine</button> <a id="away" href="${elsewhere}">Away</a>
    <button id="save">Save</button> <button id="shy" onpointerover="cover.hidden = false">Shy</button>
    <form onsubmit="return false"><input id="name"></form> <input id="terms" type="checkbox">
    <select id="size"><option>Small<option>Large</select> <input id="picker" type="file">
    <p id="knob" style="user-select:none" onpointerdown="held = event" onclick="strays.push('click')">Knob</p>
    <p id="card" draggable="true" ondragstart="held = event" ondragend="held = null">Card</p>
    <p id="zone" style="height:300px" ondragover="return false" ondrop="strays.push('drop')">Zone</p>
    <div id="cover" hidden style="position:fixed;inset:0" onpointerdown="strays.push('cover')"></div>
    <script>
      var clicks = 0, held = null, travel = 0, strays = [], seen = 0;
      onpointermove = (event) => { if (held?.type === 'pointerdown') travel = Math.round(event.y - held.y) };
      onpointerup = () => { held = null };
      addEventListener('${type}', () => { if (++seen === ${nth}) ${interruption} });
    </script>`;
}

onBothDrivers(
  "an interrupted action in the person's tab",
  (app) => {
    const elsewhere = () => app.site.other.page('<title>Elsewhere</title>');
    const hasLeft = (tab_id) => app.until('document.title === "Elsewhere"', tab_id);

    /** Runs the action, and `interrupt` while the page stands still at the point. */
    async function interrupted(name, server, interrupt, point = seeded(ACTIONS[name][2], name)) {
      const [tool, args] = ACTIONS[name];
      const cancel = new AbortController();
      const gate = app.site.route('/gate', async (_, response) => {
        await interrupt(cancel);
        response.end();
      });
      const tab_id = await app.personOpens(pageWith(point, blockOn(gate), elsewhere()));
      await assert.rejects(server.call(tool, { ...args, tab_id }, { signal: cancel.signal }), `at ${point}`);
      return tab_id;
    }

    async function cancelled(name, point?) {
      const cancelCall = (cancel) => {
        cancel.abort();
        return app.server.client.ping();
      };
      const tab_id = await interrupted(name, app.server, cancelCall, point);
      // Calls on a tab take turns, so the cancelled one has ended when this has.
      await app.ok('get_page_content', { tab_id });
      return tab_id;
    }

    async function killed(name, point?) {
      const server = await app.startServer(ENV);
      return interrupted(name, server, () => process.kill(server.pid, 'SIGKILL'), point);
    }

    async function assertPersonCanWork(tab_id) {
      await app.read('cover.hidden = true', tab_id);
      await personClicks(app, tab_id, '#mine');
      assert.equal(await app.read('clicks', tab_id), 1);
      await personClicks(app, tab_id, '#away');
      await hasLeft(tab_id);
    }

    for (const name of Object.keys(ACTIONS)) {
      it(`leaves nothing of a cancelled ${name}`, async () => {
        const tab_id = await cancelled(name);
        assert.equal(await app.read('held', tab_id), null);
        // Only real input counts as the person's, so a listener that had stayed would stop this click.
        await app.read('cover.hidden = true; mine.click(); away.click()', tab_id);
        await hasLeft(tab_id);
      });
    }

    // Each of these costs a server, so the seed picks some.
    const killedIn = fc.sample(fc.constantFrom(...Object.keys(ACTIONS)), { seed: SEED, numRuns: 3 });
    for (const name of new Set(['click that misses', ...killedIn])) {
      it(`holds back no input of the person's after the server is killed in a ${name}`, async () => {
        await assertPersonCanWork(await killed(name));
      });
    }

    it('takes its listeners out of the page with no server', async () => {
      const tab_id = await killed('click', 'click');
      await app.until('document.title === "Elsewhere" || window.away?.click()', tab_id);
    });

    it('lets the person follow a link with the keyboard', async () => {
      const tab_id = await killed('type', 'keydown');
      await app.read('away.focus()', tab_id);
      await personPresses(app, tab_id, 'Enter');
      await hasLeft(tab_id);
    });

    it('lets the person go on after they have answered its dialog', async () => {
      const name = seeded(['click', 'press_key', 'select_option', 'fill'], 'dialog');
      const [tool, args, points] = ACTIONS[name];
      const tab_id = await app.personOpens(pageWith(seeded(points, name), 'confirm("Sure?")', elsewhere()));
      const { person } = app.browser;
      const answer = app.devtools ? await person.expectDialog(tab_id) : () => person.dismissDialog(tab_id);
      assert.match((await app.call(tool, { ...args, tab_id })).text, /dialog/);
      await answer();
      await assertPersonCanWork(tab_id);
    });

    it('lets the person click and leave while it waits for the page to settle', async () => {
      const tab_id = await app.personOpens(pageWith('click', 'window.wasClicked = true', elsewhere()));
      const clicking = app.call('click', { selector: '#save', settle_ms: 3000, tab_id });
      await app.until('window.wasClicked', tab_id);
      await assertPersonCanWork(tab_id);
      await clicking;
    });

    it("does not drop the person's change to a field that it filled", async () => {
      const tab_id = await app.personOpens(`<input id="field" onchange="changes.push(value)"><button>Out</button>
        <script>var changes = []</script>`);
      await app.ok('fill', { selector: '#field', value: 'a', tab_id });
      await app.ok('fill', { selector: '#field', value: 'b', tab_id });
      await app.read('field.select()', tab_id);
      await personPresses(app, tab_id, 'a');
      await personClicks(app, tab_id, 'button');
      assert.deepEqual(await app.read('changes', tab_id), ['a', 'b', 'a']);
    });

    // An imitated drag runs to its end inside the page.
    if (!app.devtools) return;

    for (const [name, point] of [
      ['drag of a slider', 'pointermove:4'],
      ['drag and drop', 'dragover:2'],
    ]) {
      for (const [how, interrupt] of Object.entries({ cancelled, killed })) {
        it(`lets go where it began, and drops nothing, when a ${name} is ${how}`, async () => {
          const tab_id = await interrupt(name, point);
          await app.until('!held', tab_id);
          assert.deepEqual(await app.read('[travel, strays]', tab_id), [0, []]);
        });
      }
    }
  },
  { env: ENV },
);
