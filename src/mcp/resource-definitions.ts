import { ToolError } from '../core/errors.ts';
import type { Session } from '../session/session.ts';

export const JSON_TYPE = 'application/json';

type UriParts = Record<string, string>;
type Content = { mimeType: string } & ({ text: string } | { blob: string });

interface ReadContext {
  session: Session;
  /** Calls a tool through the pipeline, so that a resource meets the same guardrails. Throws if the call fails. */
  callTool(name: string, args: object): Promise<Content>;
}

interface Resource {
  /** A URI with `{name}` parts is listed as a template. */
  uri: string;
  description: string;
  /** JSON by default. */
  mimeType?: string;
  /** The resource is offered only if the server lists this tool. */
  needs: string;
  read(parts: UriParts, context: ReadContext): Promise<Content>;
}

async function evidenceOf({ id = '', index = '' }: UriParts, { session }: ReadContext) {
  const { RunStore } = await import('../flows/runs/store.ts');
  const { failuresOf } = await import('../flows/runs/record.ts');
  const store = new RunStore(session.host.settings.stateDir);
  for (const result of (await store.get(id)).results) {
    const { failure } = failuresOf(result).find((each) => each.id === index) ?? {};
    if (failure) {
      return { name: result.name, ...failure, steps: result.steps, ...(await store.evidence(id, index, failure)) };
    }
  }
  throw new ToolError('not_found', `The run ${id} has no failure ${index}.`);
}

export const RESOURCES: Record<string, Resource> = {
  tabs: {
    uri: 'arc-control://tabs',
    description: 'The open tabs, as list_tabs gives them',
    needs: 'list_tabs',
    read: (_, { callTool }) => callTool('list_tabs', {}),
  },
  tab: {
    uri: 'arc-control://tab/{id}',
    description: "A tab's outline, as snapshot gives it",
    needs: 'snapshot',
    read: ({ id }, { callTool }) => callTool('snapshot', { tab_id: id }),
  },
  flows: {
    uri: 'arc-control://flows',
    description: 'The saved flows',
    needs: 'flow',
    read: (_, { callTool }) => callTool('flow', { action: 'list', limit: 500 }),
  },
  flow: {
    uri: 'arc-control://flow/{name}',
    description: 'A saved flow, with its steps',
    needs: 'flow',
    read: ({ name }, { callTool }) => callTool('flow', { action: 'get', name }),
  },
  runs: {
    uri: 'arc-control://runs',
    description: 'The runs of flows, newest first',
    needs: 'runs',
    read: (_, { callTool }) => callTool('runs', { action: 'list', limit: 200 }),
  },
  run: {
    uri: 'arc-control://run/{id}',
    description: 'A run, with the result of each flow',
    needs: 'runs',
    read: ({ id }, { callTool }) => callTool('runs', { action: 'get', run_id: id, limit: 500 }),
  },
  failure: {
    uri: 'arc-control://run/{id}/failure/{index}',
    description: "A failure's step and error, and the page's outline, console errors and failed requests",
    needs: 'runs',
    async read(parts, context) {
      const { screenshot, ...evidence } = await evidenceOf(parts, context);
      return { mimeType: JSON_TYPE, text: JSON.stringify(evidence) };
    },
  },
  'failure-screenshot': {
    uri: 'arc-control://run/{id}/screenshot/{index}',
    description: 'The page as it was when a step failed',
    mimeType: 'image/jpeg',
    needs: 'runs',
    async read(parts, context) {
      const { screenshot } = await evidenceOf(parts, context);
      if (!screenshot) throw new ToolError('not_found', 'No screenshot could be taken of this failure.');
      return { mimeType: screenshot.mimeType, blob: screenshot.data };
    },
  },
};
