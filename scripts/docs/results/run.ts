import { join } from 'node:path';
import { generateKeys } from '../../../src/bugs/signing.ts';
import { App } from '../../../test/support/drivers.ts';
import { type Server, startServer, tempFolder } from '../../../test/support/server.ts';
import { startSite } from '../../../test/support/site.ts';
import { ARC_CALLS, CALLS, type ExampleCall, FAILURE_HEADING, FOLDER, ORIGIN } from './calls.ts';
import type { Example } from './examples.ts';
import { setUpShop } from './shop.ts';

/** Where each kind of id first appears in a result. */
const IDS = {
  tab: /(?<="id":")[\dA-F]{32}/g,
  run: /(?<="runId":")[^"]+/g,
  session: /(?<="sessionId":")[^"]+/g,
  window: /(?<="windowId":)"[^"]+"/g,
  space: /(?<="id":")[\dA-Fa-f]{8}-[^"]+/g,
};

/** Swaps what differs from run to run for fixed names, and back. */
class Aliases {
  readonly #byReal: Map<string, string>;

  constructor(known: Record<string, string> = {}) {
    this.#byReal = new Map(Object.entries(known));
  }

  #learnIds(text: string): void {
    for (const [kind, pattern] of Object.entries(IDS)) {
      for (const id of text.match(pattern) ?? []) {
        const number = [...this.#byReal.values()].filter((alias) => alias.includes(`${kind}-`)).length + 1;
        // A window's id can be as short as "1", so it is swapped with its quotes.
        if (!this.#byReal.has(id)) this.#byReal.set(id, id.replace(/[^"]+/, `${kind}-${number}`));
      }
    }
  }

  toShown(text: string): string {
    this.#learnIds(text);
    return [...this.#byReal].reduce((shown, [real, alias]) => shown.replaceAll(real, alias), text);
  }

  toReal(text: string): string {
    return [...this.#byReal].reduce((swapped, [real, alias]) => swapped.replaceAll(alias, real), text);
  }
}

async function run(server: Server, calls: ExampleCall[], aliases: Aliases): Promise<Example[]> {
  const examples: Example[] = [];
  for (const { tool, args, heading } of calls) {
    const reply = await server.call(tool, JSON.parse(aliases.toReal(JSON.stringify(args))));
    const result = JSON.parse(aliases.toShown(JSON.stringify(reply)));
    if (result.ok === (heading === FAILURE_HEADING)) throw new Error(`${tool} gave ${JSON.stringify(result)}`);
    if (heading) examples.push({ heading, tool, args, result });
  }
  return examples;
}

async function runInChromium(): Promise<Example[]> {
  const folder = tempFolder();
  const site = await startSite();
  setUpShop(site, folder);
  await generateKeys(join(folder, 'state'), false);
  const settings = {
    ARC_MCP_TOOLSETS: 'browser,testing,devtools',
    ARC_MCP_STATE_DIR: join(folder, 'state'),
    ARC_MCP_FLOWS_DIR: join(folder, 'flows'),
  };
  // In the repository, a bug file would name its commit.
  const server = await startServer(settings, undefined, { cwd: folder });
  try {
    return await run(server, CALLS, new Aliases({ [site.origin]: ORIGIN, [folder]: FOLDER }));
  } finally {
    await server.stop();
    site.stop();
  }
}

async function runInArc(): Promise<Example[]> {
  const app = new App('arc');
  try {
    await app.start({ spaces: ['Personal', 'Work'] });
    return await run(app.server, ARC_CALLS, new Aliases());
  } finally {
    await app.stop();
  }
}

/** Makes every call of calls.ts, and gives the real results of those that are shown. */
export async function runCalls(): Promise<Example[]> {
  return (await Promise.all([runInChromium(), runInArc()])).flat();
}
