import { ADD_DEVTOOLS, ignore, toFailure } from '../../core/errors.ts';
import { isErrorPage } from '../../core/origins.ts';
import { joinNotes } from '../../core/text.ts';
import type { TabInfo } from '../../drivers/driver.ts';
import type { ActionResult, ActionRun } from '../../tab/action.ts';
import { checkAddress, type Tab } from '../../tab/tab.ts';
import type { Call } from '../call.ts';
import { HIDDEN_NOTES, hiddenNote } from './hidden-note.ts';
import { DIALOG_NOTE, openTab, UNSEEN_DOWNLOAD_NOTE } from './opening.ts';

const NOTHING_YET =
  'Nothing on the page has changed yet. If something should, wait for it with expect; do not repeat the action.';
const UNWATCHED_NOTE =
  "If you expected a window or a file chooser, none opened. Under this page's Content Security Policy, that needs " +
  "the person's own click, or DevTools.";
const STILL_BUSY_NOTE =
  'The page was still busy, so more may follow. Wait for what you need with expect; do not repeat the action.';
/** Advice that holds for every call on a document, which a brief reply gives once. */
export const STANDING_NOTES = [...HIDDEN_NOTES, NOTHING_YET, UNWATCHED_NOTE, STILL_BUSY_NOTE];
const NEW_TAB_LOAD_MS = 1_000;
/** Long enough to tell a link that gives no page from one that is slow to start. */
const LINK_LOAD_MS = 2_000;

const NOTES_BY_INTERRUPTION = {
  navigation: undefined,
  loading: 'The tab is loading. Call wait_for_load; do not repeat the action.',
  dialog: DIALOG_NOTE,
  closing: 'The page then closed its tab.',
};

/** Imitated input cannot open a tab, so the page hands over the link's address and the driver opens it. Null is a download. */
async function openLink(call: Call, url: string) {
  // A page that shares its world with the library can name any address here.
  if (!/^https?:/.test(url)) return undefined;
  await checkAddress(call.session.host.rules, url);
  // A copy, so that the call's own tab stays the one that was acted on.
  const opening = { ...call };
  const request = { url, load: { untilLoaded: true, timeoutMs: LINK_LOAD_MS, allowsDownload: true } };
  const opened = await openTab(opening, request, async () => ({})).catch((error: unknown) => {
    if (opening.newTabId === undefined) throw error;
    return { tab: toFailure(error).tab as (TabInfo & { mine: boolean }) | undefined };
  });
  call.newTabId = opening.newTabId;
  call.raised = opening.raised;
  return opened.tab;
}

/** Makes a tab that the page opened one of the session's own. */
async function adoptNewTab(call: Call, opener: Tab, id: string | undefined) {
  if (id === undefined) return undefined;
  const { session, deadline } = call;
  await session.tabs.add(id);
  call.newTabId = id;
  const { selectionKeeper } = session.host.driver;
  if (selectionKeeper) call.raised = true;
  await selectionKeeper?.restore(opener.link, id).catch(ignore);
  const wait = deadline.within(NEW_TAB_LOAD_MS);
  const describeOnceItHasAddress = async () => {
    const info = await session.host.driver.describeTab(id, deadline);
    return (info.url && info.url !== 'about:blank') || wait.expired ? session.present(info) : undefined;
  };
  return wait.poll(describeOnceItHasAddress).catch(ignore);
}

async function navigationOf(tab: Tab, run: ActionRun) {
  const { before, interruptedBy } = run;
  if (interruptedBy === 'loading' || interruptedBy === 'dialog' || interruptedBy === 'closing') {
    tab.invalidatePage();
    return undefined;
  }
  if (run.frame !== tab.mainFrame) await tab.mainFrame.call('ping', undefined);
  const { page } = tab;
  if (!before || !page || (page.documentId === before.documentId && page.url === before.url)) return undefined;
  const hasFailed = isErrorPage(page.url);
  return { from: before.url, to: hasFailed ? (await tab.info()).url : page.url, failed: hasFailed || undefined };
}

/** Why an action that should have changed the page may not have. */
function noChangeNote(tab: Tab, { hasMutated, isUnwatched }: ActionResult): string | undefined {
  return joinNotes(
    hiddenNote(tab),
    hasMutated ? 'The page changed, but not in its text or its controls.' : NOTHING_YET,
    isUnwatched && !tab.link.input && UNWATCHED_NOTE,
  );
}

/** Tells what an action caused. What did not happen is left out. */
export async function reportAction(
  call: Call,
  tab: Tab,
  run: ActionRun,
  outcome: ActionResult,
  expectsChange: boolean,
) {
  const { note: ownNote, ...result } = outcome.result as { note?: string; focused?: string; selectedChars?: number };
  const { trusted, settled, dialog, linkToOpen, isDownloading = false } = outcome;
  const { interruptedBy } = run;
  const navigated = await navigationOf(tab, run);
  const newTab = linkToOpen
    ? await openLink(call, linkToOpen)
    : await adoptNewTab(call, tab, await run.effects.newTabId());
  // A redirect or a service worker can take a new tab there unseen.
  if (newTab && call.session.isRefused(newTab.url)) await checkAddress(call.session.host.rules, newTab.url);
  const gaveNoPage = newTab === null;
  const download = await run.effects.download(isDownloading, run.frame.link.frames?.id);
  const changes = navigated?.failed ? undefined : outcome.changes;
  const hadEffect =
    changes || navigated || linkToOpen || newTab || download || interruptedBy || isDownloading || result.focused;
  const lacksChange =
    expectsChange && !hadEffect && !result.selectedChars && tab.notices.isEmpty && !outcome.windowNote;
  const note = joinNotes(
    ownNote,
    ...(outcome.notes ?? []),
    gaveNoPage ? UNSEEN_DOWNLOAD_NOTE : outcome.windowNote,
    tab.notices.awaitedNote,
    interruptedBy && NOTES_BY_INTERRUPTION[interruptedBy],
    expectsChange && changes && !settled && !interruptedBy && STILL_BUSY_NOTE,
    navigated?.failed && 'The new page could not be loaded.',
    isDownloading && !tab.link.events && `A download began, which cannot be followed. ${ADD_DEVTOOLS}`,
    lacksChange && noChangeNote(tab, outcome),
  );
  const unverified = gaveNoPage && {
    /** It is false if the input was sent but its effect could not be checked. */
    verified: false,
  };
  return {
    ...(result as object),
    ...unverified,
    /** The page got real input. It is false where a script imitated the input. */
    trusted,
    /** The page had come to rest when the result was taken. */
    settled,
    /** How the page's outline differs from before the action. */
    changes,
    /** The action took the tab to another page or address. */
    navigated,
    /** The tab that the action opened. */
    newTab: newTab ?? undefined,
    dialog,
    /** The download that the action started. */
    download,
    note,
  };
}
