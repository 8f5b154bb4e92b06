/** What `Application('Dia')` gives. */
export function createApplication(specifiers) {
  const { send, object, readers, withProperty, push, execute } = specifiers;

  /** Calling a collection gives specifiers by position, which name something else once the order has changed. */
  const fetchAll = (name, path, element) => Array.from({ length: send(name, path) }, (_, index) => element({ index }));

  function tab(path) {
    const members = {
      ...readers(path, ['properties', 'loading', 'close', 'focus']),
      execute: (options) => execute(path, options),
    };
    const setUrl = (url) => send('setUrl', path, { url });
    withProperty(members, 'url', () => send('url', path), setUrl);
    return object('tab', members);
  }

  function tabs(path) {
    const tabAt = (step) => tab({ ...path, tab: step });
    const members = {
      ...readers(path, ['id'], 'tabs.'),
      byId: (id) => tabAt({ id }),
      push: (newTab) => push(path, newTab),
    };
    return object('tabs', members, { element: (index) => tabAt({ index }), call: () => fetchAll('tabs', path, tabAt) });
  }

  const profile = (path) => object('profile', { ...readers(path, ['name', 'focus']), tabs: tabs(path) });

  function window(step) {
    const path = { window: step };
    return object('window', {
      ...readers(path, ['id']),
      tabs: tabs(path),
      profiles: () => fetchAll('profiles', path, (each) => profile({ ...path, profile: each })),
      activeProfile: object('activeProfile', readers(path, ['name'])),
    });
  }

  return object('app', {
    ...readers({}, ['activate']),
    running: specifiers.running,
    windows: object('windows', { byId: (id) => window({ id }) }, { call: () => fetchAll('windows', {}, window) }),
    Tab: specifiers.newTab,
  });
}
