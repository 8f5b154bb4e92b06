const NAMES = ['Arc', 'company.thebrowser.Browser'];

/** JXA's `Application`. Specifiers are only paths: nothing is sent until a value is read or a command is given. */
export function createApplication({ raise, refuse, strict, withExactArguments, copyIntoRealm }, ask) {
  const paths = new WeakMap();
  const newTabs = new WeakMap();

  const send = (name, specifier = {}, details = {}) =>
    copyIntoRealm(ask('event', { event: { name, specifier, ...details } }));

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

  const readers = (path, names, prefix = '') =>
    Object.fromEntries(names.map((name) => [name, () => send(prefix + name, path)]));

  function collection(name, path, members, element) {
    Object.defineProperty(members, 'length', { get: () => send(`${name}.length`, path) });
    return object(name, members, { element });
  }

  function onlyKey(label, options, key) {
    if (Object.keys(options ?? {}).join() !== key) refuse(`${label} with anything but {${key}}`);
    return options[key];
  }

  function execute(path, options) {
    const script = onlyKey('execute', options, 'javascript');
    if (typeof script !== 'string') raise("Can't convert types.", -1700);
    return send('execute', path, { script });
  }

  function push(path, newTab) {
    if (!newTabs.has(newTab)) raise("Can't convert types.", -1700);
    send('make', path, { url: newTabs.get(newTab) });
  }

  function tab(path) {
    const members = {
      ...readers(path, ['id', 'title', 'loading', 'location', 'select', 'close', 'reload']),
      execute: (options) => execute(path, options),
    };
    const readUrl = withExactArguments('tab.url', () => send('url', path));
    const specifier = object('tab', members, { path });
    Object.defineProperty(members, 'url', { get: () => readUrl, set: (url) => send('setUrl', path, { url }) });
    return specifier;
  }

  function space(path) {
    const tabs = object('space.tabs', { ...readers(path, ['id'], 'tabs.'), push: (newTab) => push(path, newTab) });
    return object('space', { ...readers(path, ['id', 'title']), tabs }, { path });
  }

  function window(step) {
    const path = { window: step };
    const tabMembers = {
      ...readers(path, ['id', 'title', 'url', 'location'], 'tabs.'),
      byId: (id) => tab({ ...path, tab: { id } }),
      push: (newTab) => push(path, newTab),
    };
    return object('window', {
      ...readers(path, ['id', 'name', 'visible']),
      activeTab: object('activeTab', readers({ ...path, tab: { active: true } }, ['id'])),
      activeSpace: object('activeSpace', readers({ ...path, space: { active: true } }, ['id'])),
      tabs: collection('tabs', path, tabMembers, (index) => tab({ ...path, tab: { index } })),
      spaces: collection('spaces', path, {}, (index) => space({ ...path, space: { index } })),
    });
  }

  function pathOf(specifier, kind) {
    const path = paths.get(specifier);
    return path?.[kind] ? path : raise('Message not understood.', -1708);
  }

  function makeTabObject(properties) {
    // The id of what `make` returns cannot be relied on, so nothing can be read from it.
    const unreadable = () => raise("Can't convert types.", -1700);
    const newTab = object('Tab', { id: unreadable, title: unreadable, url: unreadable });
    newTabs.set(newTab, onlyKey('Tab', properties, 'url'));
    return newTab;
  }

  const tabCommand = (name) => (specifier) => send(name, pathOf(specifier, 'tab'));

  return (name) => {
    if (!NAMES.includes(name)) raise("Application can't be found.", -2700);
    return object('app', {
      ...readers({}, ['launch', 'activate', 'version']),
      running: () => ask('running'),
      windows: collection('windows', {}, { byId: (id) => window({ id }) }, (index) => window({ index })),
      tabs: object('app.tabs', { push: (newTab) => push({}, newTab) }),
      Tab: makeTabObject,
      make: (what) => (onlyKey('make', what, 'new') === 'window' ? send('makeWindow') : refuse('That call of make')),
      focus: (specifier) => send('focus', pathOf(specifier, 'space')),
      execute: (specifier, options) => execute(pathOf(specifier, 'tab'), options),
      select: tabCommand('select'),
      close: tabCommand('close'),
      reload: tabCommand('reload'),
      stop: tabCommand('stop'),
    });
  };
}
