import type { Failure } from './errors.ts';

/** What a tool call gives, before it becomes text. */
export type Result = ({ ok: true } & Record<string, unknown>) | ({ ok: false } & Failure);

/** What follows a result's text. */
export type Attachment =
  | { type: 'image'; data: string; mimeType: string }
  | { type: 'resource_link'; uri: string; name: string; mimeType?: string };
