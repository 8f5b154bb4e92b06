import { AppleEventError, isGone } from '../../../drivers/apple-events/errors.ts';
import { WorkerPool } from '../../../drivers/apple-events/pool.ts';
import { type Finding, fail, note, pass, untried } from '../finding.ts';
import { comesTrue, medianTime } from './live-check-run.ts';
import { type RawEventClient, step } from './raw-event-client.ts';
import { TITLE } from './site.ts';

const TIMED_SPAWNS = 3;

export async function worker(lab: RawEventClient): Promise<Finding> {
  const event = await medianTime(() => lab.read('countWindows', {}));
  if (lab.arc.bridge.pool.mode === 'one-shot') {
    return note(`osascript gave no greeting, so one is started for each request, which takes ${event}.`);
  }
  const pool = new WorkerPool(lab.arc.settings.osascript);
  const spawn = await medianTime(() => pool.borrow(step()), TIMED_SPAWNS).finally(() => pool.close());
  return pass(`one osascript serves many requests: ${spawn} to start, ${event} an event (medians)`);
}

export async function addressing(lab: RawEventClient): Promise<Finding> {
  const { session, tabId } = lab.trial;
  const { tabs } = await session.host.driver.listTabs(step());
  const windowId = tabs.find(({ id }) => id === tabId)?.windowId;
  if (windowId === undefined) return fail('The new tab is not in the list of tabs.');
  lab.address = { windowId, tabId };
  const isReached = await comesTrue(async () => (await lab.read('describe', lab.address)).title === TITLE);
  return isReached ? pass('windows.byId and tabs.byId reach the tab') : fail("The tab's id does not lead to its page.");
}

export async function selectionKept(lab: RawEventClient): Promise<Finding> {
  const isKept = (await lab.disturbedWindowIds()).length === 0;
  if (isKept) return pass('every window of yours shows the tab and space that it did before');
  return fail('A window of yours shows another tab or space than before.', 'Unless you switched, report this.');
}

/** The tab stays selected only where the later checks need that. */
export async function selecting(lab: RawEventClient): Promise<Finding> {
  const { windowId, tabId } = lab.address;
  await lab.change('command', { ...lab.address, name: 'select' });
  const isSelected = await comesTrue(async () => (await lab.selection()).tabId === tabId);
  const hasSpread = (await lab.disturbedWindowIds()).some((id) => id !== windowId);
  const answers = await lab.answers();
  if (lab.hiddenTabsAnswer) await lab.putSelectionBack();
  if (!isSelected) return fail('select did not show the tab.');
  if (hasSpread) return fail('select changed another window too.');
  return answers ? pass('select shows a tab, in one window only') : fail('Even a selected tab runs no script.');
}

export async function focusing(lab: RawEventClient): Promise<Finding> {
  const { windowId, tabId } = lab.address;
  const before = lab.before.get(windowId);
  const { tabs } = await lab.trial.session.host.driver.listTabs(step());
  const spaceTitle = tabs.find(({ id }) => id === tabId)?.space;
  const space = (await lab.read('spaces', { windowId })).find(({ title }) => title === spaceTitle);
  if (!space || !before || (await lab.selection()).spaceId === space.id) {
    return untried("it needs the test's tab to be in a space other than the one shown");
  }
  await lab.change('focusSpace', { windowId, spaceId: space.id });
  const hasSwitched = await comesTrue(async () => (await lab.selection()).spaceId === space.id);
  // The way back starts from the test's tab, as it does after a tab is made.
  await lab.change('command', { ...lab.address, name: 'select' });
  await lab.putSelectionBack();
  return hasSwitched ? pass('focus switches space') : fail('focus did not switch space.');
}

export async function closedTab(lab: RawEventClient): Promise<Finding> {
  try {
    await lab.read('describe', lab.address);
    return fail('A closed tab can still be read by its id.');
  } catch (error) {
    if (!(error instanceof AppleEventError)) throw error;
    const detail = `reading it gives error ${error.reason}`;
    return isGone(error) ? pass(detail) : fail(`${detail}, which the driver does not take for a closed tab.`);
  }
}
