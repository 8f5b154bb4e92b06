import { stat } from 'node:fs/promises';
import type { z } from 'zod/v3';
import { messageOf, ToolError } from '../core/errors.ts';
import { isMissingFile, parseJson, readText } from '../core/files.ts';
import { abbreviate } from '../core/text.ts';

const MAX_BYTES = 10_000_000;
const MAX_ISSUES = 3;

/** A schema's objections, each with its place: `steps[2].tool: …`. */
export function problemsIn({ issues }: z.ZodError): string {
  const problems = issues.slice(0, MAX_ISSUES).map(({ path, message }) => {
    const place = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
    return abbreviate(place ? `${place.replace(/^\./, '')}: ${message}` : message, 600);
  });
  return problems.join('; ');
}

export function parseDocument<Schema extends z.ZodTypeAny>(
  schema: Schema,
  content: unknown,
  source: string,
): z.output<Schema> {
  const parsed = schema.safeParse(content);
  if (parsed.success) return parsed.data;
  throw new ToolError('invalid_file', `${source} cannot be used. ${problemsIn(parsed.error)}.`);
}

/** Comes before the schema, whose objections to a later format would only mislead. */
export function refuseNewer(content: unknown, known: number, source: string): void {
  const version = (content as { version?: unknown } | null)?.version;
  if (typeof version !== 'number' || version <= known) return;
  throw new ToolError(
    'invalid_file',
    `${source} has version ${version}, and this arc-control-mcp reads up to version ${known}. Upgrade it.`,
  );
}

/** A missing file is `not_found`, and any other trouble `invalid_file`. */
export async function readJsonFile(path: string): Promise<unknown> {
  let text: string;
  try {
    const found = await stat(path);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > MAX_BYTES) throw new Error(`it is over the limit of ${MAX_BYTES / 1e6} MB`);
    text = await readText(path);
    if (text.includes('\0')) throw new Error('it is not UTF-8 text; save it as UTF-8');
  } catch (error) {
    if (isMissingFile(error)) throw new ToolError('not_found', `There is no file at ${path}.`);
    throw new ToolError('invalid_file', `${path} cannot be read: ${messageOf(error)}.`);
  }
  return parseJson(text, path);
}

export function formatJson(content: unknown): string {
  return `${JSON.stringify(content, null, 2)}\n`;
}
