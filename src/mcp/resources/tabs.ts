import { ToolError } from '../../core/errors.ts';
import type { Reply } from '../../tools/pipeline.ts';
import type { Content, Resource } from './resource.ts';

export function contentOf(reply: Reply): Content {
  const { result } = reply;
  if (!result.ok) throw new ToolError(result.code, result.error);
  return { mimeType: 'application/json', text: reply.text };
}

export const TAB_RESOURCES: Resource[] = [
  {
    uri: 'arc-control://tabs',
    name: 'tabs',
    description: 'The open tabs, as list_tabs gives them',
    mimeType: 'application/json',
    needs: 'list_tabs',
    read: async (_, { callTool }) => contentOf(await callTool('list_tabs', {})),
  },
  {
    uri: 'arc-control://tab/{id}',
    name: 'tab',
    description: "A tab's outline, as snapshot gives it",
    mimeType: 'application/json',
    needs: 'snapshot',
    read: async ({ id }, { callTool }) => contentOf(await callTool('snapshot', { tab_id: id })),
  },
];
