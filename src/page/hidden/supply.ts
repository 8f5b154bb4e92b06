import { Lease } from '../actions/lease.ts';
import { revealingAnimations } from '../dom/animations.ts';
import { clearDomCaches } from '../dom/cache.ts';
import { isPageHidden } from '../dom/nodes.ts';
import type { FrameSupply } from '../protocol.ts';
import { forgetAnimations, playAnimations } from './animations.ts';
import { announceClosedDialogs } from './dialogs.ts';
import { FrameClock } from './frame-clock.ts';
import { PageWatch } from './page-watch.ts';
import { type ShimInstaller, Shims } from './shims.ts';

/*
 * A hidden tab gets no frames from the browser. In a session's own tab the library runs them: one before each command,
 * and others as the page asks for them, until the host has been silent for the length of the lease.
 */

const LEASE_MS = 4_000;

const lease = new Lease();
let shims: Shims | undefined;
let clock: FrameClock | undefined;
/** Set for as long as frames are being supplied. */
let watch: PageWatch | undefined;
let isInFrame = false;
let isFrameWanted = false;
let hasChanged = false;

function noteChange(): void {
  hasChanged = true;
  // A new frame keeps its first window for a document of the same origin, so the shims precede that one's scripts.
  shims?.order('adopt');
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
  clock ??= new FrameClock(supplyFrame);
  watch = new PageWatch(noteChange, signal);
  shims?.order('adopt');
  addEventListener('visibilitychange', stopIfShown, true);
});
lease.onEnd(() => {
  watch = undefined;
  clock?.stop();
  shims?.order('stop');
});

/** Gives true if the frame called into the page. */
function supplyFrame(): boolean {
  if (!watch || isInFrame || !isPageHidden()) return false;
  isInFrame = true;
  isFrameWanted = false;
  hasChanged = false;
  try {
    const hasRun = [playAnimations([...watch.roots]), announceClosedDialogs(), shims?.runFrame()].includes(true);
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
  const wasSupplying = watch !== undefined;
  lease.renew(LEASE_MS);
  watch?.searchNewContent();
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
  if (watch) supplyFrame();
  else for (const animation of revealingAnimations()) animation.finish();
  clearDomCaches();
}

/** Like `runFrame`, but free where the frame before the command has left nothing to do. */
export function runFrameIfNeeded(): void {
  watch?.flush();
  if (!watch || hasChanged || isFrameWanted) runFrame();
}

/** The page has asked for a frame that it has not been given yet. */
export function awaitsSuppliedFrame(): boolean {
  return watch !== undefined && isFrameWanted;
}

export function frameSupply(): FrameSupply | undefined {
  return watch && shims?.supply;
}
