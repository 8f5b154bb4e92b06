import { z } from 'zod/v3';
import { invalidArguments } from '../arguments.ts';
import { name } from '../fields.ts';
import { type ArgsOf, defineTool } from '../tool.ts';

const shape = {
  action: z.enum(['capture', 'inspect', 'diff', 'verify', 'replay']),
  path: name().describe('The .bug file'),
  other_path: name().optional().describe('diff: the second file'),
  run_id: name().optional().describe("capture: a failed run; without it, this session's last failed call"),
  name: name().optional().describe("capture: which of the run's failed flows"),
  sign: z.boolean().optional(),
  confirm: z.boolean().optional().describe('capture: overwrite the file'),
  key: name().optional().describe("verify, replay: path of the signer's public key"),
  live: z.boolean().optional().describe('replay: use the real server'),
  base_url: name().optional().describe('replay: use the server at this address'),
  secrets: z.array(name()).max(20).optional().describe('live replay: names of secrets to lend the steps'),
};

export type BugArgs = ArgsOf<typeof shape>;

const ARGUMENTS_BY_ACTION: Record<BugArgs['action'], (keyof BugArgs)[]> = {
  capture: ['run_id', 'name', 'sign', 'confirm'],
  inspect: [],
  diff: ['other_path'],
  verify: ['key'],
  replay: ['key', 'live', 'base_url', 'secrets'],
};

export const bug = defineTool({
  name: 'bug',
  title: 'Bug file',
  description:
    'Hand over a failure as one redacted file that replays without its server. capture writes it, repeating ' +
    'no action. replay runs it in a throw-away Chromium, offline unless live or base_url, ' +
    'and gives a verdict: reproduced, different_failure or passed.',
  kind: 'act',
  shape,
  check({ action, path, ...rest }) {
    const [unexpected] =
      Object.entries(rest).find(([key, value]) => value && !ARGUMENTS_BY_ACTION[action].includes(key as never)) ?? [];
    if (unexpected) throw invalidArguments('bug', `${unexpected}: ${action} does not take it.`);
    if (action === 'diff' && !rest.other_path) throw invalidArguments('bug', 'other_path: diff needs a second file.');
    if (rest.name && !rest.run_id) {
      throw invalidArguments('bug', 'name: It chooses a flow of a run, so give run_id too.');
    }
  },
  handler: async (args, call) => (await import('./actions.ts')).ACTIONS[args.action](args, call),
});
