import { tmpdir } from 'node:os';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { getDefaultEnvironment, StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { tempFolder } from '../support/server.ts';
import type { Site } from '../support/site.ts';
import { PageInspector, writeLauncher } from './browser.ts';
import type { Contender } from './contenders/contender.ts';

const CALL_MS = 180_000;
/** A peer's snapshot of the long table is over the 10 MB at which the client would hang up. */
const MAX_REPLY_BYTES = 200_000_000;

export type RunningServer = Awaited<ReturnType<Bench['spawn']>> & {
  inspector: PageInspector;
  /** Loads the page outside any timing, and waits until it is idle. */
  visit(url: string): Promise<void>;
};

interface Options {
  site: Site;
  chromium: string;
  contenders: Contender[];
  pagesFolder?: string;
  repeats?: number;
}

/** What the sections of one run share. */
export class Bench {
  site: Site;
  contenders: Contender[];
  pagesFolder?: string;
  #chromium: string;
  #repeats?: number;

  constructor({ site, chromium, contenders, pagesFolder, repeats }: Options) {
    this.site = site;
    this.contenders = contenders;
    this.pagesFolder = pagesFolder;
    this.#chromium = chromium;
    this.#repeats = repeats;
  }

  repeats(usual: number) {
    return this.#repeats ?? usual;
  }

  /** Starts a server in a home folder of its own, and waits for its reply to `tools/list`. */
  async spawn(contender: Contender, moreArgs: string[] = []) {
    const folder = tempFolder();
    const { command, args, env: settings } = contender.command(await writeLauncher(folder, this.#chromium), folder);
    const env = { ...getDefaultEnvironment(), HOME: folder, TMPDIR: tmpdir(), ...settings };
    const transport = new StdioClientTransport({
      command,
      args: [...args, ...moreArgs],
      env,
      cwd: folder,
      stderr: 'ignore',
      maxBufferSize: MAX_REPLY_BYTES,
    });
    const client = new Client({ name: 'bench', version: '0' });
    const start = performance.now();
    await client.connect(transport);
    const { tools } = await client.listTools();
    const startMs = performance.now() - start;

    let calls = 0;
    async function call(name: string, args: object = {}) {
      calls++;
      const reply = await client.callTool({ name, arguments: { ...args } }, undefined, { timeout: CALL_MS });
      const text = reply.content.map((block) => block.text ?? '').join('');
      if (reply.isError) throw new Error(`${name} failed in ${contender.name}: ${text.slice(0, 1000)}`);
      return text;
    }
    const server = { name: contender.name, pid: transport.pid, folder, tools, startMs };
    return { ...server, call, calls: () => calls, jobs: contender.jobs(call), stop: () => client.close() };
  }

  /** Does the work with a new server and its browser, and then ends both. */
  async with<Result>(contender: Contender, work: (server: RunningServer) => Promise<Result>) {
    const server = await this.spawn(contender, contender.jobArgs);
    let inspector: PageInspector;
    async function visit(url: string) {
      await server.jobs.navigate(url);
      inspector ??= await PageInspector.connect(server.folder);
      await inspector.expectLoaded(url);
      await inspector.waitUntilIdle();
    }
    try {
      await visit(this.site.page('<title>Start</title>'));
      return await work({ ...server, inspector, visit });
    } finally {
      inspector?.close();
      await server.jobs.cleanUp?.().catch((error) => console.error(error.message));
      await server.stop();
    }
  }

  /** Does the work with each contender in turn, so that each has the machine to itself, and gives the results by name. */
  async withEach<Result>(work: (server: RunningServer) => Promise<Result>) {
    const results: Record<string, Result> = {};
    for (const contender of this.contenders) {
      console.error(`  ${contender.name}`);
      results[contender.name] = await this.with(contender, work);
    }
    return results;
  }
}
