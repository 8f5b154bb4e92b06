import { ToolError } from '../../core/errors.ts';
import type { Reading, Resource } from './resource.ts';
import { contentOf } from './tabs.ts';

async function evidenceOf({ id = '', index }: Record<string, string>, { session }: Reading) {
  const { RunStore } = await import('../../flows/runs/store.ts');
  const store = new RunStore(session.host.settings.stateDir);
  const evidence = await store.evidence(id, Number(index));
  const result = (await store.get(id)).results.find((each) => each.index === Number(index));
  return { name: result?.name, ...result?.failure, steps: result?.steps, ...evidence };
}

const JSON_TYPE = 'application/json';

export const FLOW_RESOURCES: Resource[] = [
  {
    uri: 'arc-control://flows',
    name: 'flows',
    description: 'The saved flows',
    mimeType: JSON_TYPE,
    needs: 'flow',
    read: async (_, { callTool }) => contentOf(await callTool('flow', { action: 'list', limit: 500 })),
  },
  {
    uri: 'arc-control://flow/{name}',
    name: 'flow',
    description: 'A saved flow, with its steps',
    mimeType: JSON_TYPE,
    needs: 'flow',
    read: async ({ name }, { callTool }) => contentOf(await callTool('flow', { action: 'get', name })),
  },
  {
    uri: 'arc-control://runs',
    name: 'runs',
    description: 'The runs of flows, newest first',
    mimeType: JSON_TYPE,
    needs: 'runs',
    read: async (_, { callTool }) => contentOf(await callTool('runs', { action: 'list', limit: 200 })),
  },
  {
    uri: 'arc-control://run/{id}',
    name: 'run',
    description: 'A run, with the result of each flow',
    mimeType: JSON_TYPE,
    needs: 'runs',
    read: async ({ id }, { callTool }) => contentOf(await callTool('runs', { action: 'get', run_id: id, limit: 500 })),
  },
  {
    uri: 'arc-control://run/{id}/failure/{index}',
    name: 'failure',
    description: "A failure's step and error, and the page's outline, console errors and failed requests",
    mimeType: JSON_TYPE,
    needs: 'runs',
    async read(parts, reading) {
      const { screenshot, ...evidence } = await evidenceOf(parts, reading);
      return { mimeType: JSON_TYPE, text: JSON.stringify(evidence) };
    },
  },
  {
    uri: 'arc-control://run/{id}/screenshot/{index}',
    name: 'failure-screenshot',
    description: 'The page as it was when a step failed',
    mimeType: 'image/jpeg',
    needs: 'runs',
    async read(parts, reading) {
      const { screenshot } = await evidenceOf(parts, reading);
      if (!screenshot) throw new ToolError('not_found', 'No screenshot could be taken of this failure.');
      return { mimeType: screenshot.mimeType, blob: screenshot.data };
    },
  },
];
