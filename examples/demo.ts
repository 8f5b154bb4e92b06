// Signs up on a bundled page through a real MCP client, printing each call and its reply.
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const client = new Client({ name: 'demo', version: '1.0.0' });

/** Calls a tool and prints the exchange. Throws unless the outcome is `expected`: `ok` or an error code. */
async function step(purpose: string, name: string, args: Record<string, unknown>, expected = 'ok') {
  console.log(`\n${purpose}\n> ${name} ${JSON.stringify(args)}`);
  const { content } = await client.callTool({ name, arguments: args });
  const [{ text }] = content as { text: string }[];
  const { snapshot, ...reply } = JSON.parse(text);
  console.log(`< ${JSON.stringify(reply)}`);
  if (snapshot) console.log(snapshot);
  const outcome = reply.ok ? 'ok' : reply.code;
  if (outcome !== expected) throw new Error(`${name} gave ${outcome}, not ${expected}.`);
}

await client.connect(
  new StdioClientTransport({
    command: process.execPath,
    args: [pathOf('../dist/main.js')],
    env: { ARC_MCP_BROWSER: 'chromium', ...process.env, ARC_MCP_LABEL: 'demo', ARC_MCP_FILE_ROOTS: pathOf('.') },
  }),
);

try {
  const signUp = { selector: 'role=button[name="Sign up"]' };
  await step('Open the page and see it, in one call.', 'open_url', {
    url: new URL('sign-up.html', import.meta.url).href,
    snapshot: true,
  });
  await step('Fill the form. Each value is read back from the page.', 'fill_form', {
    fields: [
      { selector: 'label=Name', value: 'Ada Lovelace' },
      { selector: 'label=Email', value: 'ada@example.com' },
      { selector: 'label=Password', value: 'analytical engine' },
      { selector: 'label=Plan', value: 'Team' },
    ],
  });
  await step(
    'A click that cannot happen fails, and says why.',
    'click',
    { ...signUp, timeout_ms: 0 },
    'not_actionable',
  );
  await step('Accept the terms.', 'fill', { selector: 'label=I accept the terms', value: 'true' });
  await step('Now the click works, and tells what it changed.', 'click', signUp);
  await step('Check the result.', 'expect', { selector: 'role=status', text: 'Welcome, Ada Lovelace' });
  await step('Close the tab that the demo opened.', 'close_own_tabs', {});
  console.log('\nSigned up.');
} finally {
  await client.close();
}
