import { ToolError } from '../core/errors.ts';
import { type CallInTab, gatherEvidence } from '../flows/evidence.ts';
import { FLOW_VERSION, type Flow, MAX_STEPS } from '../flows/format.ts';
import { PasswordNames, seemsToBePassword, typedPasswordsIn } from '../flows/passwords.ts';
import { stepsFromJournal } from '../flows/recording.ts';
import type { FailedFlow } from '../flows/runner.ts';
import { STEP_TOOLS } from '../flows/steps.ts';
import { escapeVariables } from '../flows/variables.ts';
import { type JournalEntry, whatTookEffect } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { collectBug } from './collect.ts';
import type { Bug } from './format.ts';

function tabsOf(entries: JournalEntry[]): string[] {
  return [...new Set(entries.flatMap(({ tabId, newTabId }) => [tabId ?? [], newTabId ?? []].flat()))];
}

/** Keeps the flow up to its failure, and replaces each password that it holds in clear with a secret's name. */
export async function bugFromFlow({ flow, failure, evidence, session, call }: FailedFlow): Promise<Bug> {
  const { entries } = session.journal;
  const typed = typedPasswordsIn(entries);
  const names = new PasswordNames(session.host.secrets);
  const steps = structuredClone(flow.steps.slice(0, failure.failedIndex + 1));
  for (const step of steps) {
    names.conceal(step, (selector, value) => typed.has(value) || seemsToBePassword(selector, value));
  }
  const details = { flow: { ...flow, steps: steps.map(escapeVariables) }, failure, evidence, passwords: names.values };
  return collectBug(session, details, { tabIds: tabsOf(entries), call });
}

/** The calls that led to a failure: those on its tab, and on the tabs that opened that tab. */
function leadUpTo(failed: JournalEntry, earlier: JournalEntry[]): JournalEntry[] {
  const tabIds = new Set([failed.tabId]);
  for (const { tabId, newTabId } of earlier.toReversed()) if (newTabId && tabIds.has(newTabId)) tabIds.add(tabId);
  return [...whatTookEffect(earlier).filter((entry) => tabIds.has(entry.tabId)), failed];
}

/** Captures the session's newest failed call. It only reads the tabs, and repeats no action. */
export async function bugFromSession(session: Session, callTool: CallInTab, name: string): Promise<Bug> {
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

  const call: CallInTab = (tool, args) => callTool(tool, { ...args, tab_id: failed.tabId });
  const evidence = await gatherEvidence(call);
  evidence.missing.push(...leftOut.map((reason) => `A step: ${reason}`));
  if (next) evidence.missing.push('The page as it was at the failure: the outline and the screenshot are from later.');
  const flow: Flow = { version: FLOW_VERSION, name, steps };
  const scope = { tabIds: tabsOf(leadUp), until: next?.time, call };
  return collectBug(session, { flow, failure: failed.failure, evidence, passwords }, scope);
}
