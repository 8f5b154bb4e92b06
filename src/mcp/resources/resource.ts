import type { Session } from '../../session/session.ts';
import type { Reply } from '../../tools/pipeline.ts';

export type Content = { mimeType: string } & ({ text: string } | { blob: string });

export interface Reading {
  session: Session;
  /** Through the pipeline, so that a resource meets the same guardrails as a tool. */
  callTool(name: string, args: object): Promise<Reply>;
}

export interface Resource {
  /** With `{name}` parts, it is listed as a template. */
  uri: string;
  name: string;
  description: string;
  mimeType: string;
  /** It is offered only where the server lists this tool. */
  needs: string;
  read(parts: Record<string, string>, reading: Reading): Promise<Content>;
}
