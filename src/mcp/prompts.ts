import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import type { Registry } from '../tools/registry.ts';
import { PROMPTS } from './prompt-definitions.ts';

const MAX_ARGUMENT_CHARS = 20_000;

export function servePrompts(server: Server, registry: Registry): void {
  const listed = new Set(registry.listed.map((tool) => tool.name));
  const offered = new Map(Object.entries(PROMPTS).filter(([, { needs }]) => needs.every((name) => listed.has(name))));

  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: [...offered].map(([name, { needs, write, ...advertised }]) => ({ name, ...advertised })),
  }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params: { name, arguments: given = {} } }) => {
    const prompt = offered.get(name);
    if (!prompt) {
      const names = [...offered.keys()].join(', ');
      throw new McpError(ErrorCode.InvalidParams, `Unknown prompt ${name}. The prompts are ${names}.`);
    }
    const missing = prompt.arguments.find((argument) => argument.required && !given[argument.name]);
    if (missing) throw new McpError(ErrorCode.InvalidParams, `${name} needs the argument ${missing.name}.`);
    const long = prompt.arguments.find((argument) => (given[argument.name] ?? '').length > MAX_ARGUMENT_CHARS);
    if (long) throw new McpError(ErrorCode.InvalidParams, `${long.name} is over ${MAX_ARGUMENT_CHARS} characters.`);
    return {
      description: prompt.description,
      messages: [{ role: 'user', content: { type: 'text', text: prompt.write(given) } }],
    };
  });
}
