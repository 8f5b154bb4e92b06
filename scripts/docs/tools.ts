import { ERROR_CODES } from '../../src/core/errors.ts';
import { TOOLSETS } from '../../src/tools/registry.ts';
import { type JsonSchema, jsonSchemaOf, KINDS, type Tool } from '../../src/tools/tool.ts';
import { code, page, plain, table } from './markdown.ts';

const INTRODUCTION = `Each tool is shown as \`tools/list\` advertises it. A result is one block of JSON that always has \`ok\`, and a picture
follows as an image block. A failure is \`{ok: false, code, error}\`, with one of [these codes](#error-codes). An unknown
argument is refused. [Results](results.md) has the keys of each tool's result.`;

export const TOOLSET_HEADINGS = {
  browser: ['Browser tools', 'Served by default.'],
  devtools: ['DevTools tools', 'Served with `ARC_MCP_TOOLSETS=browser,devtools`.'],
  testing: ['Testing tools', 'Served with `ARC_MCP_TOOLSETS=browser,testing`.'],
};

const literal = (value: unknown) => code(JSON.stringify(value));

function range({ minimum, maximum }: JsonSchema): string {
  if (minimum !== undefined && maximum !== undefined) return `, ${minimum} to ${maximum}`;
  if (minimum !== undefined) return `, from ${minimum}`;
  return maximum === undefined ? '' : `, up to ${maximum}`;
}

function typeOf(schema: JsonSchema & { anyOf?: JsonSchema[] }): string {
  const { type = 'any', items, additionalProperties: values, anyOf } = schema;
  if (schema.enum) return schema.enum.map(literal).join(', ');
  if (anyOf) return anyOf.map(typeOf).join(' or ');
  if (items) return `array of ${typeOf(items)}`;
  if (typeof values === 'object' && values.type) return `object of ${typeOf(values)}`;
  return [type].flat().join(' or ') + range(schema);
}

/** The keys of a nested object get rows of their own, as `steps[].tool`. */
function argumentRows({ properties = {}, required = [] }: JsonSchema, prefix = ''): string[][] {
  return Object.entries(properties).flatMap(([key, schema]) => {
    const name = prefix + key;
    const absence = required.includes(key) ? 'required' : '';
    const fallback = schema.default === undefined ? absence : literal(schema.default);
    const nested = schema.items ? argumentRows(schema.items, `${name}[].`) : argumentRows(schema, `${name}.`);
    return [[code(name), typeOf(schema), fallback, plain(schema.description ?? '')], ...nested];
  });
}

function effectOf({ kind }: Tool): string {
  const { readOnlyHint, destructiveHint } = KINDS[kind];
  if (readOnlyHint) return 'Read-only';
  return destructiveHint ? 'May destroy' : 'Changes things';
}

function describeTool(tool: Tool): string[] {
  const rows = argumentRows(jsonSchemaOf(tool));
  const parameters = rows.length > 0 ? table(['Argument', 'Type', 'Default', 'Notes'], rows) : 'No arguments.';
  return [
    `### ${tool.name}`,
    `*${effectOf(tool)}.* ${plain(tool.description)}`,
    parameters,
    `[Its result, with an example](results.md#${tool.name})`,
  ];
}

export function renderTools(): string {
  const sections = TOOLSETS.flatMap(({ name: toolset, tools }) => {
    const [title, condition] = TOOLSET_HEADINGS[toolset];
    const index = tools.map(({ name }) => `[${name}](#${name})`).join(', ');
    return [`## ${title}`, `${condition} ${index}.`, ...tools.flatMap(describeTool)];
  });
  const codes = ['## Error codes', `${ERROR_CODES.map(code).join(', ')}.`];
  return page('Tools', 'the definitions in src/tools', [INTRODUCTION, ...sections, ...codes]);
}
