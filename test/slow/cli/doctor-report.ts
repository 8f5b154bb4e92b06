import assert from 'node:assert/strict';
import { runCli } from '../../support/server.ts';

/** Runs doctor, and checks what holds for every report: a failure gives exit code 1 and has a fix. */
export async function doctor(env, ...flags: string[]) {
  const { exitCode, stdout, stderr } = await runCli(['doctor', '--json', ...flags], { env });
  assert.ok(stdout, stderr);
  const { ok, checks } = JSON.parse(stdout);
  const failures = checks.filter(({ status }) => status === 'fail');
  assert.deepEqual([ok, exitCode], failures.length > 0 ? [false, 1] : [true, 0], stdout);
  for (const { fix } of failures) assert.ok(fix, stdout);
  const named = (status) => checks.filter((check) => check.status === status).map(({ name }) => name);
  return { text: stdout, named, check: (name) => checks.find((check) => check.name === name) };
}
