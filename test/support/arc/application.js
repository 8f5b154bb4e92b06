/** What `Application('Arc')` gives. */
export function createApplication(specifiers) {
  const { refuse, send, object, readers, withProperty, collection, onlyKey, pathOf, push, execute } = specifiers;

  function tab(path) {
    const members = {
      ...readers(path, ['id', 'title', 'loading', 'location', 'select', 'close', 'reload']),
      execute: (options) => execute(path, options),
    };
    const setUrl = (url) => send('setUrl', path, { url });
    withProperty(members, 'url', () => send('url', path), setUrl);
    return object('tab', members, { path });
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

  const tabCommand = (name) => (specifier) => send(name, pathOf(specifier, 'tab'));

  return object('app', {
    ...readers({}, ['launch', 'activate', 'version']),
    running: specifiers.running,
    windows: collection('windows', {}, { byId: (id) => window({ id }) }, (index) => window({ index })),
    tabs: object('app.tabs', { push: (newTab) => push({}, newTab) }),
    Tab: specifiers.newTab,
    make: (what) => (onlyKey('make', what, 'new') === 'window' ? send('makeWindow') : refuse('That call of make')),
    focus: (specifier) => send('focus', pathOf(specifier, 'space')),
    execute: (specifier, options) => execute(pathOf(specifier, 'tab'), options),
    select: tabCommand('select'),
    close: tabCommand('close'),
    reload: tabCommand('reload'),
    stop: tabCommand('stop'),
  });
}
