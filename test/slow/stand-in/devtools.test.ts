import assert from 'node:assert/strict';
import { test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { arc, eventually, execute, loaded, startSite, useArc } from './harness.ts';

useArc({ devtools: true });
const site = await startSite();

/** A DevTools session on the page at `url`, from a client on the debugging port. */
async function attach(t, url) {
  const browser = await puppeteer.connect({ browserURL: arc.env.ARC_MCP_CDP_URL, defaultViewport: null });
  t.after(() => browser.disconnect());
  const target = await browser.waitForTarget((candidate) => candidate.url() === url);
  return target.createCDPSession();
}

/** Chromium refuses for as long as the page has no surface to draw on. */
const capture = (session) => eventually(() => session.send('Page.captureScreenshot').catch(() => undefined));

async function click(session, button = 'left') {
  await capture(session); // Input is dropped until the page has drawn.
  for (const type of ['mousePressed', 'mouseReleased']) {
    await session.send('Input.dispatchMouseEvent', { type, button, x: 12, y: 16, clickCount: 1 });
  }
}

async function secondTab() {
  await eventually(async () => (await arc.state()).tabs.length === 2);
  return (await arc.state()).tabs[1].id;
}

test('a client answers the dialog of a hidden tab, and captures it', async (t) => {
  const url = site.page();
  const id = await arc.person.openTab(url, { select: false });
  const session = await attach(t, url);
  await session.send('Page.enable');
  session.on('Page.javascriptDialogOpening', () => session.send('Page.handleJavaScriptDialog', { accept: true }));
  assert.equal(await execute(id, 'confirm("Sure?")'), true);
  assert.match((await capture(session)).data, /^iVBOR/);
  assert.equal(await arc.evaluate(id, 'document.hidden'), true);
});

test('a tab that a page opens joins the sidebar and takes the selection', async (t) => {
  const next = site.page();
  const url = site.page(`<a href="${next}" target="_blank">Open</a>`);
  const opener = await arc.person.openTab(url, { space: 'Agent' });
  await click(await attach(t, url));
  const id = await secondTab();
  await loaded(id, next);
  const { tabs, windows } = await arc.state();
  assert.deepEqual([tabs[1].url, tabs[1].space, windows[0].activeTabId], [next, 'Agent', id]);
  assert.deepEqual([await execute(opener, 'document.hidden'), await execute(id, 'document.hidden')], [true, false]);
  await arc.person.selectTab(opener);
  assert.deepEqual([await execute(opener, 'document.hidden'), await execute(id, 'document.hidden')], [false, true]);
  assert.deepEqual(await arc.strayTargets(), []);
});

test('a middle click makes a tab too, and a page that closes itself leaves the sidebar', async (t) => {
  const next = site.page();
  const url = site.page(`<a href="${next}">Open</a>`);
  await arc.person.openTab(url);
  await click(await attach(t, url), 'middle');
  const id = await secondTab();
  await loaded(id, next);
  await arc.evaluate(id, 'void setTimeout(close)');
  await eventually(async () => (await arc.state()).tabs.length === 1);
});

test('a target that a client creates is a stray, not a tab', async (t) => {
  const url = site.page();
  await arc.person.openTab(url);
  const { targetId } = await (await attach(t, url)).send('Target.createTarget', { url: 'about:blank' });
  assert.deepEqual(
    (await arc.strayTargets()).map((stray) => stray.targetId),
    [targetId],
  );
  assert.equal((await arc.state()).tabs.length, 1);
});
