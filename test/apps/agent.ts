import assert from 'node:assert/strict';
import type { Server } from '../support/server.ts';

/** The longest that a tool waits. An application may need much of it to start on a busy machine. */
const PATIENCE_MS = 30_000;

/** A tool's failure, as opposed to a false success, which only the application can show. */
export class Refusal extends Error {}

/** Works as a model does: with the tools alone, on what a snapshot shows, and following what a reply advises. */
export class Agent {
  constructor(private readonly server: Server) {}

  async call(tool: string, args: object = {}) {
    assert.notEqual(tool, 'execute_javascript');
    const result = await this.server.call(tool, args);
    if (process.env.TEST_TRANSCRIPT) console.log(`${tool} ${JSON.stringify(args)}\n  ${JSON.stringify(result)}`);
    if (!result.ok) throw new Refusal(`${tool} ${JSON.stringify(args)} failed: ${JSON.stringify(result)}`);
    if (result.note?.includes('Call wait_for_load')) await this.call('wait_for_load', { timeout_ms: PATIENCE_MS });
    return result;
  }

  open(url: string) {
    return this.call('open_url', { url, timeout_ms: PATIENCE_MS });
  }

  expect(expectation: object) {
    return this.call('expect', { ...expectation, timeout_ms: PATIENCE_MS });
  }

  /**
   * The selector of a snapshot's line that reads so, with or without a value and states after it. Each further
   * wording is sought from the line of the one before.
   */
  async find(...wordings: (string | RegExp)[]) {
    const { snapshot, note = '' } = await this.call('snapshot');
    let lines: string[] = snapshot.split('\n');
    for (const wording of wordings) {
      const index = lines.findIndex((line) => reads(line.replace(/^ *(?:\[e\d+\] )?/, ''), wording));
      if (index < 0) throw new Refusal(`No line reads ${wording}. ${note}\n${snapshot}`);
      lines = lines.slice(index);
    }
    const ref = /^ *\[(e\d+)\]/.exec(lines[0])?.[1];
    assert.ok(ref, `This line has no ref: ${lines[0]}`);
    return `ref=${ref}`;
  }

  async click(...wordings: (string | RegExp)[]) {
    return this.call('click', { selector: await this.find(...wordings) });
  }

  async fill(wording: string | RegExp, value: string, options: object = {}) {
    const attempt = async () => this.call('fill', { selector: await this.find(wording), value, ...options });
    // An application may build its editor anew a moment after it has shown it, and the reply then advises a new snapshot.
    return attempt().catch((error) => (error.message.includes('"stale_ref"') ? attempt() : Promise.reject(error)));
  }
}

function reads(line: string, wording: string | RegExp): boolean {
  if (wording instanceof RegExp) return wording.test(line);
  return line.startsWith(wording) && /^(?:$| = | \()/.test(line.slice(wording.length));
}
