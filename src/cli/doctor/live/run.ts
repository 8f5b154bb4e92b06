import { ignore } from '../../../core/errors.ts';
import { AppleEventsDriver } from '../../../drivers/apple-events/driver.ts';
import type { Runtime } from '../../runtime.ts';
import { type Check, untried } from '../finding.ts';
import { LiveCheckRun } from './live-check-run.ts';
import {
  closingByScript,
  errorPage,
  hiddenInput,
  otherOrigin,
  reloading,
  sameAddress,
  sandbox,
  world,
} from './pages.ts';
import { RawEventClient } from './raw-event-client.ts';
import {
  blankPage,
  hiddenTabs,
  loadingTab,
  NEEDS_HIDDEN_TAB,
  otherWindow,
  ownPage,
  pace,
  results,
} from './raw-scripts.ts';
import {
  addressing,
  closedTab,
  focusing,
  idleClock,
  privateWindows,
  selecting,
  selectionKept,
  worker,
} from './raw-tabs.ts';
import { startSite } from './site.ts';
import { cleaningUp, opening, TOOL_PROBES } from './tools.ts';

const LEFT_ALONE =
  'dialogs, sleeping tabs, new, closed and minimized windows, and a restart, since a script cannot undo them';

const PAGE_PROBES = { ...TOOL_PROBES, reloading, 'script world': world, 'other origin': otherOrigin };

async function tryDevTools(run: LiveCheckRun): Promise<void> {
  if (await run.check('opening', () => opening(run))) await run.checkEach(run, TOOL_PROBES);
  if (run.session.tabs.ids.length > 0) await run.check('cleaning up', () => cleaningUp(run));
}

async function tryTabById(client: RawEventClient): Promise<void> {
  const { run, dialect } = client;
  await run.checkEach(client, { 'restoring the selection': selectionKept, 'hidden tabs': hiddenTabs });
  await run.check('input while hidden', async () =>
    client.hiddenTabsAnswer ? hiddenInput(run) : untried(NEEDS_HIDDEN_TAB),
  );
  // Where not even a selected tab answers, every later check would only wait to fail.
  if (!(await run.check('selecting', () => selecting(client)))) return;
  await run.checkEach(client, {
    ...(dialect.spaces && { 'switching space': focusing }),
    'script results': results,
    ...(dialect.mayReplyEmpty && { 'pace of scripts': pace }),
    ...(!dialect.tabsBelongToWindows && { 'other window': otherWindow }),
    ...(dialect.idsLastForOneRun && { 'private windows': privateWindows }),
  });
  await run.checkEach(run, PAGE_PROBES);
  const ownPageName = `${dialect.appName}'s own page`;
  await run.checkEach(client, { 'loading tab': loadingTab, 'blank page': blankPage, [ownPageName]: ownPage });
}

/** A bare event names such a tab by its position, and could reach one of the person's. So none is sent. */
async function tryTabWithoutId(client: RawEventClient): Promise<void> {
  const { run } = client;
  await run.check('restoring the selection', () => selectionKept(client));
  if (!(await run.check('input while hidden', () => hiddenInput(run)))) return;
  await run.checkEach(run, {
    ...PAGE_PROBES,
    'closing by script': closingByScript,
    'same address': sameAddress,
    sandbox,
    'error page': errorPage,
  });
}

async function tryAppleEvents(client: RawEventClient): Promise<void> {
  const { run } = client;
  const hasIds = client.dialect.Driver === undefined;
  await run.checkEach(client, { worker, 'idle clock': idleClock });
  const isOpen = await run.check('opening', () => client.noteSelections().then(() => opening(run)));
  const isAddressed = isOpen && hasIds && (await run.check('addressing by id', () => addressing(client)));
  if (isAddressed) await tryTabById(client);
  else if (isOpen && !hasIds) await tryTabWithoutId(client);
  if (run.session.tabs.ids.length === 0) return;

  // Whether this worked is told by the last check; the tab is closed either way.
  await client.putSelectionBack().catch(ignore);
  const isClosed = await run.check('cleaning up', () => cleaningUp(run));
  if (isClosed && isAddressed) await run.check('closed tab', () => closedTab(client));
  await run.check('selection at the end', () => selectionKept(client));
  run.checks.push({ name: 'left alone', ...untried(LEFT_ALONE) });
}

/** Works only in tabs of its own. No finding holds an id, title or address of the person's. */
export async function checkLive(runtime: Runtime): Promise<Check[]> {
  const run = new LiveCheckRun(runtime, await startSite());
  const { driver } = runtime.host;
  const client = driver instanceof AppleEventsDriver ? new RawEventClient(run, driver.dialect) : undefined;
  try {
    await (client ? tryAppleEvents(client) : tryDevTools(run));
    return run.checks;
  } finally {
    run.site.stop();
    await client?.context.bridge.pool.close();
  }
}
