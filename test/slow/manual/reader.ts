import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked } from 'marked';
import { createShop, type Faults, PASSWORD } from '../../../examples/shop/app.ts';
import { read } from '../../support/manual.ts';
import { type Env, type Server, serverEnv, startServer, tempFolder } from '../../support/server.ts';
import { block } from './examples.ts';
import { runExchanges } from './exchanges.ts';
import { openTerminal } from './terminal.ts';
import { runTranscript } from './transcripts.ts';

/** The flow that docs/testing.md saves, for the pages that go on from there. */
const CHECKOUT = [
  { tool: 'open_url', args: { url: 'http://localhost:3000/login' } },
  { tool: 'fill', args: { selector: 'label="Password"', value: '{{secret:PASSWORD}}', submit: true } },
  { tool: 'fill', args: { selector: 'label="Item"', value: 'coffee' } },
  { tool: 'click', args: { selector: 'role=button[name="Place order"]' } },
  { tool: 'expect', args: { selector: 'role=status', text: 'Thank you', timeout_ms: 2000 } },
];
const FLOWS = { checkout: CHECKOUT, 'sign-in': CHECKOUT.slice(0, 2) };

/** What a reader of the pages on testing has: the example shop, a project folder, a terminal and an agent's server. */
export class Reader {
  faults: Faults = {};
  cwd = tempFolder();
  env: Env = serverEnv({
    ARC_MCP_TOOLSETS: 'browser,testing,devtools',
    ARC_MCP_FLOWS_DIR: join(this.cwd, 'flows'),
    ARC_MCP_SECRET_PASSWORD: PASSWORD,
  });
  /** Text to replace in every example. */
  swaps: Record<string, string> = {};
  #shop = createShop(this.faults);
  #port = 0;
  #server?: Promise<Server>;

  /** Starts the shop, on its earlier port if it had one. */
  async startShop() {
    await once(this.#shop.listen(this.#port, '127.0.0.1'), 'listening');
    this.#port = this.#shop.address().port;
    this.swaps['localhost:3000'] = `localhost:${this.#port}`;
  }

  stopShop() {
    this.#shop.close();
    this.#shop.closeAllConnections();
  }

  async stop() {
    await (await this.#server)?.stop();
    this.stopShop();
  }

  server(env = this.env) {
    this.#server ??= startServer(env, undefined, { cwd: this.cwd });
    return this.#server;
  }

  terminal = () => openTerminal({ cwd: this.cwd, env: this.env });

  swapped = (text: string) => Object.entries(this.swaps).reduce((all, [from, to]) => all.replaceAll(from, to), text);

  write(name: string, text: string) {
    const path = join(this.cwd, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, this.swapped(text));
  }

  writeFlow(name: keyof typeof FLOWS) {
    this.write(`flows/${name}.flow.json`, JSON.stringify({ version: 1, name, steps: FLOWS[name] }));
  }

  async signIn() {
    const server = await this.server();
    for (const { tool, args } of JSON.parse(this.swapped(JSON.stringify(FLOWS['sign-in'])))) {
      await server.ok(tool, args);
    }
  }

  async follow(example: string) {
    if (example.startsWith('$ ')) return runTranscript(this.terminal(), this.swapped(example));
    if (example.startsWith('{')) return this.write(`flows/${JSON.parse(example).name}.flow.json`, example);
    const varying = ['fingerprint', 'size'];
    await runExchanges(await this.server(), example, { swaps: this.swaps, varying });
  }
}

type Hooks = Record<string, (reader: Reader, test) => unknown>;

const isFollowed = (code: string) => /^(?:> |\$ (?!npx)|\{\n {2}"version")/.test(code);

/**
 * A test that follows a page from top to bottom: it makes the calls, runs the commands and saves the flows.
 * A hook does what the prose asks for, on reaching the heading that is its key. `start` and `end` are hooks too.
 */
export function following(page: string, hooks: Hooks = {}) {
  const tokens = marked.lexer(read(page));
  const headings = tokens.filter(({ type }) => type === 'heading').map(({ text }) => text);
  const stray = Object.keys(hooks).find((key) => !['start', 'end', ...headings].includes(key));
  if (stray) throw new Error(`${page} has no heading "${stray}"`);
  const examples = tokens.filter(({ type, text }) => type === 'code' && isFollowed(text));
  for (const { text } of examples) block(page, text);

  return async (test) => {
    const reader = new Reader();
    test.after(() => reader.stop());
    await reader.startShop();
    await hooks.start?.(reader, test);
    for (const token of tokens) {
      if (token.type === 'heading') await hooks[token.text]?.(reader, test);
      if (examples.includes(token)) await reader.follow(token.text);
    }
    await hooks.end?.(reader, test);
  };
}
