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
const NONCE = 'only-this-script';
/** No script can be added to such a page, so nothing but the person can answer its dialogs. */
const STRICT_POLICY = { headers: { 'content-security-policy': `script-src 'nonce-${NONCE}'` } };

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

const ASK = 'confirm("Sure?")';
const AWAITED = fc.sample(fc.constantFrom(...Object.keys(ACTIONS)), { seed: SEED, numRuns: 2 });

/** Each way of interrupting an action draws a point of its own. */
function seededPoint(name: string, how: 'cancelled' | 'killed' | 'dialog') {
  const seed = fc.hash(`${SEED} ${name} ${how}`);
  return fc.sample(fc.constantFrom(...ACTIONS[name][2]), { seed, numRuns: 1 })[0];
}

function pageWith(point: string, interruption: string, elsewhere: string) {
  const [type, nth = 1] = point.split(':');
  return `<body style="height:3000px;margin-top:40px">
    <button id="mine">Mine</button> <a id="away" href="${elsewhere}">Away</a>
    <button id="save">Save</button> <button id="shy">Shy</button>
    <form><input id="name"></form> <input id="terms" type="checkbox">
    <select id="size"><option>Small<option>Large</select> <input id="picker" type="file">
    <p id="knob" style="user-select:none">Knob</p> <p id="card" draggable="true">Card</p>
    <p id="zone" style="height:300px">Zone</p> <div id="cover" hidden style="position:fixed;inset:0"></div>
    <script nonce="${NONCE}">
      var clicks = 0, held = null, travel = 0, strays = [], seen = 0;
      mine.onclick = () => { clicks++ };
      shy.onpointerover = () => { cover.hidden = false };
      onsubmit = zone.ondragover = () => false;
      knob.onpointerdown = card.ondragstart = (event) => { held = event };
      knob.onclick = zone.ondrop = cover.onpointerdown = ({ type }) => { strays.push(type) };
      onpointermove = (event) => { if (held?.type === 'pointerdown') travel = Math.round(event.y - held.y) };
      onpointerup = card.ondragend = () => { held = null };
      // The browser tells a new page of a pointer that rests in its corner, which is no part of the action.
      const isAtRest = (event) => event.type !== 'click' && event.x === 0 && event.y === 0;
      addEventListener('${type}', (event) => { if (!isAtRest(event) && ++seen === ${nth}) { ${interruption} } });
    </script>`;
}

onBothDrivers(
  "an interrupted action in the person's tab",
  (app) => {
    const elsewhere = () => app.site.other.page('<title>Elsewhere</title>');
    const hasLeft = (tab_id) => app.until('document.title === "Elsewhere"', tab_id);

    /** Runs the action, and `interrupt` while the page stands still at the point. The page then goes on with `next`. */
    async function interrupted(name, server, interrupt, point, next = '') {
      const [tool, args] = ACTIONS[name];
      const cancel = new AbortController();
      const gate = app.site.route('/gate', async (_, response) => {
        await interrupt(cancel);
        response.end();
      });
      const tab_id = await app.personOpens(pageWith(point, blockOn(gate) + next, elsewhere()), STRICT_POLICY);
      await assert.rejects(server.call(tool, { ...args, tab_id }, { signal: cancel.signal }), `at ${point}`);
      return tab_id;
    }

    function cancelCall(cancel) {
      cancel.abort();
      return app.server.client.ping();
    }

    async function cancelled(name, point = seededPoint(name, 'cancelled')) {
      const tab_id = await interrupted(name, app.server, cancelCall, point);
      // Calls on a tab take turns, so the cancelled one has ended when this has.
      await app.ok('get_page_content', { tab_id });
      return tab_id;
    }

    async function killed(name, point = seededPoint(name, 'killed')) {
      const server = await app.startServer(ENV);
      return interrupted(name, server, () => process.kill(server.pid, 'SIGKILL'), point);
    }

    async function answered(name, point = seededPoint(name, 'dialog')) {
      const [tool, args] = ACTIONS[name];
      const { person } = app.browser;
      // Over Apple Events the server takes 3 s to give up on a dialog, so the client mostly gives up for it.
      if (!app.devtools && !AWAITED.includes(name)) {
        const tab_id = await interrupted(name, app.server, cancelCall, point, ASK);
        await person.dismissDialog(tab_id);
        return tab_id;
      }
      const tab_id = await app.personOpens(pageWith(point, ASK, elsewhere()), STRICT_POLICY);
      const answer = app.devtools ? await person.expectDialog(tab_id) : () => person.dismissDialog(tab_id);
      assert.match((await app.call(tool, { ...args, tab_id })).text, /dialog/, `at ${point}`);
      await answer();
      return tab_id;
    }

    async function assertPersonCanWork(tab_id) {
      await app.read('shy.onpointerover = null; cover.hidden = true', tab_id);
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
        await app.read('shy.onpointerover = null; cover.hidden = true; mine.click(); away.click()', tab_id);
        await hasLeft(tab_id);
      });

      it(`holds back no input of the person's after the server is killed in a ${name}`, async () => {
        await assertPersonCanWork(await killed(name));
      });

      it(`lets the person go on after they have answered a dialog in a ${name}`, async () => {
        await assertPersonCanWork(await answered(name));
      });
    }

    it('drops for real, although drag and drop is imitated there', async () => {
      const tab_id = await app.personOpens(pageWith('drop', 'zone.append(card)', elsewhere()));
      const { trusted } = await app.ok('drag', { ...ACTIONS['drag and drop'][1], tab_id });
      assert.deepEqual([trusted, await app.read('card.parentNode.id', tab_id)], [false, 'zone']);
    });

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

    for (const [name, point] of [
      ['drag of a slider', 'pointermove:4'],
      ['drag and drop', 'dragover:2'],
    ]) {
      for (const [how, interrupt] of Object.entries({ cancelled, killed })) {
        // The page ends an imitated drag by the same code in both cases, and a kill takes a whole lease to show.
        if (!app.devtools && how === 'killed' && name === 'drag and drop') continue;
        it(`lets go where it began, and drops nothing, when a ${name} is ${how}`, async () => {
          const tab_id = await interrupt(name, point);
          await app.until('!held', tab_id);
          assert.deepEqual(await app.read('[travel, strays]', tab_id), [0, []]);
          await assertPersonCanWork(tab_id);
        });
      }
    }
  },
  { env: ENV },
);
