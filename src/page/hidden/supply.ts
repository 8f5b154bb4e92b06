import { Lease } from '../actions/lease.ts';
import { revealingAnimations } from '../dom/animations.ts';
import { clearDomCaches } from '../dom/cache.ts';
import { isPageHidden, type Root, selectAll } from '../dom/nodes.ts';
import { scopesIn } from '../dom/roots.ts';
import type { FrameSupply } from '../protocol.ts';
import { forgetAnimations, playAnimations } from './animations.ts';
import { announceClosedDialogs, watchIfModal } from './dialogs.ts';
import { FrameClock } from './frame-clock.ts';
import { activateNewContent } from './new-content.ts';
import { type ShimInstaller, Shims } from './shims.ts';

/*
 * A hidden tab gets no frames from the browser. In a session's own tab the library runs them: one before each command,
 * and others as the page asks for them, until the host has been silent for the length of the lease.
 */

const LEASE_MS = 4_000;
const ALL_MUTATIONS = { subtree: true, childList: true, attributes: true, characterData: true };

const lease = new Lease();
let shims: Shims | undefined;
let clock: FrameClock | undefined;
let isSupplying = false;
let isInFrame = false;
let isFrameWanted = false;
let roots: Root[] = [];
let hasNewContent = true;

const changes = new MutationObserver((records) => {
  if (records.some(({ addedNodes }) => addedNodes.length > 0)) noteNewContent();
  for (const { attributeName, target } of records) if (attributeName === 'open') watchIfModal(target as Element);
  clock?.request();
});

function noteNewContent(): void {
  hasNewContent = true;
  // A new frame keeps its first window for a document of the same origin, so the shims precede that one's scripts.
  shims?.order('adopt');
}

function noteLoad(): void {
  noteNewContent();
  clock?.request();
}

function noteFrameWanted(): void {
  isFrameWanted = true;
  clock?.request();
}

function stopIfShown(): void {
  if (isPageHidden()) return;
  lease.end();
  forgetAnimations();
  removeEventListener('visibilitychange', stopIfShown, true);
}

lease.hold((signal) => {
  isSupplying = true;
  clock ??= new FrameClock(supplyFrame);
  noteNewContent();
  document.addEventListener('load', noteLoad, { capture: true, signal });
  addEventListener('visibilitychange', stopIfShown, true);
});
lease.onEnd(() => {
  isSupplying = false;
  roots = [];
  changes.disconnect();
  clock?.stop();
  shims?.order('stop');
});

function takeInNewContent(): void {
  if (!hasNewContent) return;
  hasNewContent = false;
  roots = scopesIn() as Root[];
  for (const root of roots) {
    changes.observe(root, ALL_MUTATIONS);
    selectAll(root, 'dialog').forEach(watchIfModal);
    activateNewContent(root);
  }
}

/** Gives true if the frame called into the page. */
function supplyFrame(): boolean {
  if (!isSupplying || isInFrame || !isPageHidden()) return false;
  isInFrame = true;
  isFrameWanted = false;
  try {
    const hasRun = [playAnimations(roots), announceClosedDialogs(), shims?.runFrame()].includes(true);
    if (hasRun) clearDomCaches();
    if (hasRun) clock?.request();
    return hasRun;
  } finally {
    isInFrame = false;
  }
}

/**
 * Runs a frame before a command in a session's own tab. Gives false if the command should be sent again with `install`:
 * the shims are missing, or the page has only now been given what it waited for, and needs a moment to show it.
 */
export function prepareHiddenTab(install: ShimInstaller | undefined): boolean {
  if (!isPageHidden()) return true;
  if (install) shims ??= new Shims(install, noteFrameWanted);
  if (!shims) return false;
  const wasSupplying = isSupplying;
  lease.renew(LEASE_MS);
  takeInNewContent();
  const hasRun = supplyFrame();
  clock?.startBurst();
  return wasSupplying || !hasRun || install !== undefined;
}

/**
 * Runs a frame now if the tab is hidden: animations end, and the page's frame callbacks and observers are called. In a
 * tab of the person's it only skips the short animations that would keep an element from being seen.
 */
export function runFrame(): void {
  if (!isPageHidden()) return;
  if (isSupplying) supplyFrame();
  else for (const animation of revealingAnimations()) animation.finish();
  clearDomCaches();
}

/** The page has asked for a frame that it has not been given yet. */
export function awaitsSuppliedFrame(): boolean {
  return isSupplying && isFrameWanted;
}

export function frameSupply(): FrameSupply | undefined {
  return isSupplying ? shims?.supply : undefined;
}
