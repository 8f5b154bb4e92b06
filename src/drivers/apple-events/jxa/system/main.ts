// Questions for macOS itself. They send no Apple Event, so they launch no app and need no permission.

type NSObject = { readonly kind: 'NSObject' };

declare function Application(name: string): unknown;
declare const ObjC: { import(framework: 'Foundation' | 'AppKit'): void; unwrap(text: NSObject): string | undefined };
declare const $: {
  NSURL: { URLWithString(url: string): NSObject };
  NSWorkspace: { sharedWorkspace: { URLForApplicationToOpenURL(url: NSObject): NSObject } };
  NSBundle: { bundleWithURL(url: NSObject): { bundleIdentifier: NSObject } };
};

/** The bundle id of the app that would open a link. Nothing is opened. */
export function defaultBrowser(): string | undefined {
  ObjC.import('Foundation');
  ObjC.import('AppKit');
  const app = $.NSWorkspace.sharedWorkspace.URLForApplicationToOpenURL($.NSURL.URLWithString('https://example.com'));
  return ObjC.unwrap($.NSBundle.bundleWithURL(app).bundleIdentifier);
}

function isInstalled(name: string): boolean {
  try {
    Application(name);
    return true;
  } catch {
    return false;
  }
}

/** Those of the apps that are installed, one a line. */
export function installedApps(names: string[]): string {
  return names.filter(isInstalled).join('\n');
}
