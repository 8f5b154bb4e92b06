import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { ignore, messageOf } from '../core/errors.ts';
import { abbreviate } from '../core/text.ts';
import type { Session } from '../session/session.ts';
import type { Caller } from '../tools/call.ts';
import { callTool } from '../tools/pipeline.ts';
import type { Registry } from '../tools/registry.ts';
import { KINDS, type Tool } from '../tools/tool.ts';
import { limitReply } from './reply-limit.ts';

const MAX_PROGRESS_CHARS = 300;

export type Client = { supportsResourceLinks: boolean };

function advertise(tool: Tool, registry: Registry) {
  const { name, title, kind, meta } = tool;
  return {
    name,
    title,
    ...registry.describe(tool),
    annotations: { title, ...KINDS[kind] },
    _meta: meta,
  };
}

function callerOf(
  server: Server,
  session: Session,
  extra: RequestHandlerExtra<ServerRequest, ServerNotification>,
): Caller {
  const { signal, requestId } = extra;
  const progressToken = extra._meta?.progressToken;
  const caller: Caller = { signal, isAgent: true };
  if (progressToken !== undefined) {
    caller.progress = (progress, total, text) => {
      const message = text && abbreviate(session.mask(text), MAX_PROGRESS_CHARS);
      const params = { progressToken, progress, total, message };
      extra.sendNotification({ method: 'notifications/progress', params }).catch(ignore);
    };
  }
  if (server.getClientCapabilities()?.elicitation?.form) {
    caller.confirm = async (message, deadline) => {
      const question = { message, requestedSchema: { type: 'object' as const, properties: {} } };
      const options = { signal: deadline.signal, relatedRequestId: requestId, timeout: deadline.remainingMs };
      const answer = await server.elicitInput(question, options).catch(ignore);
      return answer && answer.action === 'accept';
    };
  }
  return caller;
}

/** An unknown tool is an error of the protocol, and not a result. */
function requireTool(registry: Registry, name: string): Tool {
  try {
    return registry.require(name);
  } catch (error) {
    throw new McpError(ErrorCode.InvalidParams, messageOf(error));
  }
}

export function serveTools(server: Server, registry: Registry, session: Session, client: Client): void {
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: registry.listed.map((tool) => advertise(tool, registry)),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const { pagesFromEnd } = requireTool(registry, params.name);
    const reply = await callTool(registry, session, params.name, params.arguments, callerOf(server, session, extra));
    const text = limitReply(reply, { args: params.arguments, pagesFromEnd });
    const attachments = reply.attachments.filter(
      ({ type }) => client.supportsResourceLinks || type !== 'resource_link',
    );
    return {
      content: [{ type: 'text', text }, ...attachments],
      isError: reply.isOk ? undefined : true,
      _meta: { requestId: reply.requestId, durationMs: reply.durationMs },
    };
  });
}
