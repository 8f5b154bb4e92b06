import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { runCli, startServer, tempFolder } from '../support/server.ts';
import { startGitea, USER } from './servers/gitea.ts';
import { PASSWORD } from './servers/serve.ts';

it("tests Gitea's API from its own specification, and finds the flows that a change to it touches", async (test) => {
  const gitea = await startGitea();
  const root = tempFolder();
  const env = {
    ARC_MCP_FLOWS_DIR: join(root, 'flows'),
    ARC_MCP_STATE_DIR: tempFolder(),
    ARC_MCP_SECRET_API_BASIC_AUTH: btoa(`${USER}:${PASSWORD}`),
  };
  const server = await startServer({ ...env, ARC_MCP_TOOLSETS: 'browser,testing', ARC_MCP_FILE_ROOTS: root });
  test.after(() => Promise.all([server.stop(), gitea.stop()]));
  await gitea.api('/user/repos', { name: 'notes', auto_init: true, issue_labels: 'Default' });
  await gitea.api(`/repos/${USER}/notes/issues`, { title: 'The door sticks' });
  const specification = await (await fetch(`${gitea.origin}/swagger.v1.json`)).json();
  const [old, current] = [join(root, 'old.json'), join(root, 'new.json')];
  writeFileSync(old, JSON.stringify(specification));

  const all = await server.ok('flow', { action: 'import', path: old, preview: true, include_writes: true });
  test.diagnostic(`${all.total} operations can be flows. Left out: ${all.leftOut.join(' ')}`);
  assert.ok(all.total > 400);
  const values = { owner: USER, username: USER, repo: 'notes', index: 1, branch: 'main', filepath: 'README.md' };
  const { flows, leftOut } = await server.ok('flow', { action: 'import', path: old, values });
  assert.ok(flows.length > 200 && leftOut.some((reason) => reason.startsWith('DELETE /repos/{owner}/{repo} ')));

  const names = [
    'getVersion',
    'userGetCurrent',
    'repoGetBranch',
    'issueListLabels',
    'repoGetRawFile',
    'getUserSettings',
    'adminSearchUsers',
  ];
  const ran = await runCli(['run', ...names, '--base-url', gitea.origin, '--json'], { env });
  const results = JSON.parse(ran.stdout).results;
  const outcomeOf = (name: string) => results.find((result) => result.name === name).failure?.error ?? 'passed';
  for (const name of names.slice(0, -2)) assert.equal(outcomeOf(name), 'passed');
  // Here Gitea's specification is wrong.
  assert.match(outcomeOf('getUserSettings'), /body must be array, not object/);
  assert.match(outcomeOf('adminSearchUsers'), /status 403/);

  specification.definitions.Label.properties.color.type = 'integer';
  writeFileSync(current, JSON.stringify(specification));
  const impact = await server.ok('runs', { action: 'impact', old, new: current });
  assert.deepEqual(impact.flows, [{ name: 'issueListLabels', operations: ['GET /repos/{owner}/{repo}/labels'] }]);
  assert.ok(impact.uncovered.includes('POST /repos/{owner}/{repo}/issues'));
});
