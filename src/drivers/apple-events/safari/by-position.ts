import type { Deadline } from '../../../core/deadline.ts';
import type { DriverContext } from '../context.ts';
import { ifGone } from '../errors.ts';
import type { Expectation } from '../jxa/safari/expectation.ts';
import { cannotAnswer, cannotBeSure, onlyByPosition } from './errors.ts';
import { asListed, type TabRecord } from './evidence.ts';
import { hasMark } from './scripts.ts';
import { addressOf } from './survey.ts';
import type { Located, Tabs } from './tabs.ts';

/** How long tabs that keep moving, or a person who keeps typing, are waited for. */
const MAX_WAIT_MS = 8_000;

/** Longer than it takes from pressing a key or a button to having closed or opened a tab. */
const MIN_IDLE_MS = 1_000;

type Change = { name: 'close' | 'select' } | { name: 'setUrl'; url: string };

const VERBS = { close: 'close', select: 'select', setUrl: 'navigate' };

/** What the tab in that place must show just before it is changed. Throws if nothing could show that it is the one. */
function expectationOf({ dialect }: DriverContext, record: TabRecord, located: Located, change: Change): Expectation {
  if (located.kind === 'found') return { script: hasMark(located.facts.mark) };
  // A page that has a mark must show it, and one that does not answer may be asking about unsaved work.
  const hasPage = record.identity.kind === 'marked' || located.noAnswer === 'no-reply';
  if (hasPage && change.name !== 'select') throw cannotAnswer(dialect, located.noAnswer);
  const { row, survey } = located;
  const isTagged = record.identity.kind === 'opened' && row.tag !== undefined && row.tag === record.identity.tag;
  if (!isTagged && (row.url !== asListed(record.url) || survey.withUrl(row.url).length > 1)) {
    throw cannotBeSure(VERBS[change.name], 'this one runs no script and has no address of its own to be known by');
  }
  return { urls: survey.rows.filter(({ windowId }) => windowId === row.windowId).map(({ listedUrl }) => listedUrl) };
}

/** A tab can move after any check, and a close or a navigation that meets another loses the person's work. */
export function requireRiskAccepted(
  { dialect, settings }: DriverContext,
  located: Located,
  verb: 'close' | 'navigate',
) {
  if (settings.safariByPosition) return;
  if (located.kind === 'silent' && located.noAnswer !== 'no-page') throw cannotAnswer(dialect, located.noAnswer);
  throw onlyByPosition(verb);
}

/**
 * Sends one of the events that can name a tab only by its position. The worker checks the tab with the event before.
 * Nobody must move a tab in between, so other agents wait, and the person must have left the Mac alone for a moment.
 * That makes a miss rare and does not rule it out, so any change but a selection needs `requireRiskAccepted` first.
 */
export async function changeByPosition(
  context: DriverContext,
  tabs: Tabs,
  record: TabRecord,
  change: Change,
  deadline: Deadline,
): Promise<Located> {
  const { bridge, agentWindow } = context;
  const { name, ...details } = change;
  // Selecting another tab would lose nothing, and would be noticed.
  const idleMs = name === 'select' ? undefined : MIN_IDLE_MS;
  const attempt = async () => {
    const located = await tabs.locate(record, deadline);
    const expected = { ...expectationOf(context, record, located, change), idleMs };
    const args = { ...addressOf(located.row), ...details, expected };
    return bridge.change(name, args, deadline).then(() => located, ifGone);
  };
  const changed = await deadline.within(MAX_WAIT_MS).poll(() => agentWindow.withLock(deadline, attempt));
  if (changed) return changed;
  throw cannotBeSure(VERBS[name], 'the person is using the Mac or the tabs keep moving');
}
