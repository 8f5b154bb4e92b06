import { ToolError } from '../../core/errors.ts';
import { abbreviate } from '../../core/text.ts';
import type { Host } from '../../session/host.ts';
import { checkAddress } from '../../tab/tab.ts';

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
const LOCAL_HOST = /^(?:localhost|\[[\da-f:]+\]|\d+(?:\.\d+){3}|[^.]+|.*\.(?:localhost|local|test|internal))$/i;
const SCHEMES = ['http:', 'https:', 'file:', 'data:'];

/** Turns an address as a person would type it into a full URL. */
export function parseAddress(typed: string): string {
  const text = typed.trim();
  const refuse = (why: string) => new ToolError('invalid_arguments', `"${abbreviate(text, 100)}" ${why}.`);
  const hasScheme = HAS_SCHEME.test(text.replace(/[\t\r\n]/g, ''));
  const candidate = hasScheme ? text : `http://${text}`;
  if (!URL.canParse(candidate) || (!hasScheme && /^[/.~]/.test(text))) {
    throw refuse('is not a URL. Give one such as https://example.com, localhost:3000 or file:///path');
  }
  const url = new URL(candidate);
  if (!hasScheme && !LOCAL_HOST.test(url.hostname) && !url.port) url.protocol = 'https:';
  if (SCHEMES.includes(url.protocol) || url.href === 'about:blank') return url.href;
  const advice =
    url.protocol === 'javascript:' ? 'Call execute_javascript' : 'Only http, https, file and data URLs open';
  throw refuse(`is a ${url.protocol} URL, which is refused. ${advice}`);
}

/** Gives the full URL, or throws `blocked` if the guardrails refuse it. */
export async function admitAddress(host: Host, typed: string): Promise<string> {
  const url = parseAddress(typed);
  await checkAddress(host.rules, url);
  if (url.startsWith('data:') && host.settingThatBlocksScripts) {
    throw new ToolError(
      'blocked',
      `A data: URL can carry a script, and ${host.settingThatBlocksScripts} is set without ARC_MCP_ALLOW_SCRIPTS=1.`,
    );
  }
  return url;
}
