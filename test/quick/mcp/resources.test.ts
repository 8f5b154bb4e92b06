import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../../support/server.ts';

test("a broken escape in a resource's address is the caller's mistake, and no bug of the server", async (t) => {
  const server = await startServer({ ARC_MCP_TOOLSETS: 'browser,testing' });
  t.after(() => server.stop());
  const read = (uri) => server.client.readResource({ uri });
  await assert.rejects(read('arc-control://flow/100%'), /invalid_arguments/);
  await assert.rejects(read('arc-control://flow/sign%2Din'), /not_found: No flow is named sign-in/);
});
