import { requireCapability } from '../../drivers/capabilities.ts';
import { name } from '../fields.ts';
import { defineTool } from '../tool.ts';

const listSpaces = defineTool({
  name: 'list_spaces',
  description: "List the spaces of Arc's front window.",
  kind: 'inspect',
  shape: {},
  async handler(_, { session, deadline }) {
    const { driver, settings } = session.host;
    return { agentSpaceName: settings.space, ...(await requireCapability(driver, 'spaces').list(deadline)) };
  },
});

const focusSpace = defineTool({
  name: 'focus_space',
  description: 'Show an Arc space, by id or title. This changes what the person sees.',
  kind: 'arrange',
  shape: { space: name() },
  async handler({ space }, { session, deadline }) {
    const spaces = requireCapability(session.host.driver, 'spaces');
    return { action: 'focused space', space: await spaces.focus(space, deadline) };
  },
});

export const SPACE_TOOLS = [listSpaces, focusSpace];
