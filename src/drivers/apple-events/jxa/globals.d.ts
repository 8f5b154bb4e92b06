// All of JXA that the worker may use: each member has been seen working against Arc (docs/arc.md).
// Specifiers are lazy. Every call below, and every `length`, is one Apple Event.

interface ArcTab {
  id(): string;
  title(): string | null;
  get url(): () => string | null;
  set url(url: string | (() => string | null));
  location(): string;
  loading(): boolean;
  execute(options: { javascript: string }): unknown;
}

interface NewTab {
  readonly isNewTab: unique symbol;
}

interface TabContainer {
  id(): string[];
  push(tab: NewTab): void;
}

interface ArcSpace {
  id(): string;
  title(): string;
  tabs: TabContainer;
}

interface ArcWindow {
  id(): string;
  name(): string;
  visible(): boolean;
  activeTab: { id(): string };
  activeSpace: { id(): string };
  spaces: ArrayLike<ArcSpace>;
  tabs: TabContainer & Record<'title' | 'url' | 'location', () => (string | null)[]> & { byId(id: string): ArcTab };
}

interface Arc extends Record<'select' | 'close' | 'reload' | 'stop', (tab: ArcTab) => void> {
  running(): boolean;
  launch(): void;
  activate(): void;
  version(): string;
  windows: ArrayLike<ArcWindow> & { byId(id: string): ArcWindow };
  tabs: Pick<TabContainer, 'push'>;
  Tab(properties: { url: string }): NewTab;
  make(what: { new: 'window' }): void;
  focus(space: ArcSpace): void;
}

interface NSData {
  /** A string, as JXA gives it. */
  length: string;
}

interface NSString {
  js: string;
  dataUsingEncoding(encoding: number): NSData;
}

declare function Application(name: 'Arc'): Arc;

declare const ObjC: {
  import(framework: 'Foundation' | 'CoreGraphics'): void;
  castRefToObject(ref: unknown): unknown;
  deepUnwrap(object: unknown): unknown;
};

declare const $: {
  (text: string): NSString;
  NSUTF8StringEncoding: number;
  NSString: { alloc: { initWithDataEncoding(data: NSData, encoding: number): NSString } };
  NSFileHandle: {
    fileHandleWithStandardInput: { availableData: NSData };
    fileHandleWithStandardOutput: { writeData(data: NSData): void };
  };
  CGWindowListCopyWindowInfo(options: number, relativeTo: number): unknown;
};
