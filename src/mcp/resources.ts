import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { UriTemplate } from '@modelcontextprotocol/sdk/shared/uriTemplate.js';
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { hasCode, toFailure } from '../core/errors.ts';
import type { Session } from '../session/session.ts';
import { callTool } from '../tools/pipeline.ts';
import type { Registry } from '../tools/registry.ts';
import { FLOW_RESOURCES } from './resources/flows.ts';
import type { Resource } from './resources/resource.ts';
import { TAB_RESOURCES } from './resources/tabs.ts';

const RESOURCES: Resource[] = [...TAB_RESOURCES, ...FLOW_RESOURCES];
const RESOURCE_NOT_FOUND = -32002;

function partsOf({ uri }: Resource, asked: string): Record<string, string> | undefined {
  const parts = new UriTemplate(uri).match(asked);
  return parts
    ? Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, decodeURIComponent(String(part))]))
    : undefined;
}

export function serveResources(server: Server, registry: Registry, session: Session): void {
  const offered = RESOURCES.filter(({ needs }) => registry.listed.some((tool) => tool.name === needs));
  const advertised = offered.map(({ needs, read, ...rest }) => rest);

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
      throw new McpError(
        RESOURCE_NOT_FOUND,
        `Unknown resource. The resources are ${offered.map((each) => each.uri).join(', ')}.`,
      );
    }
    try {
      const reading = {
        session,
        callTool: (name: string, args: object) => callTool(registry, session, name, args, { signal }),
      };
      return { contents: [{ uri, ...(await resource.read(partsOf(resource, uri) ?? {}, reading)) }] };
    } catch (thrown) {
      const { code, error } = toFailure(thrown);
      const number = hasCode(thrown, 'not_found', 'tab_not_found') ? RESOURCE_NOT_FOUND : ErrorCode.InvalidRequest;
      throw new McpError(number, `${code}: ${error}`, { code });
    }
  });
}
