import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { onlyFor, requiredFor } from '../arguments.ts';
import { name } from '../fields.ts';
import { type ArgsOf, defineTool } from '../tool.ts';

const shape = {
  action: z.enum(['capture', 'inspect', 'diff', 'verify', 'replay']),
  path: name().describe('The .bug file'),
  other_path: name().optional().describe('diff: the second file'),
  run_id: name().optional().describe("capture: a failed run; without it, this session's last failed call"),
  name: name().optional().describe("capture: which of the run's failed flows"),
  sign: z.boolean().optional().describe('capture: sign the file with the key that bug keygen made'),
  confirm: z.boolean().optional().describe('capture: overwrite the file'),
  key: name().optional().describe("verify, replay: path of the signer's public key"),
  live: z.boolean().optional().describe('replay: use the real server'),
  base_url: name().optional().describe('replay: use the server at this address'),
  secrets: z.array(name()).max(20).optional().describe('live replay: names of secrets to lend the steps'),
};

export type BugArgs = ArgsOf<typeof shape>;

export const bug = defineTool({
  name: 'bug',
  title: 'Bug file',
  description:
    'Hand over a failure as one redacted file that replays without its server. capture writes it, repeating ' +
    'no action. inspect summarises one, diff compares two, and verify checks a signature. ' +
    'replay runs it in a throw-away Chromium, offline unless live or base_url, ' +
    'and gives a verdict: reproduced, different_failure or passed.',
  kind: 'script',
  shape,
  check(args) {
    onlyFor(args, ['run_id', 'name', 'sign', 'confirm'], 'capture');
    onlyFor(args, ['other_path'], 'diff');
    onlyFor(args, ['key'], 'verify', 'replay');
    onlyFor(args, ['live', 'base_url', 'secrets'], 'replay');
    requiredFor(args, 'other_path', 'diff');
    if (!args.name || args.run_id) return;
    throw new ToolError('invalid_arguments', 'name: It chooses a flow of a run, so give run_id too.');
  },
  handler: async (args, call) => (await import('./actions.ts')).ACTIONS[args.action](args, call),
});
