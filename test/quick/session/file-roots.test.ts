import assert from 'node:assert/strict';
import { it } from 'node:test';
import { readSettings } from '../../../src/core/settings.ts';
import { FileRoots } from '../../../src/session/file-roots.ts';

it('admits /tmp by default, also where the temp folder is elsewhere, as on macOS', async () => {
  process.env.TMPDIR = '/var/folders/ab/T';
  const roots = new FileRoots(readSettings({}));
  for (const path of ['/tmp/report.pdf', '/var/folders/ab/T/report.pdf'])
    assert.match(await roots.admit(path), /report/);
  await assert.rejects(roots.admit('/var/folders/ab/report.pdf'), { code: 'blocked' });
  const chosen = new FileRoots(readSettings({ ARC_MCP_FILE_ROOTS: '/var/folders' }));
  await assert.rejects(chosen.admit('/tmp/report.pdf'), { code: 'blocked' });
});
