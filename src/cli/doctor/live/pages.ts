import { hasCode, tolerate } from '../../../core/errors.ts';
import { hasOwnOrigin } from '../../../tab/page-world.ts';
import { type Finding, fail, note, pass } from '../finding.ts';
import { eventually, type LiveCheckRun } from './live-check-run.ts';
import { stepDeadline } from './raw-event-client.ts';

// These go through the driver, which in Safari is the only way to be sure of the tab.

const linkOf = (run: LiveCheckRun) => run.session.host.driver.connect(run.tabId, true, stepDeadline());

/** The function may use nothing outside itself. */
async function evaluate(run: LiveCheckRun, inPage: () => unknown): Promise<string | undefined> {
  const script = { source: () => `String((${inPage})())`, changesPage: true };
  return (await linkOf(run)).evaluate(script, stepDeadline());
}

const goTo = (run: LiveCheckRun, url: string) => run.callOnTab('open_url', { url, new_tab: false });

function typeAndWatch(): boolean {
  const { dataset } = document.body;
  const input = document.querySelector('input');
  requestAnimationFrame(() => Object.assign(dataset, { frame: true }));
  input?.addEventListener('focus', () => Object.assign(dataset, { focus: true }));
  input?.focus();
  document.execCommand('insertText', false, 'typed');
  return input?.value === 'typed';
}

export async function hiddenInput(run: LiveCheckRun): Promise<Finding> {
  await run.callOnTab('wait_for_load');
  const wasTyped = (await evaluate(run, typeAndWatch)) === 'true';
  const seen = (await evaluate(run, () => `${document.visibilityState} ${Object.keys(document.body.dataset)}`)) ?? '';
  // There the server supplies frames in the world of this script, so the browser's own cannot be told.
  const { isInPageWorld } = await linkOf(run);
  const facts = [
    `insertText ${wasTyped ? 'types' : 'does not type'}`,
    `focus events ${seen.includes('focus') ? 'fire' : 'do not fire'}`,
    ...(isInPageWorld ? [] : [`frames are ${seen.includes('frame') ? '' : 'not '}drawn`]),
    `the page counts as ${seen.includes('hidden') ? 'hidden' : 'visible'}`,
  ].join(', ');
  // WebKit fires focus events even in a hidden tab.
  const expected = isInPageWorld ? /^hidden / : /^hidden $/;
  return wasTyped && expected.test(seen) ? pass(facts) : note(facts);
}

export async function world(run: LiveCheckRun): Promise<Finding> {
  await goTo(run, run.site.scriptedUrl);
  const seesGlobals = (await evaluate(run, () => 'pageGlobal' in globalThis)) === 'true';
  if ((await linkOf(run)).isInPageWorld) {
    return seesGlobals ? pass("scripts run in the page's own world") : note('Scripts run in an isolated world.');
  }
  if (!seesGlobals) return pass('scripts run in an isolated world');
  const fix = 'Report this. Until it is mended, do not rely on origin rules or secrets in this browser.';
  return fail("Scripts run in the page's own world, where a page can tamper with them.", fix);
}

export async function reloading(run: LiveCheckRun): Promise<Finding> {
  const before = await evaluate(run, () => performance.timeOrigin);
  await run.callOnTab('reload_tab');
  const isNew = (await evaluate(run, () => performance.timeOrigin)) !== before;
  return isNew ? pass('reload_tab gives a new document') : fail('reload_tab said ok, but the document is the same.');
}

export async function otherOrigin(run: LiveCheckRun): Promise<Finding> {
  const { site } = run;
  for (const url of [site.otherOriginUrl, site.url]) {
    const { raised } = await goTo(run, url);
    if ((await evaluate(run, () => location.href)) !== url) {
      return fail('The tab was lost on its way to another origin.');
    }
    if (raised) return note('Navigating set the address from outside, which may raise the browser.');
  }
  return pass('a script sends the tab to another origin and back, and it keeps its id');
}

/** A browser with no tab ids must tell the two apart by other means. */
export async function sameAddress(run: LiveCheckRun): Promise<Finding> {
  await goTo(run, run.site.url);
  await evaluate(run, () => Object.assign(document.body.dataset, { first: true }));
  const { tab } = (await run.call('open_url', { url: run.site.url })) as { tab: { id: string } };
  const { url } = await run.call('get_page_info', { tab_id: tab.id });
  await run.call('close_tab', { tab_id: tab.id });
  if (url !== run.site.url) {
    return fail('A second tab was opened at the same address, but its page reports a different one.');
  }
  const isFirstLeft = await eventually(async () => (await evaluate(run, () => document.body.dataset.first)) === 'true');
  return isFirstLeft
    ? pass('of two tabs with one address, the named one is closed')
    : fail('The wrong tab was closed.');
}

/** No Apple Event tells of a failed load, so the page that is shown for it has to. */
export async function errorPage(run: LiveCheckRun): Promise<Finding> {
  const failure = await goTo(run, run.site.brokenUrl).catch((error: unknown) => error);
  if (!hasCode(failure, 'navigation_failed')) return fail('A load that failed was not reported as navigation_failed.');
  const address = await evaluate(run, () => location.href);
  if (address === undefined || address === run.site.url) return fail('The page for a failed load runs no script.');
  await goTo(run, run.site.url);
  return pass('the page for a failed load is known as one, and a script can leave it');
}

/** It is the only close that cannot meet another tab, where tabs have no ids. */
export async function closingByScript(run: LiveCheckRun): Promise<Finding> {
  const { driver } = run.session.host;
  const { tab } = (await run.call('open_url', { url: run.site.scriptedUrl })) as { tab: { id: string } };
  const link = await driver.connect(tab.id, true, stepDeadline());
  // The reply can be lost with the tab.
  await link
    .evaluate({ source: () => 'window.close()', changesPage: true }, stepDeadline())
    .catch(tolerate('outcome_unknown', 'tab_not_found'));
  const isGone = async () =>
    (await run.session.listTabs(stepDeadline())).every(({ url }) => url !== run.site.scriptedUrl);
  if (await eventually(isGone)) return pass('window.close() closes a tab that has no history');
  const fix = 'Report this. Until it is mended, leave ARC_MCP_SAFARI_BY_POSITION on.';
  return fail('window.close() does not close a tab that has no history.', fix);
}

/** Where a page can tamper with scripts, a secret goes only to one that passes this test. */
export async function sandbox(run: LiveCheckRun): Promise<Finding> {
  await goTo(run, run.site.sandboxedUrl);
  const passesSandboxed = (await evaluate(run, hasOwnOrigin)) !== 'false';
  await goTo(run, run.site.url);
  if (passesSandboxed) return fail('A sandboxed page passes for the origin in its address, and could get its secrets.');
  if ((await evaluate(run, hasOwnOrigin)) !== 'true') return fail('An ordinary page is taken for a sandboxed one.');
  return pass('a sandboxed page is told from an ordinary one');
}
