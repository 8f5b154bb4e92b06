import { createContext, runInContext } from 'node:vm';

// Built-ins that came after ES2019, or that are V8's own. The empty key is the global object.
const NEWER_BUILT_INS = {
  '': 'BigInt BigInt64Array BigUint64Array WeakRef FinalizationRegistry AggregateError WebAssembly Iterator',
  Object: 'hasOwn groupBy',
  Map: 'groupBy',
  Array: 'fromAsync',
  Promise: 'allSettled any withResolvers try',
  Error: 'captureStackTrace',
  'Array.prototype': 'at findLast findLastIndex toReversed toSorted toSpliced with',
  'String.prototype': 'at matchAll replaceAll isWellFormed toWellFormed',
};

/** A bare JavaScript context, with the means to hand it values and errors that are its own. */
export function createRealm() {
  const context = createContext({}, { microtaskMode: 'afterEvaluate' });
  const run = (source) => runInContext(source, context);
  for (const [owner, names] of Object.entries(NEWER_BUILT_INS)) {
    const object = run(owner || 'globalThis');
    for (const name of names.split(' ')) delete object[name];
  }
  const RealmError = run('Error');
  const parseJson = run('JSON.parse');

  function raise(message, errorNumber) {
    throw Object.assign(new RealmError(message), errorNumber && { errorNumber });
  }

  const refuse = (what) => raise(`${what} is not in the attested JXA surface`);

  /**
   * An object that has the given members and throws on any other use. `element` serves `[i]`. Calling a `specifier`
   * fails as fetching an Arc object does.
   */
  function strict(label, members, { element, call, specifier } = {}) {
    return new Proxy(() => {}, {
      get(_target, key) {
        if (typeof key === 'symbol') return undefined;
        if (Object.hasOwn(members, key)) return members[key];
        return element && /^\d+$/.test(key) ? element(Number(key)) : refuse(`${label}.${key}`);
      },
      set(_target, key, value) {
        const setter = Object.getOwnPropertyDescriptor(members, key)?.set;
        if (setter) setter(value);
        else if (specifier) raise('AppleEvent handler failed.', -10000);
        else refuse(`Setting ${label}.${String(key)}`);
        return true;
      },
      apply(_target, _this, args) {
        if (call) return call(...args);
        return specifier ? raise("Can't convert types.", -1700) : refuse(`Calling ${label}`);
      },
    });
  }

  /** A function that refuses arguments beyond those it declares, such as a trailing `{timeout}`. */
  function withExactArguments(label, implementation) {
    return (...args) =>
      args.length > implementation.length ? refuse(`That call of ${label}`) : implementation(...args);
  }

  const copyIntoRealm = (value) => (value === undefined ? undefined : parseJson(JSON.stringify(value)));

  return { context, run, raise, refuse, strict, withExactArguments, copyIntoRealm };
}
