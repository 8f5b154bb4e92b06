import type { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import type { Space, SpaceListing } from '../capabilities.ts';
import type { Arc } from './context.ts';
import { outcomeUnknown } from './errors.ts';

/** How long Arc gets to show a change that it has accepted. */
export const CONFIRMATION_MS = 3_000;

export function findSpace(spaces: Space[], idOrTitle: string): Space | undefined {
  return spaces.find(({ id }) => id === idOrTitle) ?? spaces.find(({ title }) => title === idOrTitle);
}

export function requireSpace(spaces: Space[], idOrTitle: string): Space {
  const space = findSpace(spaces, idOrTitle);
  if (space) return space;
  const titles = spaces.map(({ title }) => JSON.stringify(title)).join(', ');
  throw new ToolError('space_not_found', `No space has the id or title "${idOrTitle}". The spaces are ${titles}.`);
}

export async function listSpaces({ bridge, registry, settings }: Arc, deadline: Deadline): Promise<SpaceListing> {
  const { id: windowId } = await registry.personsWindow(deadline);
  const { spaces, activeSpaceId, locations } = await bridge.read('spaceCensus', { windowId }, deadline);
  const agentSpace = findSpace(spaces, settings.space);
  return {
    windowId,
    totalTabs: locations.length,
    tabsInSpaces: spaces.reduce((sum, space) => sum + space.tabCount, 0),
    topAppCount: locations.filter((location) => location === 'topApp').length,
    spaces: spaces.map((space) => ({
      ...space,
      isActive: space.id === activeSpaceId,
      isAgentSpace: space === agentSpace,
    })),
  };
}

export async function focusSpace({ bridge, registry }: Arc, idOrTitle: string, deadline: Deadline): Promise<Space> {
  const { id: windowId } = await registry.personsWindow(deadline);
  const space = requireSpace(await bridge.read('spaces', { windowId }, deadline), idOrTitle);
  await bridge.change('focusSpace', { windowId, spaceId: space.id }, deadline);
  const focused = await deadline.within(CONFIRMATION_MS).poll(async () => {
    const { spaceId } = await bridge.read('selection', { windowId }, deadline);
    return spaceId === space.id ? space : undefined;
  });
  if (!focused) throw outcomeUnknown(`Arc was asked to show the space "${space.title}", but shows another.`);
  return focused;
}
