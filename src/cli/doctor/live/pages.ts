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
  const facts = [
    `insertText ${wasTyped ? 'types' : 'does not type'}`,
    `focus events ${seen.includes('focus') ? 'fire' : 'do not fire'}`,
    `frames are ${seen.includes('frame') ? '' : 'not '}drawn`,
    `the page counts as ${seen.includes('hidden') ? 'hidden' : 'visible'}`,
  ].join(', ');
  // WebKit fires focus events even in a hidden tab.
  const expected = (await linkOf(run)).isInPageWorld ? /^hidden (?:focus)?$/ : /^hidden $/;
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
    if ((await evaluate(run, () => location.href)) !== url)
      return fail('The tab was lost on its way to another origin.');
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
  if (url !== run.site.url) return fail('A second tab with the same address shows the page another.');
  const isFirstLeft = await eventually(async () => (await evaluate(run, () => document.body.dataset.first)) === 'true');
  return isFirstLeft
    ? pass('of two tabs with one address, the named one is closed')
    : fail('The wrong tab was closed.');
}
