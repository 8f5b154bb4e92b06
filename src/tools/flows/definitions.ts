import { z } from 'zod/v3';
import { onlyFor, requiredFor } from '../arguments.ts';
import { atMost, count, flag, name, paging, timeout } from '../fields.ts';
import { type ArgsOf, defineTool } from '../tool.ts';

// The handlers are loaded on first use, since listing the tools needs none of them.

const flowShape = {
  action: z.enum(['save', 'get', 'list', 'delete', 'import', 'export']),
  name: name().optional(),
  steps: z.array(z.record(z.unknown())).optional().describe('As in batch'),
  description: name().optional(),
  suite: name().optional(),
  setup: name().optional().describe('A flow, such as a sign-in, whose cookies and storage this one starts with'),
  path: name().optional(),
  preview: flag().describe(
    'OpenAPI: only list the operations. Without it, import writes a flow for each operation of an OpenAPI file',
  ),
  include_writes: flag().describe('OpenAPI: also the operations that change data'),
  tags: z.array(name()).min(1).optional().describe('OpenAPI: only the operations with these'),
  values: z.record(z.unknown()).optional().describe("OpenAPI: by a parameter's name, its value or a {{VARIABLE}}"),
  confirm: flag(),
  ...paging(50, 500),
};
export type FlowArgs = ArgsOf<typeof flowShape>;

export const flow = defineTool({
  name: 'flow',
  description:
    'Keep what was done as a test that replays with no model. save takes steps, or else the navigations, ' +
    'actions and expectations that succeeded since the last save: end with an expect. Refs become lasting ' +
    'selectors, passwords {{secret:NAME}}. import reads Chrome Recorder JSON from path. export gives ' +
    'Playwright Test code. confirm allows overwriting or deleting.',
  kind: 'remove',
  shape: flowShape,
  argumentsNeed: {
    preview: 'testing',
    include_writes: 'testing',
    tags: 'testing',
    values: 'testing',
    setup: 'testing',
  },
  check(args) {
    requiredFor(args, 'name', 'save', 'get', 'delete', 'export');
    requiredFor(args, 'path', 'import');
    onlyFor(args, ['path', 'preview', 'include_writes', 'tags', 'values'], 'import');
    onlyFor(args, ['steps'], 'save');
    onlyFor(args, ['setup'], 'save', 'import');
  },
  handler: async (args, call) => (await import('./flow.ts')).ACTIONS[args.action](args, call),
});

const environmentShape = {
  action: z.enum(['set', 'get', 'list', 'delete']),
  name: name().optional(),
  base_url: name().optional(),
  variables: z.record(z.unknown()).optional().describe('The text of each variable, by its name'),
  emulate: z
    .record(z.unknown())
    .optional()
    .describe('As in emulate: device, width, height, color_scheme, locale, timezone, geolocation, network'),
  confirm: flag(),
  ...paging(50, 500),
};
export type EnvironmentArgs = ArgsOf<typeof environmentShape>;

export const environment = defineTool({
  name: 'environment',
  description:
    "Keep the places that flows run against. A run in one swaps each flow's starting origin for base_url, and " +
    'fills {{NAME}} from variables. Give a secret only as {{secret:NAME}}. confirm allows overwriting or ' +
    'deleting.',
  kind: 'remove',
  shape: environmentShape,
  check(args) {
    requiredFor(args, 'name', 'set', 'get', 'delete');
    onlyFor(args, ['base_url', 'variables', 'emulate'], 'set');
  },
  handler: async (args, call) => (await import('./environment.ts')).ACTIONS[args.action](args, call),
});

const runFlowsShape = {
  names: z.array(name()).min(1).max(1_000).optional(),
  suite: name().optional(),
  failed_only: flag().describe('Run only the flows that failed when they last ran'),
  environment: name().optional(),
  retries: count().max(5).default(0),
  heal: flag(true).describe('Let an action use a control that was only renamed'),
  fail_on_page_errors: flag().describe('Fail a flow that meets an uncaught exception or a failed request'),
  idempotency_key: atMost(200, name())
    .optional()
    .describe('A second call with this key gives the first run, and starts none'),
  timeout_ms: timeout(30_000).describe('How long to wait for the run'),
};
export type RunFlowsArgs = ArgsOf<typeof runFlowsShape>;

export const runFlows = defineTool({
  name: 'run_flows',
  description:
    'Replay saved flows, by default all, each in a tab of its own. A run that outlasts the call goes on with ' +
    'status running: watch it with runs. healed means that an action used another selector, and flaky a ' +
    'pass on retry. pageErrors lists what a flow met on its way. A failure has its step, error, suggested ' +
    'selector and links to its evidence.',
  kind: 'script',
  reportsProgress: true,
  shape: runFlowsShape,
  handler: async (args, call) => (await import('./runs.ts')).handleRunFlows(args, call),
});

const runsShape = {
  action: z.enum(['list', 'get', 'cancel', 'trend', 'triage', 'impact']),
  old: name().optional().describe('impact: path of the OpenAPI file as it was'),
  new: name().optional().describe('impact: path of the OpenAPI file as it is now'),
  run_id: name().optional(),
  query: name().optional().describe("Part of a flow's name; for triage, also of an error or a fingerprint"),
  timeout_ms: timeout(0).describe('How long get waits for the run to end'),
  ...paging(50, 500),
};
export type RunsArgs = ArgsOf<typeof runsShape>;

export const runs = defineTool({
  name: 'runs',
  description:
    'Look at the newest 200 runs of flows. list names them, cancel stops one, and get gives one, by default the newest. trend gives pass rate and flakiness ' +
    'by flow. triage groups failures by cause, in all runs or in run_id. impact gives the flows that call ' +
    'the operations which differ between two OpenAPI files.',
  kind: 'arrange',
  reportsProgress: true,
  shape: runsShape,
  check(args) {
    requiredFor(args, 'run_id', 'cancel');
    requiredFor(args, 'old', 'impact');
    requiredFor(args, 'new', 'impact');
    onlyFor(args, ['old', 'new'], 'impact');
  },
  handler: async (args, call) => (await import('./runs.ts')).ACTIONS[args.action](args, call),
});
