function shiftDate(now: () => number): void {
  const RealDate = Date;
  RealDate.now = now;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
    apply: () => new RealDate(now()).toString(),
  });
  RealDate.prototype.constructor = Date;
}

function shiftFormats(now: () => number): void {
  const { prototype } = Intl.DateTimeFormat;
  const format = Object.getOwnPropertyDescriptor(prototype, 'format');
  Object.defineProperty(prototype, 'format', {
    get() {
      const bound = format?.get?.call(this);
      return (date: unknown = now()) => bound(date);
    },
  });
  const { formatToParts } = prototype;
  prototype.formatToParts = function (date = now()) {
    return formatToParts.call(this, date);
  };
}

function shiftTemporal(now: () => number): void {
  const temporal = Reflect.get(globalThis, 'Temporal');
  if (!temporal) return;
  const { Now, Instant } = temporal;
  Now.instant = () => Instant.fromEpochMilliseconds(now());
  Now.zonedDateTimeISO = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
  for (const part of ['DateTime', 'Date', 'Time']) {
    Now[`plain${part}ISO`] = (zone?: string) => Now.zonedDateTimeISO(zone)[`toPlain${part}`]();
  }
}

/** The browser judges a cookie's expiry by the real time. */
function shiftCookies(offsetMs: number): void {
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie');
  const toRealTime = (whole: string, date: string) => {
    const time = Date.parse(date);
    return Number.isNaN(time) ? whole : `; expires=${new Date(time - offsetMs).toUTCString()}`;
  };
  Object.defineProperty(Document.prototype, 'cookie', {
    set(text) {
      cookie?.set?.call(this, String(text).replace(/;\s*expires=([^;]*)/i, toRealTime));
    },
  });
}

/** Moves the clock of a document or a worker. It runs on at its usual speed. */
export function shiftClock(offsetMs: number): void {
  const realNow = Date.now;
  const now = () => realNow() + offsetMs;
  shiftDate(now);
  shiftFormats(now);
  shiftTemporal(now);
  Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + offsetMs, configurable: true });
  if ('document' in globalThis) shiftCookies(offsetMs);
}
