// What the worker asks of macOS itself. None of it sends the browser an Apple Event.

import type { Instance } from './protocol.ts';

declare const ObjC: {
  import(framework: 'CoreGraphics' | 'AppKit'): void;
  castRefToObject(ref: unknown): unknown;
  deepUnwrap(object: unknown): ScreenWindow[];
};
declare const $: {
  CGWindowListCopyWindowInfo(options: number, relativeTo: number): unknown;
  CGEventSourceSecondsSinceLastEventType(source: number, type: number): number;
  NSRunningApplication: {
    runningApplicationsWithBundleIdentifier(id: string): { count: string };
    runningApplicationWithProcessIdentifier(pid: number): { activationPolicy?: string };
  };
};
declare const Application: {
  currentApplication(): {
    includeStandardAdditions: boolean;
    displayNotification(text: string, options: { withTitle: string }): void;
  };
};

const ON_SCREEN_WITHOUT_DESKTOP = 17;
const HARDWARE_EVENTS = 1;
const LEFT_CLICK = 1;
const KEY_DOWN = 10;
/** The activation policy of an app that has a Dock icon. */
const REGULAR_APP = 0;

interface ScreenWindow {
  kCGWindowOwnerName?: string;
  kCGWindowName?: string;
  kCGWindowLayer: number;
  kCGWindowNumber: number;
}

/** The CoreGraphics windows that could be the browser's, by title: its own window id means nothing there. */
export function screenWindows(appName: string, title: string) {
  ObjC.import('CoreGraphics');
  const entries = ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(ON_SCREEN_WITHOUT_DESKTOP, 0)));
  const ofApp = entries.filter((entry) => entry.kCGWindowOwnerName === appName && entry.kCGWindowLayer === 0);
  return {
    numbers: ofApp.filter((entry) => entry.kCGWindowName === title).map((entry) => entry.kCGWindowNumber),
    hasTitles: ofApp.length === 0 || ofApp.some((entry) => entry.kCGWindowName),
  };
}

/** Whether events still go to the process that the host found: it runs or, if none was found, it has no rival. */
export function isCurrent({ pid, bundleId }: Instance): boolean {
  ObjC.import('AppKit');
  const apps = $.NSRunningApplication;
  if (pid === undefined) return !bundleId || Number(apps.runningApplicationsWithBundleIdentifier(bundleId).count) <= 1;
  return Number(apps.runningApplicationWithProcessIdentifier(pid)?.activationPolicy ?? -1) === REGULAR_APP;
}

/** These work whether or not the browser runs. */
export const SYSTEM_OPERATIONS = {
  /** Since the person last typed or clicked. The clock for any kind of input is reported to stick at 0. */
  idleMs(): number {
    ObjC.import('CoreGraphics');
    const seconds = [KEY_DOWN, LEFT_CLICK].map((type) =>
      $.CGEventSourceSecondsSinceLastEventType(HARDWARE_EVENTS, type),
    );
    return Math.min(...seconds) * 1000;
  },
  notify({ title, message }: { title: string; message: string }): void {
    const osascript = Application.currentApplication();
    osascript.includeStandardAdditions = true;
    osascript.displayNotification(message, { withTitle: title });
  },
};
