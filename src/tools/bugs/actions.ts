import { existsSync } from 'node:fs';
import { parse } from 'node:path';
import { writeCapture } from '../../bugs/capture.ts';
import { bugFromSession } from '../../bugs/collect.ts';
import { diff } from '../../bugs/diff.ts';
import { readBugFile, verifyBugFile } from '../../bugs/file.ts';
import { inspect } from '../../bugs/inspect.ts';
import { replay as replayBug } from '../../bugs/replay.ts';
import { failureOfRun } from '../../bugs/runs.ts';
import { readPublicKey, readSigningKey } from '../../bugs/signing.ts';
import { storageError, ToolError } from '../../core/errors.ts';
import { checkThenChange } from '../../core/files.ts';
import { NAME } from '../../flows/format.ts';
import type { CallInTab } from '../../flows/runner/evidence.ts';
import type { Call } from '../call.ts';
import { confirmationFor } from '../flows/confirmation.ts';
import { baseUrlFrom, toolRunnerFor } from '../flows/tool-runner.ts';
import { callTool } from '../pipeline.ts';
import type { BugArgs } from './definition.ts';

const admit = ({ session }: Call, path: string) => session.host.fileRoots.admit(path);
const read = async (call: Call, path: string) => readBugFile(await admit(call, path));
const keyAt = async (call: Call, path?: string) => (path ? readPublicKey(await admit(call, path)) : undefined);

async function capture({ path: given, run_id, name, sign, confirm }: BugArgs, call: Call) {
  const { session, registry, deadline } = call;
  const { stateDir } = session.host.settings;
  const path = await admit(call, given);
  const signingKey = sign ? await readSigningKey(stateDir) : undefined;
  const callInSession: CallInTab = (tool, args) => callTool(registry, session, tool, args, { signal: deadline.signal });
  const flowName = NAME.catch('bug').parse(parse(path).name);
  const bug = run_id
    ? await failureOfRun(stateDir, run_id, name)
    : await bugFromSession(session, callInSession, flowName);
  const check = async () => {
    if (existsSync(path)) await confirmationFor(call, confirm)(`Overwrite ${path}?`);
    deadline.throwIfCancelled();
  };
  return checkThenChange(path, check, () => writeCapture(path, bug, signingKey)).catch((error: unknown) => {
    const problem = storageError(error);
    throw problem ? new ToolError('invalid_arguments', `${path} cannot be written. ${problem.message}`) : error;
  });
}

async function verify({ path, key }: BugArgs, call: Call) {
  const verdict = await verifyBugFile(await admit(call, path), await keyAt(call, key));
  if (verdict.valid) return verdict;
  throw new ToolError('invalid_file', `${path} does not verify: ${verdict.problems.join('; ')}.`, verdict);
}

async function replay({ path, key, live, base_url, secrets }: BugArgs, call: Call) {
  const bug = await readBugFile(await admit(call, path), await keyAt(call, key));
  const options = { live, baseUrl: baseUrlFrom(base_url), secrets, signal: call.deadline.signal };
  return replayBug(bug, toolRunnerFor(call.session.host, call.registry), options);
}

export const ACTIONS = {
  capture,
  inspect: async ({ path }: BugArgs, call: Call) => inspect(await read(call, path)),
  diff: async ({ path, other_path = '' }: BugArgs, call: Call) =>
    diff(await read(call, path), await read(call, other_path)),
  verify,
  replay,
};
