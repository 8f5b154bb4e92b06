/** The parts from which a browser builds its JXA objects. A specifier is only a path: it sends nothing until it is used. */
export function createSpecifiers({ raise, refuse, strict, withExactArguments, copyIntoRealm }, ask) {
  const paths = new WeakMap();

  /** Sends one Apple Event. */
  const send = (name, specifier = {}, details = {}) =>
    copyIntoRealm(ask('event', { event: { name, specifier, ...details } }));

  /** A specifier with these members and no others. `options` are its `path`, and those of `strict`. */
  function object(label, members, options) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(members))) {
      // Nested specifiers are callable too, and must stay as they are.
      if (typeof value === 'function' && !paths.has(value))
        members[name] = withExactArguments(`${label}.${name}`, value);
    }
    const proxy = strict(label, members, { specifier: true, ...options });
    paths.set(proxy, options?.path ?? {});
    return proxy;
  }

  /** Members that each send the event of their own name, after `prefix`. */
  const readers = (path, names, prefix = '') =>
    Object.fromEntries(names.map((name) => [name, () => send(prefix + name, path)]));

  /** Adds a property that is read by calling it, and written by assignment. */
  function withProperty(members, name, read, write) {
    const reader = read ? withExactArguments(name, read) : () => refuse(`Reading ${name}`);
    return Object.defineProperty(members, name, { get: () => reader, set: write });
  }

  function collection(name, path, members, element) {
    Object.defineProperty(members, 'length', { get: () => send(`${name}.length`, path) });
    return object(name, members, { element });
  }

  function onlyKey(label, options, key) {
    if (Object.keys(options ?? {}).join() !== key) refuse(`${label} with anything but {${key}}`);
    return options[key];
  }

  function pathOf(specifier, kind) {
    const path = paths.get(specifier);
    return path?.[kind] ? path : raise('Message not understood.', -1708);
  }

  const newTabs = new WeakMap();

  /** `app.Tab({url})`. The id of what `make` returns cannot be relied on, so nothing can be read from it. */
  function newTab(properties) {
    const unreadable = () => raise("Can't convert types.", -1700);
    const tab = object('Tab', { id: unreadable, title: unreadable, url: unreadable });
    newTabs.set(tab, onlyKey('Tab', properties, 'url'));
    return tab;
  }

  function push(path, tab) {
    if (!newTabs.has(tab)) raise("Can't convert types.", -1700);
    send('make', path, { url: newTabs.get(tab) });
  }

  function execute(path, options) {
    const script = onlyKey('execute', options, 'javascript');
    if (typeof script !== 'string') raise("Can't convert types.", -1700);
    return send('execute', path, { script });
  }

  const running = () => ask('running');

  return {
    raise,
    refuse,
    send,
    object,
    readers,
    withProperty,
    collection,
    onlyKey,
    pathOf,
    newTab,
    push,
    execute,
    running,
  };
}
