import { createRequire } from 'node:module';
import type { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { joinNotes, plural, withNotes } from '../../core/text.ts';
import type { Audit } from '../../page/accessibility/audit.ts';
import type { Target } from '../../page/protocol.ts';
import { newPromiseId, pollPromise } from '../../tab/script.ts';
import { find } from '../../tab/search.ts';
import type { Tab } from '../../tab/tab.ts';
import { retry } from './retry.ts';

const MAX_AUDIT_MS = 30_000;

/** The page's `AxeScript`. It also hides `define`, so that axe-core does not join a page's module loader. */
async function readAxeScript(): Promise<string> {
  const source = await readText(createRequire(import.meta.url).resolve('axe-core/axe.min.js'));
  return `function(window,module,setTimeout,define){${source}\n}`;
}

async function auditOnce(tab: Tab, { selector, nth, exact }: Partial<Target>, payload: string): Promise<Audit> {
  const promiseId = newPromiseId();
  const options = { payload, replyTimeoutMs: MAX_AUDIT_MS };
  const { frame, value } = await find(tab, 'audit', { selector, nth, exact, promiseId }, options);
  const settled = await pollPromise(tab, promiseId, value, tab.deadline.within(MAX_AUDIT_MS), frame);
  if (!settled)
    throw new ToolError('timed_out', 'axe-core did not finish in time. Give a selector for a part of the page.');
  if ('error' in settled) throw new ToolError('script_error', `axe-core could not check the page: ${settled.error}`);
  return settled.value;
}

function uncheckedNote({ skippedFrames, undecided }: Audit): string | undefined {
  return joinNotes(
    skippedFrames > 0 && `The inside of ${plural(skippedFrames, 'cross-origin frame')} was not checked.`,
    undecided.length > 0 && `axe-core could not decide these rules, which need a person: ${undecided.join(', ')}.`,
  );
}

/** Waits until axe-core finds no violation. Gives a note on what it could not check. */
export async function expectAccessible(tab: Tab, target: Partial<Target>, wait: Deadline) {
  const payload = await readAxeScript();
  const attempt = async () => {
    // Asked first, as the page may finish loading right after the check.
    await tab.mainFrame.call('ping', undefined);
    return { isPartial: tab.page?.readyState === 'loading', ...(await auditOnce(tab, target, payload)) };
  };
  const audit = await retry(wait, attempt, ({ isPartial, violations }) => !isPartial && violations.length === 0);
  const { violations, facts } = audit;
  if (violations.length === 0) {
    if (!audit.isPartial) return uncheckedNote(audit);
    throw new ToolError('tab_loading', 'Only a part of the page has loaded. Call wait_for_load or stop_loading.');
  }
  const ids = violations.map(({ id }) => id).join(', ');
  const error = `${target.selector ?? 'The page'} breaks ${plural(violations.length, 'accessibility rule')}: ${ids}.`;
  throw new ToolError('expectation_failed', withNotes(error, uncheckedNote(audit)), {
    expected: { accessible: true },
    actual: { violations },
  }).because({ code: 'inaccessible', text: ids, elements: facts });
}
