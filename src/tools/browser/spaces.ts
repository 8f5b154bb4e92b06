import { requireCapability } from '../../drivers/capabilities.ts';
import { name } from '../fields.ts';
import { defineTool } from '../tool.ts';

const listSpaces = defineTool({
  name: 'list_spaces',
  description: 'List the spaces, if the browser has any, of its front window.',
  needs: 'spaces',
  kind: 'inspect',
  shape: {},
  async handler(_, { session, deadline }) {
    const { driver, settings } = session.host;
    return { agentSpaceName: settings.space, ...(await requireCapability(driver, 'spaces').list(deadline)) };
  },
});

const focusSpace = defineTool({
  name: 'focus_space',
  description: 'Show a space, by id or title. This changes what the person sees.',
  needs: 'spaces',
  kind: 'arrange',
  shape: { space: name() },
  async handler({ space }, { session, deadline }) {
    const spaces = requireCapability(session.host.driver, 'spaces');
    return { action: 'focused space', ...(await spaces.focus(space, deadline)) };
  },
});

export const SPACE_TOOLS = [listSpaces, focusSpace];
