import type { Failure } from './errors.ts';

/** What a tool call gives, before it becomes text. */
export type Result = ({ ok: true } & Record<string, unknown>) | ({ ok: false } & Failure);

/** The pictures of a comparison that failed, each a PNG in base64. */
export type ComparedPictures = Partial<Record<'expected' | 'actual' | 'difference', string>>;

/** What follows a result's text. */
export type Attachment =
  | { type: 'image'; data: string; mimeType: string; shows?: keyof ComparedPictures }
  | { type: 'resource_link'; uri: string; name: string; mimeType?: string };

/** A result before its credentials were masked and its body was cut. It is for a flow's `saveAs`, and is never shown. */
export interface Unmasked {
  result: object;
  /** Whether a value in it is a credential, or holds one. */
  isPrivate(value: string): boolean;
}
