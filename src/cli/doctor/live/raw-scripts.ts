import { setTimeout as sleep } from 'node:timers/promises';
import { tolerate } from '../../../core/errors.ts';
import { openTab } from '../../../drivers/apple-events/open.ts';
import { type Finding, fail, note, pass, untried } from '../finding.ts';
import { eventually } from './live-check-run.ts';
import { type RawEventClient, stepDeadline } from './raw-event-client.ts';

export const NEEDS_HIDDEN_TAB = 'it needs a hidden tab that runs scripts';
const DEDICATED = "Set ARC_MCP_WINDOW=dedicated, which keeps the agents' tabs showing in a window of their own.";

const GAPS_MS = [0, 300, 700, 1_000];

const goTo = (client: RawEventClient, url: string) => client.change('setUrl', { ...client.address, url });

export async function hiddenTabs(client: RawEventClient): Promise<Finding> {
  if ((await client.selection()).tabId === client.address.tabId) {
    return untried("the test's tab is showing in its window");
  }
  client.hiddenTabsAnswer = await client.answers();
  const fix = client.dialect.tabsBelongToWindows ? undefined : DEDICATED;
  return client.hiddenTabsAnswer ? pass('a hidden tab runs scripts') : fail('A hidden tab runs no script.', fix);
}

function throwInPage(): never {
  throw new Error('A test of how errors come back');
}

export async function results(client: RawEventClient): Promise<Finding> {
  const text = await client.execute(() => 'text');
  const form = client.dialect.result === 'json' ? 'JSON' : 'plain values';
  if (text !== client.encoded('text')) {
    return fail(`A script's string came back as ${String(text)}, though results should be ${form}.`);
  }
  await client.execute(() => Object.assign(globalThis, { kept: true }) && 1);
  const isKept = (await client.execute(() => 'kept' in globalThis)) === client.encoded(true);
  if (!isKept) return fail('Globals are lost between scripts.');
  const thrown = await client.execute(throwInPage);
  if (thrown && thrown !== 'null') return fail(`A script that threw gave ${String(thrown)}.`);
  return pass(`results are ${form}, globals last, and a script that throws gives nothing`);
}

/** One report has it that a script which follows another within 0.6 s gets an empty reply. */
export async function pace(client: RawEventClient): Promise<Finding> {
  for (const gapMs of GAPS_MS) {
    await client.execute(() => 1);
    await sleep(gapMs);
    if ((await client.executeAtOnce(() => 1)) !== client.encoded(1)) continue;
    return gapMs === 0
      ? note('Scripts need no pause between them.')
      : pass(`scripts need a pause, and ${gapMs} ms is enough`);
  }
  return fail(`A script gets no result even ${GAPS_MS.at(-1)} ms after the last.`);
}

export async function otherWindow(client: RawEventClient): Promise<Finding> {
  const windows = await client.context.registry.windowsOf(client.address.tabId, stepDeadline());
  const other = windows.find(({ id }) => id !== client.address.windowId);
  if (!other) return untried('it needs a second window');
  const hangs = await client.hangs({ ...client.address, windowId: other.id });
  return hangs
    ? pass('a script sent to the tab through another window hangs')
    : note('A script sent to the tab through another window is answered.');
}

export async function loadingTab(client: RawEventClient): Promise<Finding> {
  const { site } = client.run;
  await goTo(client, site.stuckUrl);
  const isStuck = await eventually(async () => site.requestTo('/never') && (await client.isLoading()));
  const hangs = await client.hangs();
  const isStopped = await client.change('stop', client.address).then(() => true, tolerate('unsupported'));
  if (!isStopped) await goTo(client, site.url);
  if (!(await client.answers())) return fail('After the load has been ended, the tab still runs no script.');
  if (!client.dialect.hangsWhileLoading) {
    return hangs ? fail('A script hangs while a frame loads.') : pass('a tab with a stuck frame runs scripts');
  }
  if (hangs && !isStuck) return fail('A script hangs on a tab that does not say that it is loading.');
  if (!hangs) return note('A tab with a stuck frame runs scripts.');
  return pass('a script hangs, its osascript is killed and replaced, and the tab answers again');
}

export async function blankPage(client: RawEventClient): Promise<Finding> {
  await goTo(client, 'about:blank');
  const isThere = await eventually(async () => (await client.read('url', client.address)) === 'about:blank');
  return isThere ? pass('a tab can be sent to about:blank') : fail('A tab cannot be sent to about:blank.');
}

/** In a second tab, since only a new one is known to reach that page. */
export async function ownPage(client: RawEventClient): Promise<Finding> {
  if (!client.hiddenTabsAnswer) return untried(NEEDS_HIDDEN_TAB);
  const { startUrl } = client.context.dialect.newTab;
  const onCreated = (id: string) => client.run.session.tabs.add(id);
  const { tabId } = await openTab(client.context, { url: startUrl, activate: false, onCreated }, stepDeadline());
  const hangs = await client.context.registry.withAddress(tabId, stepDeadline(), (address) => client.hangs(address));
  if (hangs) return pass(`a script hangs on ${startUrl}`);
  return client.dialect.internalPagesRunScripts
    ? pass(`${startUrl} answers scripts`)
    : note(`${startUrl} runs scripts.`);
}
