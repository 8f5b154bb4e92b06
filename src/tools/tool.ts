import { z } from 'zod/v3';
import { zodToJsonSchema } from 'zod-to-json-schema';
import type { Settings } from '../core/settings.ts';
import type { Call } from './call.ts';

/** A kind gives a tool its four MCP hints. Only a read-only tool may fall back on the tab that the person is looking at. */
export const KINDS = {
  /** Reads the browser's own state, such as its tabs. */
  inspect: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  /** Reads a page. */
  read: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  /** Changes which tab or space is shown, or stops a run. */
  arrange: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  /** Closes tabs or deletes what was stored. */
  remove: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: false },
  /** Gives a page input, or opens one. */
  act: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
  /** Changes a page in a way that is safe to repeat. */
  reload: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  /** Could do anything. */
  script: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
};

export type ArgsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

/** What only some browsers have, or the toolset that only some servers do. */
export type Feature = 'spaces' | 'littleArc' | 'testing';

export interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  /** By default, the name in words. */
  title?: string;
  /** A client reads the name of the browser in use wherever this has "the browser". */
  description: string;
  kind: keyof typeof KINDS;
  shape: Shape;
  /** Throws for arguments that are each valid but make no sense together. It runs before any step of a batch does. */
  check?(args: ArgsOf<Shape>): void;
  /** The tool reports its own progress, so the pipeline sends no heartbeat for it. */
  reportsProgress?: boolean;
  /** The tool only runs other tools, and the guardrails are applied to each of those. */
  runsSteps?: boolean;
  /** Its `offset` counts back from the end of its list. */
  pagesFromEnd?: boolean;
  /** A server without this is not offered the tool. */
  needs?: Feature;
  /** The same for single arguments. */
  argumentsNeed?: Record<string, Feature>;
  /** Advertised as the tool's `_meta`. */
  meta?: Record<string, unknown>;
}

export interface Tool extends Omit<Definition<z.ZodRawShape>, 'shape'> {
  schema: z.AnyZodObject;
  handler(args: ArgsOf<z.ZodRawShape>, call: Call): Promise<object>;
}

export function defineTool<Shape extends z.ZodRawShape>(
  definition: Definition<Shape> & { handler(args: ArgsOf<Shape>, call: Call): Promise<object> },
): Tool {
  const title = definition.name.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
  return { title, ...definition, schema: z.object(definition.shape).strict() } as unknown as Tool;
}

/** Tools that `ARC_MCP_TOOLSETS` turns on together. */
interface Toolset {
  name: Settings['toolsets'][number];
  /** In the order that a client lists them. */
  tools: Tool[];
  /** Sessions keep the bodies of their tabs' requests and responses, as a bug file needs. */
  recordsTraffic?: boolean;
}

export const defineToolset = (toolset: Toolset) => toolset;

export function isReadOnly(tool: Tool): boolean {
  return KINDS[tool.kind].readOnlyHint;
}

export interface JsonSchema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  minLength?: number;
  minimum?: number;
  maximum?: number;
  maxItems?: number;
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  required?: string[];
}

const schemas = new WeakMap<Tool, JsonSchema>();

/** Flat, with no `$ref` or `$schema`: some clients refuse a tool that has either. */
export function jsonSchemaOf(tool: Tool): JsonSchema {
  const known = schemas.get(tool);
  if (known) return known;
  const { $schema, ...schema } = zodToJsonSchema(tool.schema, { $refStrategy: 'none' });
  schemas.set(tool, schema as JsonSchema);
  return schema as JsonSchema;
}
