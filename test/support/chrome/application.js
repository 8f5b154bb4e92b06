/** What `Application('Google Chrome')` gives. */
export function createApplication(specifiers) {
  const { send, object, readers, withProperty, collection, push, execute } = specifiers;

  const withSetter = (members, path, name, event) =>
    withProperty(members, name, undefined, (value) => send(event, path, { value }));

  function withUrl(members, path) {
    const setUrl = (url) => send('setUrl', path, { url });
    return withProperty(members, 'url', () => send('url', path), setUrl);
  }

  function tab(path) {
    const members = {
      ...readers(path, ['id', 'loading', 'close', 'reload', 'stop']),
      execute: (options) => execute(path, options),
    };
    return object('tab', withUrl(members, path), { path });
  }

  function window(step) {
    const path = { window: step };
    const activePath = { ...path, tab: { active: true } };
    const tabMembers = {
      ...readers(path, ['id', 'title', 'url'], 'tabs.'),
      byId: (id) => tab({ ...path, tab: { id } }),
      push: (newTab) => push(path, newTab),
    };
    const members = {
      ...readers(path, ['id', 'mode', 'bounds']),
      close: () => send('closeWindow', path),
      activeTab: object('activeTab', withUrl(readers(activePath, ['id']), activePath)),
      tabs: collection('tabs', path, tabMembers, (index) => tab({ ...path, tab: { index } })),
    };
    withSetter(members, path, 'index', 'setIndex');
    withSetter(members, path, 'activeTabIndex', 'select');
    return object('window', members);
  }

  const windowMembers = {
    ...readers({}, ['id', 'name', 'activeTabIndex', 'minimized'], 'windows.'),
    tabs: object('windows.tabs', readers({}, ['id', 'title', 'url'], 'windows.tabs.')),
    byId: (id) => window({ id }),
  };
  return object('app', {
    ...readers({}, ['activate']),
    running: specifiers.running,
    windows: collection('windows', {}, windowMembers, (index) => window({ index })),
    Tab: specifiers.newTab,
    Window: () => object('Window', { make: () => window({ id: send('makeWindow') }) }),
  });
}
