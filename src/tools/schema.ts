import { zodToJsonSchema } from 'zod-to-json-schema';
import type { Tool } from './tool.ts';

export interface JsonSchema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  minLength?: number;
  minimum?: number;
  maximum?: number;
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
