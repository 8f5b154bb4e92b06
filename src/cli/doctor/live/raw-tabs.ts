import { tolerate } from '../../../core/errors.ts';
import { AppleEventError, isGone } from '../../../drivers/apple-events/errors.ts';
import { WorkerPool } from '../../../drivers/apple-events/worker-pool.ts';
import { type Finding, fail, note, pass, untried } from '../finding.ts';
import { eventually, medianTime } from './live-check-run.ts';
import { type RawEventClient, stepDeadline } from './raw-event-client.ts';
import { TITLE } from './site.ts';

const TIMED_SPAWNS = 3;

export async function worker(client: RawEventClient): Promise<Finding> {
  const event = await medianTime(() => client.read('ping', {}));
  if (client.context.bridge.pool.mode === 'one-shot') {
    return note(
      `osascript did not answer as a long-running worker, so one is started for each request, which takes ${event}.`,
    );
  }
  const pool = new WorkerPool(client.context.dialect, client.context.settings.osascript);
  const spawn = await medianTime(() => pool.acquire(stepDeadline()), TIMED_SPAWNS).finally(() => pool.close());
  return pass(`one osascript serves many requests: ${spawn} to start, ${event} an event (medians)`);
}

export async function idleClock({ context }: RawEventClient): Promise<Finding> {
  const read = () => context.bridge.askSystem('idleMs', {}, stepDeadline()).catch(tolerate('internal'));
  // It starts again at each key and click, so it only has to be seen running once.
  const runs = await eventually(async () => ((await read()) ?? 0) > 0);
  return runs
    ? pass('the time since your last key or click can be read')
    : fail('The idle clock cannot be read, or stands still.');
}

export async function privateWindows(client: RawEventClient): Promise<Finding> {
  const mode = await client.read('windowMode', client.address);
  if (mode === 'normal') return pass('a window says whether it is incognito');
  return note(`A window gives ${mode ?? 'nothing'} as its mode, so incognito windows may be listed and used.`);
}

export async function addressing(client: RawEventClient): Promise<Finding> {
  const { session, tabId } = client.run;
  const { tabs } = await session.host.driver.listTabs(stepDeadline());
  const windowId = tabs.find(({ id }) => id === tabId)?.windowId;
  if (windowId === undefined) return fail('The new tab is not in the list of tabs.');
  client.address = { windowId, tabId };
  const isReached = await eventually(async () => (await client.read('describe', client.address)).title === TITLE);
  return isReached ? pass('windows.byId and tabs.byId reach the tab') : fail("The tab's id does not lead to its page.");
}

export async function selectionKept(client: RawEventClient): Promise<Finding> {
  const isKept = (await client.changedWindowIds()).length === 0;
  if (isKept) return pass('every window of yours shows the tab and space that it did before');
  return fail('A window of yours shows another tab or space than before.', 'Unless you switched, report this.');
}

/** The tab stays selected only where the later checks need that. */
export async function selecting(client: RawEventClient): Promise<Finding> {
  const { windowId, tabId } = client.address;
  if (client.dialect.selectsOnlyInFront && (await client.selection()).tabId === undefined) {
    return untried(`it needs ${client.dialect.appName} to be in front`);
  }
  await client.change('select', client.address);
  const isSelected = await eventually(async () => (await client.selection()).tabId === tabId);
  const hasSpread = (await client.changedWindowIds()).some((id) => id !== windowId);
  const answers = await client.answers();
  if (client.hiddenTabsAnswer) await client.putSelectionBack();
  if (!isSelected) return fail('select did not show the tab.');
  if (hasSpread) return fail('select changed another window too.');
  return answers ? pass('select shows a tab, in one window only') : fail('Even a selected tab runs no script.');
}

export async function focusing(client: RawEventClient): Promise<Finding> {
  const { windowId, tabId } = client.address;
  const before = client.before.get(windowId);
  const { tabs } = await client.run.session.host.driver.listTabs(stepDeadline());
  const spaceTitle = tabs.find(({ id }) => id === tabId)?.space;
  const space = (await client.read('spaces', { windowId })).find(({ title }) => title === spaceTitle);
  if (!space || before?.tabId === undefined || (await client.selection()).spaceId === space.id) {
    return untried("it needs the test's tab to be in a space other than the one shown");
  }
  await client.change('focusSpace', { windowId, spaceId: space.id });
  const hasSwitched = await eventually(async () => (await client.selection()).spaceId === space.id);
  // The way back starts from the test's tab, as it does after a tab is made.
  await client.change('select', client.address);
  await client.putSelectionBack();
  return hasSwitched ? pass('focus switches space') : fail('focus did not switch space.');
}

export async function closedTab(client: RawEventClient): Promise<Finding> {
  try {
    await client.read('describe', client.address);
    return fail('A closed tab can still be read by its id.');
  } catch (error) {
    if (!(error instanceof AppleEventError)) throw error;
    const detail = `reading it gives error ${error.reason}`;
    return isGone(error) ? pass(detail) : fail(`${detail}, which the driver does not take for a closed tab.`);
  }
}
