import type { Runtime } from '../../runtime.ts';
import { type Check, type Finding, runCheck, untried } from '../finding.ts';
import { arcPage, blankPage, hiddenInput, hiddenTabs, loadingTab, otherWindow, results } from './arc-scripts.ts';
import { addressing, closedTab, focusing, selecting, selectionKept, worker } from './arc-tabs.ts';
import { LiveCheckRun } from './live-check-run.ts';
import { RawEventClient } from './raw-event-client.ts';
import { startSite } from './site.ts';
import { cleaningUp, opening, TOOL_PROBES } from './tools.ts';

const LEFT_ALONE =
  'dialogs, sleeping tabs, new, closed and minimized windows, and restarting Arc, since a script cannot undo them';

class Findings {
  readonly checks: Check[] = [];

  /** Gives false for a failure. */
  async add(name: string, look: () => Promise<Finding>): Promise<boolean> {
    const check = await runCheck(name, look);
    this.checks.push(check);
    return check.status !== 'fail';
  }

  async addEach<Subject>(subject: Subject, probes: Record<string, (subject: Subject) => Promise<Finding>>) {
    for (const [name, probe] of Object.entries(probes)) await this.add(name, () => probe(subject));
  }
}

async function tryChromium(run: LiveCheckRun, findings: Findings): Promise<void> {
  if (await findings.add('opening', () => opening(run))) await findings.addEach(run, TOOL_PROBES);
  if (run.session.tabs.ids.length > 0) await findings.add('cleaning up', () => cleaningUp(run));
}

async function tryArcTab(client: RawEventClient, findings: Findings): Promise<void> {
  await findings.addEach(client, { 'restoring the selection': selectionKept, 'hidden tabs': hiddenTabs });
  await findings.add('input while hidden', () => hiddenInput(client));
  // Where not even a selected tab answers, every later check would only wait to fail.
  if (!(await findings.add('selecting', () => selecting(client)))) return;
  await findings.addEach(client, {
    'switching space': focusing,
    'script results': results,
    'other window': otherWindow,
  });
  await findings.addEach(client.run, TOOL_PROBES);
  await findings.addEach(client, { 'loading tab': loadingTab, 'blank page': blankPage, "Arc's own page": arcPage });
}

async function tryArc(client: RawEventClient, findings: Findings): Promise<void> {
  const { run } = client;
  await findings.add('worker', () => worker(client));
  const isOpen = await findings.add('opening', () => client.noteSelections().then(() => opening(run)));
  const isAddressed = isOpen && (await findings.add('addressing by id', () => addressing(client)));
  if (isAddressed) await tryArcTab(client, findings);
  if (run.session.tabs.ids.length === 0) return;

  // Whether this worked is told by the last check; the tab is closed either way.
  await client.putSelectionBack().catch(() => undefined);
  const isClosed = await findings.add('cleaning up', () => cleaningUp(run));
  if (isClosed && isAddressed) await findings.add('closed tab', () => closedTab(client));
  await findings.add('selection at the end', () => selectionKept(client));
  findings.checks.push({ name: 'left alone', ...untried(LEFT_ALONE) });
}

/** Works only in tabs of its own. No finding holds an id, title or address of the person's. */
export async function checkLive(runtime: Runtime): Promise<Check[]> {
  const run = new LiveCheckRun(runtime, await startSite());
  const client = runtime.host.driver.name === 'arc' ? new RawEventClient(run) : undefined;
  const findings = new Findings();
  try {
    await (client ? tryArc(client, findings) : tryChromium(run, findings));
    return findings.checks;
  } finally {
    run.site.stop();
    await client?.context.bridge.pool.close();
  }
}
