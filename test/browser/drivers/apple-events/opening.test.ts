import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { eventually } from '../../../support/wait.ts';
import { fails, useArc } from './harness.ts';

describe('opening a tab in an Arc that is slow or loses requests', () => {
  const rig = useArc();
  const urlOf = async (id) => (await rig.arc.state()).tabs.find((tab) => tab.id === id)?.url;
  const personOpens = (url) => rig.arc.person.openTab(url, { space: 'Agent', asleep: true });

  it("does not take the person's blank tab for its own, which is late", async () => {
    await rig.arc.set({ newTabDelayMs: 300 });
    rig.once('make', () => personOpens('arc://newtab'));
    const url = rig.site.page('<p>Ours</p>');
    assert.equal(await urlOf((await rig.open(url)).tabId), url);
  });

  it("claims no tab of the person's after a request that was lost", async () => {
    await rig.arc.set({ eventTimeoutMs: 500 });
    rig.once('make', async () => {
      await personOpens(rig.site.page('<p>Theirs</p>'));
      await new Promise(() => {});
    });
    await fails(rig.open(rig.site.page('<p>Ours</p>'), { onCreated: assert.fail }), 'outcome_unknown', /list_tabs/);
  });

  it('finds a tab that is redirected before it is first seen', async () => {
    const target = rig.site.page('<p>Sign in</p>');
    const url = rig.site.route('/moved', (_, response) => response.writeHead(302, { location: target }).end());
    const hasArrived = async () => (await rig.arc.state()).tabs.some((tab) => tab.url === target);
    rig.once('make', () => rig.once('tabs.id', () => eventually(hasArrived)));
    assert.equal(await urlOf((await rig.open(url)).tabId), target);
  });

  it('waits for an Arc that says at first that it is not running', async () => {
    await rig.arc.person.quit();
    await rig.arc.set({ startUpMs: 1_000 });
    const url = rig.site.page('<p>Ours</p>');
    assert.equal(await urlOf((await rig.open(url)).tabId), url);
  });

  it('sets a URL again that a new tab has dropped, and fails if the tab never takes it', async () => {
    await rig.arc.set({ dropsUrlForMs: 900 });
    assert.equal(await urlOf((await rig.open('data:text/html,Hello')).tabId), 'data:text/html,Hello');
    await rig.arc.set({ dropsUrlForMs: Number.POSITIVE_INFINITY });
    await fails(rig.open('about:blank'), 'navigation_failed', /never left its start page/);
  });
});
