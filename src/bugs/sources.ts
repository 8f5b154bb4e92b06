import { ToolError } from '../core/errors.ts';
import { gatherEvidence } from '../flows/evidence.ts';
import { FLOW_VERSION, type Flow, MAX_STEPS } from '../flows/format.ts';
import { PasswordNames, seemsToBePassword, typedPasswordsIn } from '../flows/passwords.ts';
import { stepsFromJournal } from '../flows/recording.ts';
import type { CallTool, Outcome } from '../flows/runner.ts';
import { STEP_TOOLS } from '../flows/steps.ts';
import { escapeVariables } from '../flows/variables.ts';
import { type JournalEntry, whatTookEffect } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { type Account, observe, type Scene, sceneOf } from './scene.ts';

type Failed = Pick<Required<Outcome>, 'failure' | 'evidence'>;

function tabsOf(entries: JournalEntry[]): string[] {
  return [...new Set(entries.flatMap(({ tabId, newTabId }) => [tabId ?? [], newTabId ?? []].flat()))];
}

/** A resolved flow up to its failure, with a name in place of each password that it holds in clear. */
function accountOf(session: Session, flow: Flow, { failure, evidence }: Failed): Account {
  const typed = typedPasswordsIn(session.journal.entries);
  const names = new PasswordNames(session.host.secrets);
  const steps = structuredClone(flow.steps.slice(0, failure.failedIndex + 1));
  for (const step of steps) {
    names.conceal(step, (selector, value) => typed.has(value) || seemsToBePassword(selector, value));
  }
  return { flow: { ...flow, steps: steps.map(escapeVariables) }, failure, evidence, passwords: names.values };
}

/** For the runner's `onFailure`, where `session` is the flow's alone. */
export async function sceneOfFlow(session: Session, callTool: CallTool, flow: Flow, failed: Failed, tabId?: string) {
  const ask = async (tool: string, args: object) => (await callTool(tool, { ...args, tab_id: tabId ?? 'none' })).result;
  const observed = await observe(session, { tabIds: tabsOf(session.journal.entries), ask });
  return sceneOf(session, accountOf(session, flow, failed), observed);
}

/** The calls on the tab of the failure, and on the tabs that opened it, which led up to it. */
function leadUpTo(failed: JournalEntry, earlier: JournalEntry[]): JournalEntry[] {
  const tabIds = new Set([failed.tabId]);
  for (const { tabId, newTabId } of earlier.toReversed()) if (newTabId && tabIds.has(newTabId)) tabIds.add(tabId);
  return [...whatTookEffect(earlier).filter((entry) => tabIds.has(entry.tabId)), failed];
}

/** The session's newest failed call. Nothing is done again: the tabs are only looked at. */
export async function sceneOfSession(session: Session, callTool: CallTool, name: string): Promise<Scene> {
  const entries = session.journal.entries.filter(({ tool }) => STEP_TOOLS.has(tool));
  const index = entries.findLastIndex(({ failure }) => failure);
  const [failed, next] = [entries[index], entries[index + 1]];
  if (!failed?.failure) {
    const advice = 'Call expect with what should be true, so that it fails, and capture again. Or give a run_id.';
    throw new ToolError('not_found', `Nothing has failed in this session. ${advice}`);
  }
  const leadUp = leadUpTo(failed, entries.slice(0, index));
  const { steps, leftOut, passwords } = stepsFromJournal(leadUp, session);
  if (leftOut.length > stepsFromJournal(leadUp.slice(0, -1), session).leftOut.length) {
    const advice = 'Make it fail with a selector such as role= or text=, and capture again.';
    throw new ToolError('unsupported', `The failed call cannot be replayed: ${leftOut.at(-1)} ${advice}`);
  }
  if (steps.length > MAX_STEPS) {
    throw new ToolError('unsupported', `More than ${MAX_STEPS} steps led to the failure. Reach it in a new tab.`);
  }

  const look = (tool: string, args: object) => callTool(tool, { ...args, tab_id: failed.tabId });
  const evidence = await gatherEvidence(look);
  evidence.missing.push(...leftOut.map((reason) => `A step: ${reason}`));
  if (next) evidence.missing.push('The page as it was at the failure: the outline and the screenshot are from later.');
  const ask = async (tool: string, args: object) => (await look(tool, args)).result;
  const observed = await observe(session, { tabIds: tabsOf(leadUp), until: next?.time, ask });
  const flow: Flow = { version: FLOW_VERSION, name, steps };
  return sceneOf(session, { flow, failure: failed.failure, evidence, passwords }, observed);
}
