import { randomBytes } from 'node:crypto';

/*
 * A new tab whose address is already open in another is given a tag, so that the listing shows which one it is. The tag
 * is a fragment directive, which WebKit keeps in the tab's address, and takes off the address that the page sees.
 */

const DIRECTIVES = ':~:';
const TAG = /(?:#?:~:|&)agent-tab=([0-9a-f]+)$/;

export const newTag = () => randomBytes(6).toString('hex');

export function withTag(url: string, tag: string): string {
  const fragmentAt = url.indexOf('#');
  const hasDirectives = fragmentAt >= 0 && url.includes(DIRECTIVES, fragmentAt);
  return `${url}${fragmentAt < 0 ? '#' : ''}${hasDirectives ? '&' : DIRECTIVES}agent-tab=${tag}`;
}

export function splitTag(listed: string): { url: string; tag?: string } {
  return { url: listed.replace(TAG, ''), tag: TAG.exec(listed)?.[1] };
}
