import { unescape as percentDecoded } from 'node:querystring';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { UriTemplate } from '@modelcontextprotocol/sdk/shared/uriTemplate.js';
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { hasCode, ToolError, toFailure } from '../core/errors.ts';
import type { Session } from '../session/session.ts';
import { callTool } from '../tools/pipeline.ts';
import type { Registry } from '../tools/registry.ts';
import { limitReply } from './reply-limit.ts';
import { JSON_TYPE, RESOURCES } from './resource-definitions.ts';

const RESOURCE_NOT_FOUND = -32002;

function partsOf(template: string, uri: string): Record<string, string> {
  const parts = Object.entries(new UriTemplate(template).match(uri) ?? {});
  return Object.fromEntries(parts.map(([name, part]) => [name, percentDecoded(String(part))]));
}

export function serveResources(server: Server, registry: Registry, session: Session): void {
  const named = Object.entries(RESOURCES).map(([name, resource]) => ({ name, ...resource }));
  const offered = named.filter(({ needs }) => registry.listed.some((tool) => tool.name === needs));
  const advertised = offered.map(({ needs, read, ...rest }) => ({ mimeType: JSON_TYPE, ...rest }));

  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: advertised.filter(({ uri }) => !UriTemplate.isTemplate(uri)),
  }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({
    resourceTemplates: advertised
      .filter(({ uri }) => UriTemplate.isTemplate(uri))
      .map(({ uri, ...rest }) => ({ uriTemplate: uri, ...rest })),
  }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }, { signal }) => {
    const resource = offered.find((each) => new UriTemplate(each.uri).match(uri));
    if (!resource) {
      const uris = offered.map((each) => each.uri).join(', ');
      throw new McpError(RESOURCE_NOT_FOUND, `Unknown resource. The resources are ${uris}.`);
    }
    const readTool = async (name: string, args: object) => {
      const { result, text } = await callTool(registry, session, name, args, { signal });
      if (!result.ok) throw new ToolError(result.code, result.error);
      return { mimeType: JSON_TYPE, text };
    };
    try {
      const content = await resource.read(partsOf(resource.uri, uri), { session, callTool: readTool });
      if ('text' in content) content.text = limitReply({ text: content.text, isOk: true });
      return { contents: [{ uri, ...content }] };
    } catch (thrown) {
      const { code, error } = toFailure(thrown);
      const rpcCode = hasCode(thrown, 'not_found', 'tab_not_found') ? RESOURCE_NOT_FOUND : ErrorCode.InvalidRequest;
      throw new McpError(rpcCode, `${code}: ${error}`, { code });
    }
  });
}
