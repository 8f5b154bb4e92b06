import { name } from '../fields.ts';
import { defineTool } from '../tool.ts';

const listSpaces = defineTool({
  name: 'list_spaces',
  title: 'List spaces',
  description: "List the spaces of Arc's front window.",
  kind: 'survey',
  shape: {},
  async handler(_, { session, deadline }) {
    const { driver, settings } = session.host;
    return { agentSpaceName: settings.space, ...(await driver.listSpaces(deadline)) };
  },
});

const focusSpace = defineTool({
  name: 'focus_space',
  title: 'Focus space',
  description: 'Show an Arc space, by id or title. This changes what the person sees.',
  kind: 'arrange',
  shape: { space: name() },
  async handler({ space }, { session, deadline }) {
    return { action: 'focused space', space: await session.host.driver.focusSpace(space, deadline) };
  },
});

export const SPACE_TOOLS = [listSpaces, focusSpace];
