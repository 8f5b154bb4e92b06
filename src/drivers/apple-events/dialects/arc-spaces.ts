import type { Deadline } from '../../../core/deadline.ts';
import { ToolError } from '../../../core/errors.ts';
import type { Space } from '../../capabilities.ts';
import { outcomeUnknown } from '../../errors.ts';
import type { DriverContext } from '../context.ts';
import type { Dialect } from '../dialect.ts';
import { ensureRunning } from '../open.ts';
import { waitUntilIdle } from '../person.ts';
import { CONFIRMATION_MS } from '../selection.ts';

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
    const rows = [];
    for (const [spaceIndex, space] of all.entries()) {
      const tabCount = (await bridge.read('tabIds', { windowId, spaceIndex }, deadline)).length;
      rows.push({ ...space, tabCount, isActive: space.id === activeId, isAgentSpace: space === agentSpace });
    }
    const locations = await bridge.read('locations', { windowId }, deadline);
    return {
      windowId,
      totalTabs: locations.length,
      tabsInSpaces: rows.reduce((sum, space) => sum + space.tabCount, 0),
      topAppCount: locations.filter((location) => location === 'topApp').length,
      spaces: rows,
    };
  },

  async focus(context, idOrTitle, deadline) {
    const { bridge, registry } = context;
    const { id: windowId } = await registry.personsWindow(deadline);
    const space = requireSpace(await bridge.read('spaces', { windowId }, deadline), idOrTitle);
    await waitUntilIdle(context, deadline);
    await bridge.change('focusSpace', { windowId, spaceId: space.id }, deadline);
    const isShown = async () => (await bridge.read('selection', { windowId }, deadline)).spaceId === space.id;
    if (await deadline.within(CONFIRMATION_MS).until(isShown)) return space;
    throw outcomeUnknown(`Arc was asked to show the space "${space.title}", but shows another.`);
  },

  async forNewTab({ bridge, settings }, windowId, idOrTitle, deadline) {
    const all = await bridge.read('spaces', { windowId }, deadline);
    const space = idOrTitle ? requireSpace(all, idOrTitle) : findSpace(all, settings.space);
    return space && { space, index: all.indexOf(space) };
  },
};

export async function openLittleArc(context: DriverContext, url: string, deadline: Deadline): Promise<void> {
  if (!context.dialect.newTab.acceptedUrl.test(url)) {
    throw new ToolError('unsupported', 'Little Arc opens only http, https and file URLs. Leave out little_arc.');
  }
  await waitUntilIdle(context, deadline);
  await ensureRunning(context, deadline);
  await context.bridge.change('makeLittleArc', { url }, deadline);
}
