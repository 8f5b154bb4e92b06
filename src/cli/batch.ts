import { text } from 'node:stream/consumers';
import { messageOf, ToolError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { parseJson } from '../core/json.ts';
import { failureAsJson } from '../privacy/output.ts';
import { Session } from '../session/session.ts';
import { callTool } from '../tools/pipeline.ts';
import { withRuntime } from './runtime.ts';

async function readBatch(file: string): Promise<unknown> {
  const name = file === '-' ? 'The input' : file;
  const source = await (file === '-' ? text(process.stdin) : readText(file)).catch((error: unknown) => {
    throw new ToolError('invalid_file', `${name} cannot be read: ${messageOf(error)}.`);
  });
  const content = await parseJson(source, name);
  if (typeof content !== 'object' || content === null) {
    throw new ToolError('invalid_file', `${name} must hold an array of steps, or an object with steps.`);
  }
  return Array.isArray(content) ? { steps: content } : content;
}

/** Exits 0, 1 for a failed step, or 2 for bad input. */
export async function batch(file: string): Promise<number> {
  const args = await readBatch(file).catch((error: unknown) => {
    console.log(failureAsJson(error));
    throw error;
  });
  return withRuntime(async ({ host, registry }) => {
    const { result, text: json } = await callTool(registry, new Session(host), 'batch', args, { isAgent: true });
    console.log(json);
    if (result.ok) return 0;
    return result.code === 'invalid_arguments' && !result.ran ? 2 : 1;
  });
}
