import { ToolError } from '../../core/errors.ts';
import type { Space } from '../capabilities.ts';
import { outcomeUnknown } from '../errors.ts';
import type { Dialect } from './dialect.ts';
import { waitUntilIdle } from './person.ts';
import { activateForSelection, CONFIRMATION_MS } from './selection.ts';

function findSpace(all: Space[], idOrTitle: string): Space | undefined {
  return all.find(({ id }) => id === idOrTitle) ?? all.find(({ title }) => title === idOrTitle);
}

function requireSpace(all: Space[], idOrTitle: string): Space {
  const space = findSpace(all, idOrTitle);
  if (space) return space;
  const titles = all.map(({ title }) => JSON.stringify(title)).join(', ');
  throw new ToolError('space_not_found', `No space has the id or title "${idOrTitle}". The spaces are ${titles}.`);
}

export const spaces: Dialect['spaces'] = {
  async list({ bridge, registry, settings }, deadline) {
    const { id: windowId } = await registry.personsWindow(deadline);
    const all = await bridge.read('spaces', { windowId }, deadline);
    const activeId = await bridge.read('activeSpace', { windowId }, deadline);
    const agentSpace = findSpace(all, settings.space);
    const { bySpace, total, topApp } = await bridge.read('tabCounts', { windowId }, deadline);
    const rows = all.map((space, index) => ({
      ...space,
      tabCount: bySpace[index] ?? 0,
      isActive: space.id === activeId,
      isAgentSpace: space === agentSpace,
    }));
    return {
      windowId,
      totalTabs: total,
      tabsInSpaces: rows.reduce((sum, space) => sum + space.tabCount, 0),
      topAppCount: topApp,
      spaces: rows,
    };
  },

  async focus(context, idOrTitle, deadline) {
    const { bridge, registry } = context;
    const { id: windowId } = await registry.personsWindow(deadline);
    const space = requireSpace(await bridge.read('spaces', { windowId }, deadline), idOrTitle);
    await waitUntilIdle(context, deadline);
    await activateForSelection(context, deadline);
    await bridge.change('focusSpace', { windowId, spaceId: space.id }, deadline);
    const isShown = async () => (await bridge.read('activeSpace', { windowId }, deadline)) === space.id;
    const { appName, selectsOnlyInFront } = bridge.dialect;
    if (await deadline.within(CONFIRMATION_MS).until(isShown)) return { space, raised: selectsOnlyInFront };
    throw outcomeUnknown(`${appName} was asked to show the space "${space.title}", but it shows another.`);
  },

  async forNewTab({ bridge, settings }, windowId, idOrTitle, deadline) {
    const all = await bridge.read('spaces', { windowId }, deadline);
    const space = idOrTitle ? requireSpace(all, idOrTitle) : findSpace(all, settings.space);
    return space && { space, index: all.indexOf(space) };
  },
};
