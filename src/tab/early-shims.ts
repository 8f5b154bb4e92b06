import { ignore } from '../core/errors.ts';
import type { Tab } from './tab.ts';

const shimmedTabs = new WeakSet<Tab>();

/**
 * `isLoading` for a call that waits out a load. A hidden tab never runs what its page asked for before the shims were
 * in place, so they go in as soon as the new document answers. If that fails, they go in after the load.
 */
export async function isStillLoading(tab: Tab): Promise<boolean> {
  const isLoading = await tab.isLoading();
  if (isLoading && tab.suppliesFrames && !shimmedTabs.has(tab)) await sendShims(tab).catch(ignore);
  return isLoading;
}

async function sendShims(tab: Tab): Promise<void> {
  if (!(await tab.link.answersFromNewDocument?.(tab.deadline))) return;
  shimmedTabs.add(tab);
  await tab.mainFrame.request('ping', undefined, { failIfLoading: true, isNewDocument: true });
  tab.invalidatePage();
}
