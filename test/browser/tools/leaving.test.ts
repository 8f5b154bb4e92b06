import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onEveryEngine } from '../../support/drivers.ts';
import { personClicks } from '../../support/person.ts';
import { underStrictPolicy } from '../../support/strict-policy.ts';
import { eventually } from '../../support/wait.ts';

const OBJECTIONS = {
  preventDefault: "addEventListener('beforeunload', (event) => event.preventDefault())",
  returnValue: "addEventListener('beforeunload', (event) => { event.returnValue = 'Unsaved' })",
  handler: "onbeforeunload = () => 'Unsaved'",
};

function declare(app) {
  let tab_id: string;
  const elsewhere = () => app.site.page('<title>Elsewhere</title>');
  const isStillThere = async () => assert.equal(await app.read('window.draft', tab_id), 'unsaved');
  const hasLeft = () => app.until('!window.draft', tab_id);

  /** A browser asks only for a page that has had real input. In WebKit, a script of ours counts as that. */
  async function startDraft() {
    if (app.driver !== 'safari') await personClicks(app, tab_id, 'input');
    await app.read("window.draft = 'unsaved'", tab_id);
  }

  async function personStartsDraft(script: string, html = '') {
    tab_id = await app.personOpens(`<input>${html}<script>${script}</script>`);
    await startDraft();
  }

  async function isHeld(tool: string, args = {}) {
    const { dialog } = await app.fails('dialog_open', tool, { ...args, tab_id });
    assert.equal(dialog.type, 'beforeunload');
    if (!dialog.answer) await app.ok('handle_dialog', { action: 'dismiss', tab_id });
    await app.ok('get_page_info', { tab_id });
    await isStillThere();
  }

  it('reloads only when told to accept, however the page objects', async () => {
    await personStartsDraft(Object.values(OBJECTIONS).join(';'));
    await isHeld('reload_tab');
    await isHeld('reload_tab', { dialog: 'dismiss' });
    const { dialog, loaded } = await app.ok('reload_tab', { tab_id, dialog: 'accept' });
    assert.deepEqual([dialog.answer, loaded], ['accepted', true]);
    await hasLeft();
  });

  it('holds a navigation and going back, but not a move within the page', async () => {
    tab_id = await app.personOpens('<title>First</title>');
    const url = app.site.page(`<input><script>${OBJECTIONS.handler}</script>`);
    await app.ok('open_url', { url, new_tab: false, tab_id });
    await startDraft();
    await isHeld('open_url', { url: elsewhere(), new_tab: false });
    await isHeld('go_back');
    await app.ok('open_url', { url: `${url}#part`, new_tab: false, tab_id });
    await app.ok('go_back', { tab_id });
    await isStillThere();
    await app.ok('go_back', { tab_id, dialog: 'accept' });
    await app.until("document.title === 'First'", tab_id);
  });

  it('keeps a link and a form from leaving, until the action accepts', async () => {
    const url = elsewhere();
    await personStartsDraft(
      OBJECTIONS.returnValue,
      `<a href="${url}">Away</a><form action="${url}"><button>Send</button></form>`,
    );
    for (const selector of ['a', 'button']) {
      const { dialog, navigated } = await app.ok('click', {
        selector,
        tab_id,
        ...(app.devtools && { dialog: 'dismiss' }),
      });
      assert.deepEqual([dialog.type, dialog.answer, navigated], ['beforeunload', 'dismissed', undefined]);
      await isStillThere();
    }
    assert.equal((await app.ok('click', { selector: 'a', tab_id, dialog: 'accept' })).navigated.to, url);
  });

  it("closes such a tab of the person's unless it would be asked about, and one of its own at once", async () => {
    await personStartsDraft(OBJECTIONS.preventDefault);
    const asksFirst = app.driver !== 'chromium';
    await isHeld('close_tab', asksFirst ? {} : { dialog: 'dismiss' });
    await app.ok('close_tab', { tab_id, ...(asksFirst && { dialog: 'accept' }) });
    await app.open(`<script>${OBJECTIONS.preventDefault}</script>`);
    assert.equal((await app.ok('close_own_tabs')).closed, 1);
    assert.equal((await app.tabIds()).length, 1);
  });

  if (app.driver !== 'arc') return;

  it('refuses to accept under a strict policy, and leaves the page as it is', async () => {
    tab_id = await app.personOpens(...underStrictPolicy(app.site, '<input>', OBJECTIONS.preventDefault));
    await startDraft();
    await isHeld('reload_tab');
    await app.fails('unsupported', 'reload_tab', { tab_id, dialog: 'accept' });
    await isStillThere();
  });

  it('does not claim a reload that a frame of another origin is holding', async () => {
    const framed = app.site.other.page(
      `<script>${OBJECTIONS.preventDefault}; onclick = () => top.postMessage('', '*')</script>`,
    );
    await personStartsDraft('onmessage = () => { window.isFrameUsed = true }', `<iframe src="${framed}"></iframe>`);
    await eventually(() => personClicks(app, tab_id, 'iframe').then(() => app.read('window.isFrameUsed', tab_id)));
    const { error } = await app.fails('outcome_unknown', 'reload_tab', { tab_id, timeout_ms: 500 });
    assert.match(error, /whether to leave/);
    await app.browser.person.dismissDialog(tab_id);
    await isStillThere();
  });
}

onEveryEngine('a page that asks before it is left', declare);
