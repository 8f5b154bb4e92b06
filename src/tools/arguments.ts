import type { z } from 'zod/v3';
import { hasCode, ToolError } from '../core/errors.ts';
import { isNestedTooDeeply, isRecord, MAX_DEPTH } from '../core/json.ts';
import { abbreviate, tryParseJson } from '../core/text.ts';
import { validate } from '../core/validation.ts';
import { type JsonSchema, jsonSchemaOf, type Tool } from './tool.ts';

const MAX_ISSUES = 5;
/** Text that may arrive as the number or the boolean that it looks like. */
const LOOSELY_TYPED = new Set(['value', 'option', 'options', 'status']);

function meansUnset(value: unknown, schema: JsonSchema): boolean {
  const canBeEmpty = schema.type === 'string' && !schema.minLength && !schema.enum;
  return value === null || (!canBeEmpty && (value === '' || value === 'null'));
}

/** Accepts what clients really send: JSON inside strings, and `null` or `""` for "not given". */
function normalise(value: unknown, schema: JsonSchema | undefined, key = ''): unknown {
  if (!schema?.type) return value;
  if (schema.type === 'string') {
    // Some clients parse a body that looks like JSON before they send it.
    if (key === 'body' && typeof value !== 'string' && !isNestedTooDeeply(value)) return JSON.stringify(value);
    return LOOSELY_TYPED.has(key) && (typeof value === 'number' || typeof value === 'boolean') ? String(value) : value;
  }
  const parsed = typeof value === 'string' ? tryParseJson(value) : value;
  if (Array.isArray(parsed) && schema.type === 'array') {
    // One item past the limit is enough to have the list refused.
    const items = parsed.slice(0, (schema.maxItems ?? parsed.length) + 1);
    return items.map((item) => normalise(item, schema.items, key));
  }
  if (isRecord(parsed) && schema.type === 'object') return normaliseObject(parsed, schema);
  if (typeof parsed === 'number' && /number|integer/.test(schema.type)) {
    return key === 'timeout_ms' ? Math.min(parsed, schema.maximum ?? parsed) : parsed;
  }
  return typeof parsed === 'boolean' && schema.type === 'boolean' ? parsed : value;
}

function normaliseObject(object: Record<string, unknown>, { properties = {}, required = [] }: JsonSchema) {
  const entries = Object.entries(object).flatMap(([key, value]) => {
    const schema = Object.hasOwn(properties, key) ? properties[key] : undefined;
    if (schema && !required.includes(key) && meansUnset(value, schema)) return [];
    return [[key, normalise(value, schema, key)]];
  });
  return Object.fromEntries(entries);
}

function errorMapFor(schema: JsonSchema): z.ZodErrorMap {
  return (issue, { defaultError }) => {
    if (issue.code === 'invalid_type') {
      return { message: `Invalid input: expected ${issue.expected}, received ${issue.received}` };
    }
    if (issue.code !== 'unrecognized_keys') return { message: abbreviate(defaultError, 300) };
    const holder = issue.path.reduce<JsonSchema | undefined>(
      (outer, step) => (typeof step === 'number' ? outer?.items : outer?.properties?.[step]),
      schema,
    );
    const valid = Object.keys(holder?.properties ?? {}).join(', ');
    const advice = valid ? `The valid names are ${valid}` : 'It takes none';
    return { message: `Unknown argument ${abbreviate(issue.keys.join(', '), 200)}. ${advice}` };
  };
}

export function invalidArguments(toolName: string, problem: string): ToolError {
  return new ToolError('invalid_arguments', `Invalid arguments for ${toolName}. ${problem}`);
}

export function requiredFor(args: Record<string, unknown>, argument: string, ...actions: string[]): void {
  if (!actions.includes(String(args.action)) || args[argument] !== undefined) return;
  throw new ToolError('invalid_arguments', `${argument}: ${args.action} needs it.`);
}

/** A flag that is `false` counts as not given. */
export function onlyFor(args: Record<string, unknown>, names: string[], ...actions: string[]): void {
  const given = names.find((name) => args[name]);
  if (!given || actions.includes(String(args.action))) return;
  throw new ToolError('invalid_arguments', `${given}: Only ${actions.join(' and ')} can use it.`);
}

/** Every action takes these two. Accepting is never implied, as it would accept a confirm too. */
function requireAnswerForPrompt({ dialog, prompt_text }: Record<string, unknown>, tool: Tool): void {
  if (!prompt_text || dialog === 'accept' || !jsonSchemaOf(tool).properties?.dialog) return;
  throw new ToolError('invalid_arguments', 'prompt_text: It needs dialog: "accept".');
}

interface ParsedArguments {
  /** Cleaned, but without defaults. */
  given: Record<string, unknown>;
  args: Record<string, unknown>;
}

/** Checks the arguments of a call, or of a step of a batch or a flow. */
export function parseArguments(tool: Tool, raw: unknown): ParsedArguments {
  const schema = jsonSchemaOf(tool);
  const given = normalise(raw ?? {}, schema) as Record<string, unknown>;
  if (isNestedTooDeeply(given))
    throw invalidArguments(tool.name, `They are nested more than ${MAX_DEPTH} levels deep.`);
  const parsed = validate(tool.schema, given, errorMapFor(schema));
  if (!parsed.success) {
    const problems = parsed.error.issues
      .slice(0, MAX_ISSUES)
      .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
    throw invalidArguments(tool.name, problems.join('; '));
  }
  try {
    requireAnswerForPrompt(parsed.data, tool);
    tool.check?.(parsed.data);
  } catch (error) {
    throw hasCode(error, 'invalid_arguments') ? invalidArguments(tool.name, error.message) : error;
  }
  return { given, args: parsed.data };
}
