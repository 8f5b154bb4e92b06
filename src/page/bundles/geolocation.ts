import { replace } from '../interception/replacements/replace.ts';

/*
 * The browser gives the permission for a location to a whole origin, which would let the person's own tabs of that site
 * read where they really are. So the emulated place is put into the one page instead.
 */

const MOVE = 'arc-control-geolocation';

type Place = { latitude: number; longitude: number; accuracy?: number };

function positionAt(place: Place): GeolocationPosition {
  const coords = { accuracy: 10, altitude: null, altitudeAccuracy: null, heading: null, speed: null, ...place };
  const position = { coords: { ...coords, toJSON: () => coords }, timestamp: Date.now() };
  return { ...position, toJSON: () => position };
}

function install(first: Place): void {
  const { geolocation, permissions } = navigator;
  const watchers = new Map<number, PositionCallback>();
  let place = first;
  let lastId = 0;
  const tell = (callback: PositionCallback) => queueMicrotask(() => callback(positionAt(place)));
  const lifetime = new AbortController();
  const { signal } = lifetime;

  replace(signal, geolocation, 'getCurrentPosition', (_, [callback]) => tell(callback as PositionCallback));
  replace(signal, geolocation, 'watchPosition', (_, [callback]) => {
    watchers.set(++lastId, callback as PositionCallback);
    tell(callback as PositionCallback);
    return lastId;
  });
  replace(signal, geolocation, 'clearWatch', (_, [id]) => void watchers.delete(Number(id)));
  replace(signal, permissions, 'query', async (callOriginal, [descriptor]) => {
    const status = await callOriginal();
    if ((descriptor as PermissionDescriptor).name !== 'geolocation') return status;
    return Object.defineProperty(status, 'state', { value: 'granted' });
  });

  const move = (event: Event) => {
    event.preventDefault();
    const next = (event as CustomEvent<Place | null>).detail;
    if (next) {
      place = next;
      watchers.forEach(tell);
    } else {
      lifetime.abort();
    }
  };
  addEventListener(MOVE, move, { signal });
}

/** Runs in the page's own world. With `null`, the page has the browser's own location again. */
export function moveTo(place: Place | null): void {
  const isInstalled = !dispatchEvent(new CustomEvent(MOVE, { detail: place, cancelable: true }));
  if (place && !isInstalled) install(place);
}
