import type { Deadline } from '../../core/deadline.ts';
import { ignore, tolerate } from '../../core/errors.ts';
import type { DevToolsTab } from './tab.ts';

/** Chromium draws a new document when it has text or an image to show, and otherwise after half a second. */
const MAX_WAIT_MS = 1_500;
const HAS_PAINTED = {
  source: () => `String(performance.getEntriesByName('first-contentful-paint').length > 0)`,
  changesPage: false,
};

/** By tab, the count of commits at which its document was last waited for. */
const awaitedCommits = new WeakMap<DevToolsTab, number>();

async function waitForFrame(tab: DevToolsTab, deadline: Deadline): Promise<void> {
  if ((await tab.evaluate(HAS_PAINTED, deadline)) === 'true') return;
  // No event tells of a frame that has no such content, but a capture is answered only once there is one.
  const capture = () => tab.session.send('Page.captureScreenshot', { format: 'jpeg', quality: 0 }).catch(ignore);
  await tab.awaitReply(capture, deadline, { replyTimeoutMs: MAX_WAIT_MS });
}

/**
 * Chromium drops presses of the mouse, without a word, until a document's first frame. The server's own browser is started
 * with that turned off. This gives false if the tab leaves the document meanwhile.
 */
export async function waitForFirstFrame(tab: DevToolsTab, deadline: Deadline): Promise<boolean> {
  const { state } = tab.events;
  const { commits } = state;
  if (tab.browser.isOwn || awaitedCommits.get(tab) === commits) return true;
  await waitForFrame(tab, deadline).catch(tolerate('tab_loading', 'tab_unresponsive'));
  awaitedCommits.set(tab, commits);
  return state.commits === commits;
}
