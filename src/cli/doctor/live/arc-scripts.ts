import { NEW_TAB_URL } from '../../../drivers/apple-events/new-tab.ts';
import { openTab } from '../../../drivers/apple-events/open.ts';
import { type Finding, fail, note, pass, untried } from '../finding.ts';
import { comesTrue } from './live-check-run.ts';
import { type RawEventClient, step } from './raw-event-client.ts';

const NEEDS_HIDDEN_TAB = 'it needs a hidden tab that runs scripts';
const DEDICATED = "Set ARC_MCP_WINDOW=dedicated, which keeps the agents' tabs showing in a window of their own.";

const goTo = (lab: RawEventClient, url: string) => lab.change('navigate', { ...lab.address, url });

export async function hiddenTabs(lab: RawEventClient): Promise<Finding> {
  if ((await lab.selection()).tabId === lab.address.tabId) return untried("the test's tab is showing in its window");
  lab.hiddenTabsAnswer = await lab.answers();
  return lab.hiddenTabsAnswer ? pass('a hidden tab runs scripts') : fail('A hidden tab runs no script.', DEDICATED);
}

function typeAndWatch(): boolean {
  const { dataset } = document.body;
  const input = document.querySelector('input');
  requestAnimationFrame(() => Object.assign(dataset, { frame: true }));
  input?.addEventListener('focus', () => Object.assign(dataset, { focus: true }));
  input?.focus();
  document.execCommand('insertText', false, 'typed');
  return input?.value === 'typed';
}

export async function hiddenInput(lab: RawEventClient): Promise<Finding> {
  if (!lab.hiddenTabsAnswer) return untried(NEEDS_HIDDEN_TAB);
  const wasTyped = (await lab.execute(typeAndWatch)) === 'true';
  const seen = String(await lab.execute(() => `${document.visibilityState} ${Object.keys(document.body.dataset)}`));
  const facts = [
    `insertText ${wasTyped ? 'types' : 'does not type'}`,
    `focus events ${seen.includes('focus') ? 'fire' : 'do not fire'}`,
    `frames are ${seen.includes('frame') ? '' : 'not '}drawn`,
    `the page counts as ${seen.includes('hidden') ? 'hidden' : 'visible'}`,
  ].join(', ');
  return wasTyped && seen === '"hidden "' ? pass(facts) : note(facts);
}

function throwInPage(): never {
  throw new Error('A test of how errors come back');
}

export async function results(lab: RawEventClient): Promise<Finding> {
  const text = await lab.execute(() => 'text');
  if (text !== '"text"') return fail(`A script's string came back as ${String(text)}, and not as JSON.`);
  await lab.execute(() => Object.assign(globalThis, { kept: true }) && 1);
  const isKept = (await lab.execute(() => 'kept' in globalThis)) === 'true';
  if (!isKept) return fail('Globals are lost between scripts.');
  const thrown = await lab.execute(throwInPage);
  if (thrown && thrown !== 'null') return fail(`A script that threw gave ${String(thrown)}.`);
  return pass('results are JSON, globals last, and a script that throws gives nothing');
}

export async function otherWindow(lab: RawEventClient): Promise<Finding> {
  const windows = await lab.arc.registry.windowsOf(lab.address.tabId, step());
  const other = windows.find(({ id }) => id !== lab.address.windowId);
  if (!other) return untried('it needs a second window');
  const hangs = await lab.hangs({ ...lab.address, windowId: other.id });
  return hangs ? pass('a script sent through it hangs') : note('A script sent through it is answered.');
}

export async function loadingTab(lab: RawEventClient): Promise<Finding> {
  const { site } = lab.trial;
  await goTo(lab, site.stuckUrl);
  const isStuck = await comesTrue(async () => site.requestTo('/never') && (await lab.isLoading()));
  const hangs = await lab.hangs();
  await lab.change('command', { ...lab.address, name: 'stop' });
  if (!(await lab.answers())) return fail('After stop, the tab still runs no script.');
  if (hangs && !isStuck) return fail('A script hangs on a tab that does not say that it is loading.');
  if (!hangs) return note('A tab with a stuck frame runs scripts.');
  return pass('a script hangs, its osascript is killed and replaced, and stop makes the tab answer');
}

export async function blankPage(lab: RawEventClient): Promise<Finding> {
  await goTo(lab, 'about:blank');
  const isThere = await comesTrue(async () => (await lab.read('url', lab.address)) === 'about:blank');
  return isThere ? pass('a tab can be sent to about:blank') : fail('A tab cannot be sent to about:blank.');
}

/** In a second tab, since only a new one is known to reach that page. */
export async function arcPage(lab: RawEventClient): Promise<Finding> {
  if (!lab.hiddenTabsAnswer) return untried(NEEDS_HIDDEN_TAB);
  const onCreated = (id: string) => lab.trial.session.tabs.add(id);
  const { tabId } = await openTab(lab.arc, { url: NEW_TAB_URL, activate: false, onCreated }, step());
  const hangs = await lab.arc.registry.withAddress(tabId, step(), (address) => lab.hangs(address));
  return hangs ? pass(`a script hangs on ${NEW_TAB_URL}`) : note(`${NEW_TAB_URL} runs scripts.`);
}
