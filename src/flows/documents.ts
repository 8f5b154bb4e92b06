import { readFile, stat } from 'node:fs/promises';
import { z } from 'zod/v3';
import { messageOf, ToolError } from '../core/errors.ts';
import { isMissingFile } from '../core/files.ts';
import { parseJson } from '../core/json.ts';
import { abbreviate } from '../core/text.ts';
import { validate } from '../core/validation.ts';

const MAX_BYTES = 10_000_000;
const MAX_ISSUES = 3;

/** Lists a schema's errors, each with its path: `steps[2].tool: …`. */
export function problemsIn({ issues }: z.ZodError): string {
  const problems = issues.slice(0, MAX_ISSUES).map(({ path, message }) => {
    const place = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
    return abbreviate(place ? `${place.replace(/^\./, '')}: ${message}` : message, 600);
  });
  return problems.join('; ');
}

/** `source` names the content in an error. A schema with a literal `version` first refuses any newer version. */
export function parseDocument<Schema extends z.ZodTypeAny>(schema: Schema, content: unknown, source: string) {
  if (schema instanceof z.ZodObject && schema.shape.version) refuseNewer(content, schema.shape.version.value, source);
  const parsed = validate(schema, content);
  if (parsed.success) return parsed.data as z.output<Schema>;
  throw new ToolError('invalid_file', `${source} cannot be used. ${problemsIn(parsed.error)}.`);
}

/** Call this before the schema, whose errors about a newer format would be misleading. */
export function refuseNewer(content: unknown, known: number, source: string): void {
  const version = (content as { version?: unknown } | null)?.version;
  if (typeof version !== 'number' || version <= known) return;
  throw new ToolError(
    'invalid_file',
    `${source} has version ${version}, and this arc-control-mcp reads up to version ${known}. Upgrade it.`,
  );
}

/** Throws `not_found` for a missing file, and `invalid_file` for any other problem. */
export async function readLimitedFile(path: string, maxBytes: number): Promise<Buffer> {
  try {
    const found = await stat(path);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > maxBytes) throw new Error(`it is over the limit of ${maxBytes / 1e6} MB`);
    return await readFile(path);
  } catch (error) {
    if (isMissingFile(error)) throw new ToolError('not_found', `There is no file at ${path}.`);
    throw new ToolError('invalid_file', `${path} cannot be read: ${messageOf(error)}.`);
  }
}

export async function readJsonFile(path: string): Promise<unknown> {
  const text = new TextDecoder().decode(await readLimitedFile(path, MAX_BYTES));
  if (!text.includes('\0')) return parseJson(text, path);
  throw new ToolError('invalid_file', `${path} cannot be read: it is not UTF-8 text; save it as UTF-8.`);
}

export async function readDocument<Schema extends z.ZodTypeAny>(schema: Schema, path: string) {
  return parseDocument(schema, await readJsonFile(path), path);
}

export function formatJson(content: unknown): string {
  return `${JSON.stringify(content, null, 2)}\n`;
}
