import { openTab } from '../../../drivers/apple-events/open.ts';
import { type Finding, fail, note, pass, untried } from '../finding.ts';
import { eventually } from './live-check-run.ts';
import { type RawEventClient, stepDeadline } from './raw-event-client.ts';

const NEEDS_HIDDEN_TAB = 'it needs a hidden tab that runs scripts';
const DEDICATED = "Set ARC_MCP_WINDOW=dedicated, which keeps the agents' tabs showing in a window of their own.";

const goTo = (client: RawEventClient, url: string) => client.change('setUrl', { ...client.address, url });

export async function hiddenTabs(client: RawEventClient): Promise<Finding> {
  if ((await client.selection()).tabId === client.address.tabId)
    return untried("the test's tab is showing in its window");
  client.hiddenTabsAnswer = await client.answers();
  return client.hiddenTabsAnswer ? pass('a hidden tab runs scripts') : fail('A hidden tab runs no script.', DEDICATED);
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

export async function hiddenInput(client: RawEventClient): Promise<Finding> {
  if (!client.hiddenTabsAnswer) return untried(NEEDS_HIDDEN_TAB);
  const wasTyped = (await client.execute(typeAndWatch)) === 'true';
  const seen = String(await client.execute(() => `${document.visibilityState} ${Object.keys(document.body.dataset)}`));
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

export async function results(client: RawEventClient): Promise<Finding> {
  const text = await client.execute(() => 'text');
  if (text !== '"text"') return fail(`A script's string came back as ${String(text)}, and not as JSON.`);
  await client.execute(() => Object.assign(globalThis, { kept: true }) && 1);
  const isKept = (await client.execute(() => 'kept' in globalThis)) === 'true';
  if (!isKept) return fail('Globals are lost between scripts.');
  const thrown = await client.execute(throwInPage);
  if (thrown && thrown !== 'null') return fail(`A script that threw gave ${String(thrown)}.`);
  return pass('results are JSON, globals last, and a script that throws gives nothing');
}

export async function otherWindow(client: RawEventClient): Promise<Finding> {
  const windows = await client.context.registry.windowsOf(client.address.tabId, stepDeadline());
  const other = windows.find(({ id }) => id !== client.address.windowId);
  if (!other) return untried('it needs a second window');
  const hangs = await client.hangs({ ...client.address, windowId: other.id });
  return hangs ? pass('a script sent through it hangs') : note('A script sent through it is answered.');
}

export async function loadingTab(client: RawEventClient): Promise<Finding> {
  const { site } = client.run;
  await goTo(client, site.stuckUrl);
  const isStuck = await eventually(async () => site.requestTo('/never') && (await client.isLoading()));
  const hangs = await client.hangs();
  await client.change('stop', client.address);
  if (!(await client.answers())) return fail('After stop, the tab still runs no script.');
  if (hangs && !isStuck) return fail('A script hangs on a tab that does not say that it is loading.');
  if (!hangs) return note('A tab with a stuck frame runs scripts.');
  return pass('a script hangs, its osascript is killed and replaced, and stop makes the tab answer');
}

export async function blankPage(client: RawEventClient): Promise<Finding> {
  await goTo(client, 'about:blank');
  const isThere = await eventually(async () => (await client.read('url', client.address)) === 'about:blank');
  return isThere ? pass('a tab can be sent to about:blank') : fail('A tab cannot be sent to about:blank.');
}

/** In a second tab, since only a new one is known to reach that page. */
export async function arcPage(client: RawEventClient): Promise<Finding> {
  if (!client.hiddenTabsAnswer) return untried(NEEDS_HIDDEN_TAB);
  const { startUrl } = client.context.dialect.newTab;
  const onCreated = (id: string) => client.run.session.tabs.add(id);
  const { tabId } = await openTab(client.context, { url: startUrl, activate: false, onCreated }, stepDeadline());
  const hangs = await client.context.registry.withAddress(tabId, stepDeadline(), (address) => client.hangs(address));
  return hangs ? pass(`a script hangs on ${startUrl}`) : note(`${startUrl} runs scripts.`);
}
