import type { Runtime } from '../../runtime.ts';
import { type Check, untried } from '../finding.ts';
import { arcPage, blankPage, hiddenInput, hiddenTabs, loadingTab, otherWindow, results } from './arc-scripts.ts';
import { addressing, closedTab, focusing, selecting, selectionKept, worker } from './arc-tabs.ts';
import { LiveCheckRun } from './live-check-run.ts';
import { RawEventClient } from './raw-event-client.ts';
import { startSite } from './site.ts';
import { cleaningUp, opening, TOOL_PROBES } from './tools.ts';

const LEFT_ALONE =
  'dialogs, sleeping tabs, new, closed and minimized windows, and restarting Arc, since a script cannot undo them';

async function tryChromium(run: LiveCheckRun): Promise<void> {
  if (await run.check('opening', () => opening(run))) await run.checkEach(run, TOOL_PROBES);
  if (run.session.tabs.ids.length > 0) await run.check('cleaning up', () => cleaningUp(run));
}

async function tryArcTab(client: RawEventClient): Promise<void> {
  const { run } = client;
  await run.checkEach(client, { 'restoring the selection': selectionKept, 'hidden tabs': hiddenTabs });
  await run.check('input while hidden', () => hiddenInput(client));
  // Where not even a selected tab answers, every later check would only wait to fail.
  if (!(await run.check('selecting', () => selecting(client)))) return;
  await run.checkEach(client, { 'switching space': focusing, 'script results': results, 'other window': otherWindow });
  await run.checkEach(run, TOOL_PROBES);
  await run.checkEach(client, { 'loading tab': loadingTab, 'blank page': blankPage, "Arc's own page": arcPage });
}

async function tryArc(client: RawEventClient): Promise<void> {
  const { run } = client;
  await run.check('worker', () => worker(client));
  const isOpen = await run.check('opening', () => client.noteSelections().then(() => opening(run)));
  const isAddressed = isOpen && (await run.check('addressing by id', () => addressing(client)));
  if (isAddressed) await tryArcTab(client);
  if (run.session.tabs.ids.length === 0) return;

  // Whether this worked is told by the last check; the tab is closed either way.
  await client.putSelectionBack().catch(() => undefined);
  const isClosed = await run.check('cleaning up', () => cleaningUp(run));
  if (isClosed && isAddressed) await run.check('closed tab', () => closedTab(client));
  await run.check('selection at the end', () => selectionKept(client));
  run.checks.push({ name: 'left alone', ...untried(LEFT_ALONE) });
}

/** Works only in tabs of its own. No finding holds an id, title or address of the person's. */
export async function checkLive(runtime: Runtime): Promise<Check[]> {
  const run = new LiveCheckRun(runtime, await startSite());
  const client = runtime.host.driver.name === 'arc' ? new RawEventClient(run) : undefined;
  try {
    await (client ? tryArc(client) : tryChromium(run));
    return run.checks;
  } finally {
    run.site.stop();
    await client?.context.bridge.pool.close();
  }
}
