import { type Context, callPage, type FrameStep, wrap } from './shim.ts';

type Observer = IntersectionObserver | ResizeObserver;

/** What differs between the two kinds of observer. `Options` is the second argument of `observe`. */
export interface ObserverKind<Made extends Observer, Entry, Options> {
  name: 'IntersectionObserver' | 'ResizeObserver';
  /** Gives a function that makes the entry that the browser would make now. It serves one observer for one frame. */
  measurer(observer: Made, time: number): (target: Element) => Entry;
  /** The page is told of a target again when one of these numbers changes. */
  stateOf(entry: Entry, observer: Made, options: Options | undefined): number[];
}

interface Observation<Options> {
  options?: Options;
  /** What the page was last told. */
  state?: number[];
  /** The browser does not know that the page was told, so its next entry may be a repeat. */
  wasSupplied?: boolean;
}

/** Computed styles round a length more coarsely than the browser's own entries do. */
const TOLERANCE = 0.05;

function isSameState(known: number[] | undefined, state: number[]): boolean {
  return known?.every((value, index) => Math.abs(value - (state[index] ?? 0)) < TOLERANCE) ?? false;
}

/** One observer's targets. It holds them weakly, as the browser does, since pages often never stop observing. */
class Targets<Options> {
  readonly #observations = new WeakMap<Element, Observation<Options> & { ref: WeakRef<Element> }>();
  readonly #order = new Set<WeakRef<Element>>();

  get(target: Element): Observation<Options> | undefined {
    return this.#observations.get(target);
  }

  add(target: Element, options: Options | undefined): void {
    const known = this.#observations.get(target);
    if (known && JSON.stringify(known.options ?? {}) === JSON.stringify(options ?? {})) return;
    const ref = known?.ref ?? new WeakRef(target);
    this.#observations.set(target, { options, ref });
    this.#order.add(ref);
  }

  delete(target: Element): void {
    const known = this.#observations.get(target);
    if (known) this.#order.delete(known.ref);
    this.#observations.delete(target);
  }

  list(): Element[] {
    for (const ref of this.#order) if (!ref.deref()) this.#order.delete(ref);
    return [...this.#order].flatMap((ref) => ref.deref() ?? []);
  }
}

/** The page gets the browser's own observers, which take over when the tab is shown. Until then a frame calls them back. */
export function shimObserver<Made extends Observer, Entry extends { target: Element }, Options>(
  { view, wantFrame }: Context,
  kind: ObserverKind<Made, Entry, Options>,
): FrameStep {
  type Callback = (this: Made, entries: Entry[], observer: Made) => void;
  const Original = view[kind.name];
  const prototype = Original.prototype as Made;
  const { observe, unobserve } = prototype;
  const records = new WeakMap<Made, { callback: Callback; targets: Targets<Options>; ref: WeakRef<Made> }>();
  /** Weak too: the browser keeps an observer alive for as long as it has a target. */
  const observing = new Set<WeakRef<Made>>();

  /** Notes what the page is about to be told, and gives false if it knows that already. */
  function isNews(observer: Made, entry: Entry, isSupplied: boolean): boolean {
    const observation = records.get(observer)?.targets.get(entry.target);
    if (!observation) return !isSupplied;
    const state = kind.stateOf(entry, observer, observation.options);
    const isRepeat = (isSupplied || observation.wasSupplied) && isSameState(observation.state, state);
    if (isSupplied && isRepeat) return false;
    Object.assign(observation, { state, wasSupplied: isSupplied });
    return !isRepeat;
  }

  function construct(_: unknown, [callback, ...rest]: unknown[], subclass: new () => Made): Made {
    const withoutRepeats: Callback = (entries, observer) => {
      const news = entries.filter((entry) => isNews(observer, entry, false));
      if (news.length > 0) (callback as Callback).call(observer, news, observer);
    };
    const args = [typeof callback === 'function' ? withoutRepeats : callback, ...rest];
    const observer: Made = Reflect.construct(Original, args, subclass);
    records.set(observer, { callback: callback as Callback, targets: new Targets(), ref: new WeakRef(observer) });
    return observer;
  }
  Object.assign(view, { [kind.name]: new Proxy(Original, { construct } as ProxyHandler<typeof Original>) });

  wrap(prototype, 'observe', (callOriginal, observer, args) => {
    callOriginal(...args);
    const record = records.get(observer);
    if (!record) return;
    record.targets.add(args[0] as Element, args[1] as Options);
    observing.add(record.ref);
    wantFrame();
  });
  wrap(prototype, 'unobserve', (callOriginal, observer, args) => {
    callOriginal(...args);
    records.get(observer)?.targets.delete(args[0] as Element);
  });
  wrap(prototype, 'disconnect', (callOriginal, observer) => {
    callOriginal();
    const record = records.get(observer);
    if (record) record.targets = new Targets();
  });

  function deliver(ref: WeakRef<Made>, time: number): boolean {
    const observer = ref.deref();
    const record = observer && records.get(observer);
    const targets = record?.targets.list() ?? [];
    if (!observer || !record || targets.length === 0) {
      observing.delete(ref);
      return false;
    }
    const news = targets.map(kind.measurer(observer, time)).filter((entry) => isNews(observer, entry, true));
    for (const { target } of news) {
      // The browser starts afresh, or it would keep silent about a return to the state that it last reported.
      Reflect.apply(unobserve, observer, [target]);
      Reflect.apply(observe, observer, [target, record.targets.get(target)?.options]);
    }
    if (news.length > 0) callPage(view, () => record.callback.call(observer, news, observer));
    return news.length > 0;
  }

  return (time) => [...observing].map((ref) => deliver(ref, time)).includes(true);
}
