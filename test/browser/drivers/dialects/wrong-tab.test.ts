import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onEveryDialect } from './suite.ts';

const SEED = Number(process.env.TEST_SEED ?? 1);
const ACTIONS = 200;
/** Refusing is allowed where the tab cannot be made sure of, but refusing everything would prove nothing. */
const MIN_DONE = 160;
const MAX_TABS = 10;
const PERSON_ACTS_BEFORE_EVENT = 0.15;

const PAGE = `<title>Same</title><input oninput="log.push(value)"><button onclick="log.push('click')">Add</button>
  <script>var log = []</script>`;

/** A linear congruential generator. */
function seededRandom(seed: number) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
  return { next, pick: (items) => items[Math.floor(next() * items.length)] };
}

/** Tabs that all have one address, the person who keeps changing them, and what each page should have seen. */
class Scene {
  /** The log that each open tab should have. A tab that is asleep has none. */
  logs = new Map<string, string[] | undefined>();
  ours = new Set<string>();
  /** The tab of the call that is running, which the person may move but does not close. */
  target?: string;
  steps = { open: 0, move: 0, close: 0 };

  constructor(
    readonly app,
    readonly url: string,
    readonly windowIds: string[],
    /** These keep the windows open, so the person leaves them alone. */
    readonly anchors: string[],
    readonly random = seededRandom(SEED + 1),
  ) {}

  async personActs() {
    const { person } = this.app.browser;
    const { pick, next } = this.random;
    const step = this.logs.size >= MAX_TABS ? pick(['move', 'close']) : pick(['open', 'open', 'move', 'move', 'close']);
    const windowId = pick(this.windowIds);
    if (step === 'open') {
      // A page costs a process, so most of the tabs are left asleep.
      const asleep = next() < 0.85;
      this.logs.set(await person.openTab(this.url, { windowId, asleep, select: false }), asleep ? undefined : []);
    } else if (step === 'move') {
      const id = next() < 0.5 ? this.target : pick([...this.logs.keys()]);
      if (!(await this.app.tabIds()).includes(id)) return;
      await person.moveTab(id, { windowId, index: Math.floor(next() * 4) });
    } else {
      const closable = (id) => id !== this.target && (!this.logs.get(id) || next() < 0.1);
      const id = pick([...this.logs.keys()].filter(closable));
      if (!id) return;
      await this.checkPage(id, 'before the person closed it');
      this.logs.delete(id);
      await person.closeTab(id);
    }
    this.steps[step]++;
  }

  async checkPage(id: string, when: string) {
    const expected = this.logs.get(id);
    if (!expected) return;
    assert.deepEqual(await this.app.read('log', id), expected, `Tab ${id} ${when}`);
    // A reload would empty the log, and leave an empty one as it was.
    expected.push('checked');
    await this.app.read("log.push('checked')", id);
  }

  async check(when: string) {
    const open = (await this.app.tabIds()).filter((id) => !this.anchors.includes(id));
    assert.deepEqual(open.sort(), [...this.logs.keys()].sort(), `The open tabs ${when}`);
    await Promise.all(open.map((id) => this.checkPage(id, when)));
  }
}

/** Each gives a call, and the log that it leaves in its tab, or null if it closes the tab. */
const KINDS = {
  click: (log) => ['click', { selector: 'button' }, [...log, 'click']],
  fill: (log, text) => ['fill', { selector: 'input', value: text }, [...log, text]],
  script: (log, text) => {
    const code = `document.querySelector('input').value = '${text}';
      document.querySelector('input').dispatchEvent(new Event('input'))`;
    return ['execute_javascript', { code }, [...log, text]];
  },
  reload: () => ['reload_tab', {}, []],
  navigate: (_log, _text, url) => ['open_url', { url, new_tab: false }, []],
  close: () => ['close_tab', {}, null],
};
const MIX = Object.entries({ click: 14, fill: 12, script: 8, reload: 1, navigate: 1, close: 2 }).flatMap(
  ([kind, weight]) => Array(weight).fill(kind),
);

onEveryDialect('a person who opens, moves and closes tabs with the same address', (app) => {
  async function openOurs(scene: Scene) {
    const known = () => [...scene.anchors, ...scene.logs.keys()];
    const result = await scene.during(app.call('open_url', { url: scene.url }));
    if (result.ok) {
      assert.ok(!known().includes(result.tab.id), 'A tab that was already open was taken for the new one.');
      scene.logs.set(result.tab.id, []);
      scene.ours.add(result.tab.id);
      return result;
    }
    // A new tab that could not be told from the person's is left to them.
    for (const id of await app.tabIds()) if (!known().includes(id)) scene.logs.set(id, undefined);
    return result;
  }

  async function actOn(scene: Scene, id: string, kind: string, text: string) {
    const [tool, args, logAfter] = KINDS[kind](scene.logs.get(id) ?? [], text, scene.url);
    const wasOpen = scene.logs.has(id);
    scene.target = id;
    const result = await scene.during(app.call(tool, { ...args, tab_id: id }));
    scene.target = undefined;
    assert.ok(wasOpen || !result.ok, `${tool} succeeded in a tab that had been closed.`);
    assert.ok(!wasOpen || result.code !== 'tab_not_found', `${tool} called an open tab closed.`);
    if (result.ok && logAfter) scene.logs.set(id, logAfter);
    else if (result.ok) scene.logs.delete(id);
    else if (result.code === 'outcome_unknown') await acceptEither(scene, id);
    if (!wasOpen || !scene.logs.has(id)) scene.ours.delete(id);
    return result;
  }

  /** The named tab may or may not have changed. No other may have. */
  async function acceptEither(scene: Scene, id: string) {
    if ((await app.tabIds()).includes(id)) scene.logs.set(id, await app.until('window.log', id));
    else scene.logs.delete(id);
  }

  it(`gets none of ${ACTIONS} actions and closes on the wrong tab, with seed ${SEED}`, async (test) => {
    const { person } = app.browser;
    const url = app.site.page(PAGE);
    await person.openWindow();
    await app.personOpens('<title>Second window</title>');
    const windowIds = (await app.browser.state()).windows.map(({ id }) => id);
    const scene = new Scene(app, url, windowIds, await app.tabIds());

    // The person's steps never overlap, and none is under way while the pages are checked.
    let personsStep = Promise.resolve();
    scene.during = async (call) => {
      const stop = app.browser.onEvent(() => {
        if (scene.random.next() < PERSON_ACTS_BEFORE_EVENT) personsStep = personsStep.then(() => scene.personActs());
        return personsStep;
      });
      return call.finally(stop).finally(() => personsStep);
    };

    const { pick, next } = seededRandom(SEED);
    const refusals: string[] = [];
    for (let count = 0; count < ACTIONS; count++) {
      const theirs = [...scene.logs.keys()].filter((id) => scene.logs.get(id) && !scene.ours.has(id));
      const id = (next() < 0.1 && pick(theirs)) || pick([...scene.ours]);
      const kind = scene.ours.size < 2 ? 'open' : pick(MIX);
      const result = await (kind === 'open' ? openOurs(scene) : actOn(scene, id, kind, `text ${count}`));
      if (!result.ok) refusals.push(`${kind}: ${result.code}`);
      await scene.check(`after action ${count}, ${kind} in ${id}: ${result.text}`);
    }
    test.diagnostic(`The person: ${JSON.stringify(scene.steps)}. Refused: ${refusals.join(', ') || 'none'}.`);
    assert.ok(ACTIONS - refusals.length >= MIN_DONE, refusals.join(', '));
    assert.ok(
      Object.values(scene.steps).every((count) => count >= 10),
      'The person did too little.',
    );

    const theirs = (await app.tabIds()).filter((id) => !scene.ours.has(id));
    await app.ok('close_own_tabs');
    const left = await app.tabIds();
    assert.deepEqual(
      theirs.filter((id) => !left.includes(id)),
      [],
    );
  });
});
