import type { Runtime } from '../../runtime.ts';
import { type Check, examine, type Finding, untried } from '../finding.ts';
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
    const check = await examine(name, look);
    this.checks.push(check);
    return check.status !== 'fail';
  }

  async addEach<Subject>(subject: Subject, probes: Record<string, (subject: Subject) => Promise<Finding>>) {
    for (const [name, probe] of Object.entries(probes)) await this.add(name, () => probe(subject));
  }
}

async function tryChromium(trial: LiveCheckRun, findings: Findings): Promise<void> {
  if (await findings.add('opening', () => opening(trial))) await findings.addEach(trial, TOOL_PROBES);
  if (trial.session.tabs.ids.length > 0) await findings.add('cleaning up', () => cleaningUp(trial));
}

async function tryArcTab(lab: RawEventClient, findings: Findings): Promise<void> {
  await findings.addEach(lab, { 'restoring the selection': selectionKept, 'hidden tabs': hiddenTabs });
  await findings.add('input while hidden', () => hiddenInput(lab));
  // Where not even a selected tab answers, every later check would only wait to fail.
  if (!(await findings.add('selecting', () => selecting(lab)))) return;
  await findings.addEach(lab, { 'switching space': focusing, 'script results': results, 'other window': otherWindow });
  await findings.addEach(lab.trial, TOOL_PROBES);
  await findings.addEach(lab, { 'loading tab': loadingTab, 'blank page': blankPage, "Arc's own page": arcPage });
}

async function tryArc(lab: RawEventClient, findings: Findings): Promise<void> {
  const { trial } = lab;
  await findings.add('worker', () => worker(lab));
  const isOpen = await findings.add('opening', () => lab.noteSelections().then(() => opening(trial)));
  const isAddressed = isOpen && (await findings.add('addressing by id', () => addressing(lab)));
  if (isAddressed) await tryArcTab(lab, findings);
  if (trial.session.tabs.ids.length === 0) return;

  // Whether this worked is told by the last check; the tab is closed either way.
  await lab.putSelectionBack().catch(() => undefined);
  const isClosed = await findings.add('cleaning up', () => cleaningUp(trial));
  if (isClosed && isAddressed) await findings.add('closed tab', () => closedTab(lab));
  await findings.add('selection at the end', () => selectionKept(lab));
  findings.checks.push({ name: 'left alone', ...untried(LEFT_ALONE) });
}

/** Works only in tabs of its own. No finding holds an id, title or address of the person's. */
export async function checkLive(runtime: Runtime): Promise<Check[]> {
  const trial = new LiveCheckRun(runtime, await startSite());
  const lab = runtime.host.driver.name === 'arc' ? new RawEventClient(trial) : undefined;
  const findings = new Findings();
  try {
    await (lab ? tryArc(lab, findings) : tryChromium(trial, findings));
    return findings.checks;
  } finally {
    trial.site.stop();
    await lab?.arc.bridge.pool.close();
  }
}
