/** What `Application('Safari')` gives: the members that working code has been seen to use, and no others. */
export function createApplication(specifiers) {
  const { raise, refuse, send, object, readers, withProperty, collection, onlyKey, pathOf, push } = specifiers;

  function tab(path) {
    const members = readers(path, ['name', 'close']);
    const setUrl = (url) => send('setUrl', path, { url });
    withProperty(members, 'url', () => send('url', path), setUrl);
    return object('tab', members, { path });
  }

  function window(step) {
    const path = { window: step };
    const tabMembers = { ...readers(path, ['url', 'name'], 'tabs.'), push: (newTab) => push(path, newTab) };
    const members = {
      ...readers(path, ['id', 'visible', 'miniaturized']),
      close: () => send('closeWindow', path),
      tabs: collection('tabs', path, tabMembers, (index) => tab({ ...path, tab: { index } })),
    };
    const currentTab = object('currentTab', readers(path, ['index'], 'currentTab.'));
    const specifier = object('window', members);
    Object.defineProperties(members, {
      currentTab: { get: () => currentTab, set: (chosen) => send('select', pathOf(chosen, 'tab')) },
      index: { set: (index) => (index === 1 ? send('raise', path) : refuse('An index other than 1')) },
    });
    return specifier;
  }

  function doJavaScript(script, options) {
    if (typeof script !== 'string') raise("Can't convert types.", -1700);
    return send('execute', pathOf(onlyKey('doJavaScript', options, 'in'), 'tab'), { script });
  }

  function make({ new: kind, withProperties }) {
    if (kind !== 'document') refuse('Making anything but a document');
    send('makeWindow', {}, { url: onlyKey('make', withProperties, 'url') });
  }

  const windowMembers = {
    ...readers({}, ['id', 'name'], 'windows.'),
    tabs: object('windows.tabs', readers({}, ['url', 'name'], 'windows.tabs.')),
    currentTab: object('windows.currentTab', readers({}, ['index'], 'windows.currentTab.')),
    byId: (id) => window({ id }),
  };

  return object('app', {
    ...readers({}, ['activate']),
    running: specifiers.running,
    windows: collection('windows', {}, windowMembers, (index) => window({ index })),
    Tab: specifiers.newTab,
    make,
    doJavaScript,
  });
}
