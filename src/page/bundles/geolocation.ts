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

/** Gives the function that takes the replacements away again. */
function replace<Owner extends object>(owner: Owner, methods: Partial<Owner>): () => void {
  Object.assign(owner, methods);
  return () => {
    for (const name of Object.keys(methods)) Reflect.deleteProperty(owner, name);
  };
}

function install(first: Place): void {
  const { geolocation, permissions } = navigator;
  const watchers = new Map<number, PositionCallback>();
  let place = first;
  let lastId = 0;
  const tell = (callback: PositionCallback) => queueMicrotask(() => callback(positionAt(place)));
  const query = permissions.query.bind(permissions);
  const undoings = [
    replace(geolocation, {
      getCurrentPosition: tell,
      watchPosition(callback) {
        watchers.set(++lastId, callback);
        tell(callback);
        return lastId;
      },
      clearWatch: (id) => void watchers.delete(id),
    }),
    replace(permissions, {
      async query(descriptor) {
        const status = await query(descriptor);
        if (descriptor.name !== 'geolocation') return status;
        return Object.defineProperty(status, 'state', { value: 'granted' });
      },
    }),
  ];
  const move = (event: Event) => {
    event.preventDefault();
    const next = (event as CustomEvent<Place | null>).detail;
    if (next) {
      place = next;
      watchers.forEach(tell);
      return;
    }
    removeEventListener(MOVE, move);
    for (const undo of undoings) undo();
  };
  addEventListener(MOVE, move);
}

/** Runs in the page's own world. With `null`, the page has the browser's own location again. */
export function moveTo(place: Place | null): void {
  const isInstalled = !dispatchEvent(new CustomEvent(MOVE, { detail: place, cancelable: true }));
  if (place && !isInstalled) install(place);
}
