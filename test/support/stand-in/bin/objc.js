import { isUtf8 } from 'node:buffer';
import { readSync } from 'node:fs';

const UTF8 = 4;
const ON_SCREEN_WITHOUT_DESKTOP = 17;

// A pipe hands over whatever has arrived, so a reader must cope with a line, or a character, cut anywhere.
const CHUNK_SIZES = [1, 7, 61, 4096, 2, 509, 16_384, 65_536];

/** JXA's `ObjC` and `$`. */
export function createBridge({ refuse, strict, withExactArguments, copyIntoRealm }, ask, writeOutput) {
  const wrapped = new WeakMap();
  let reads = 0;

  function wrap(kind, value, members = {}) {
    const object = strict(kind, members);
    wrapped.set(object, { kind, value });
    return object;
  }

  function unwrap(object, kind) {
    const found = wrapped.get(object);
    return found?.kind === kind ? found.value : refuse(`Passing anything but ${kind} here`);
  }

  function needUtf8(encoding) {
    if (encoding !== UTF8) refuse('An encoding other than UTF-8');
  }

  const data = (bytes) => wrap('NSData', bytes, { length: String(bytes.length) });

  function string(text) {
    return wrap('NSString', text, {
      js: text,
      isNil: () => text === undefined,
      dataUsingEncoding(encoding) {
        needUtf8(encoding);
        return text?.isWellFormed() ? data(Buffer.from(text)) : string(undefined);
      },
    });
  }

  function decode(source, encoding) {
    needUtf8(encoding);
    const bytes = unwrap(source, 'NSData');
    return string(isUtf8(bytes) ? bytes.toString() : undefined);
  }

  const standardInput = strict('stdin', {
    get availableData() {
      const buffer = Buffer.allocUnsafe(CHUNK_SIZES[reads++ % CHUNK_SIZES.length]);
      return data(buffer.subarray(0, readSync(0, buffer)));
    },
  });

  const FRAMEWORKS = {
    Foundation: {
      NSUTF8StringEncoding: UTF8,
      NSString: strict('NSString', { alloc: strict('NSString.alloc', { initWithDataEncoding: decode }) }),
      NSURL: strict('NSURL', { URLWithString: (url) => wrap('NSURL', url) }),
      NSBundle: strict('NSBundle', {
        bundleWithURL: (url) => strict('NSBundle', { bundleIdentifier: string(unwrap(url, "an app's NSURL")) }),
      }),
      NSFileHandle: strict('NSFileHandle', {
        fileHandleWithStandardInput: standardInput,
        fileHandleWithStandardOutput: strict('stdout', { writeData: (bytes) => writeOutput(unwrap(bytes, 'NSData')) }),
      }),
    },
    AppKit: {
      NSWorkspace: strict('NSWorkspace', {
        sharedWorkspace: strict('sharedWorkspace', {
          URLForApplicationToOpenURL(url) {
            if (!unwrap(url, 'NSURL').startsWith('https://')) refuse('A URL that is not https');
            return wrap("an app's NSURL", ask('defaultBrowser'));
          },
        }),
      }),
      NSRunningApplication: strict('NSRunningApplication', {
        runningApplicationsWithBundleIdentifier: (bundleId) =>
          strict('NSArray', { count: String(ask('countProcesses', { bundleId })) }),
        runningApplicationWithProcessIdentifier(appPid) {
          // Every property of nil is undefined.
          return strict('NSRunningApplication', { activationPolicy: ask('activationPolicy', { appPid })?.toString() });
        },
      }),
    },
    CoreGraphics: {
      CGEventSourceSecondsSinceLastEventType(source, type) {
        if (source !== 1 || ![1, 10, 0xffffffff].includes(type)) refuse('That idle clock');
        return ask('idleSeconds', { type });
      },
      CGWindowListCopyWindowInfo(options, relativeTo) {
        if (options !== ON_SCREEN_WITHOUT_DESKTOP || relativeTo !== 0) refuse('That window list');
        return wrap('Ref', ask('listWindows'));
      },
    },
  };

  const symbols = {};
  const $ = strict('$', symbols, {
    call: (text) => (typeof text === 'string' ? string(text) : refuse('Wrapping anything but a string')),
  });
  const ObjC = strict('ObjC', {
    import: withExactArguments('ObjC.import', (name) => {
      if (!Object.hasOwn(FRAMEWORKS, name)) refuse(`The framework ${name}`);
      Object.assign(symbols, FRAMEWORKS[name]);
    }),
    unwrap: (object) => unwrap(object, 'NSString'),
    castRefToObject: (ref) => wrap('NSArray', unwrap(ref, 'Ref')),
    deepUnwrap: (array) => copyIntoRealm(unwrap(array, 'NSArray')),
  });
  return { ObjC, $ };
}
