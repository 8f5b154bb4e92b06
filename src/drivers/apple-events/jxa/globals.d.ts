// The part of JXA that the worker may use, whatever the browser. Each dialect declares its own dictionary.

interface App {
  /** The one member that sends no event, and so does not launch the app. */
  running(): boolean;
  launch(): void;
  activate(): void;
  version(): string;
}

interface NSData {
  /** A string, as JXA gives it. */
  length: string;
}

interface NSString {
  js: string;
  dataUsingEncoding(encoding: number): NSData;
}

declare function Application(name: string): App;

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
