import type { Attachment, Result } from '../core/result.ts';
import { quote } from '../core/selectors.ts';

const MAX_OUTLINE_CHARS = 20_000;
const MAX_LISTED = 20;
const SCREENSHOT_MS = 5_000;

/** Calls a tool on the tab in which a step failed. */
type Look = (tool: string, args: object) => Promise<{ result: Result; attachments: Attachment[] }>;

/** What the page looked like when a step failed. */
export interface Evidence {
  url?: string;
  outline?: string;
  /** `data` is base64. */
  screenshot?: { data: string; mimeType: string };
  consoleErrors: { text: string; count?: number; stack?: string; url?: string }[];
  failedRequests: { method?: string; url: string; status?: number; error?: string; count?: number }[];
  /** What could not be had, and why. */
  missing: string[];
}

export async function gatherEvidence(look: Look): Promise<Evidence> {
  const missing = new Set<string>();
  const read = async (tool: string, args: object) => {
    const { result, attachments } = await look(tool, args);
    if (!result.ok) missing.add(`${tool}: ${result.error}`);
    for (const gap of (result.coverage as { missing: string[] } | undefined)?.missing ?? []) missing.add(gap);
    return { ...(result as Record<string, unknown>), attachments } as Result & { attachments: Attachment[] };
  };
  const outline = await read('snapshot', { max_chars: MAX_OUTLINE_CHARS });
  const picture = await read('screenshot', { format: 'jpeg', timeout_ms: SCREENSHOT_MS });
  const { messages = [] } = await read('console_messages', { level: 'error', limit: MAX_LISTED });
  const { requests = [] } = await read('network_requests', { failed_only: true, limit: MAX_LISTED });
  if (outline.truncated) missing.add(`The outline past its first ${MAX_OUTLINE_CHARS} characters.`);
  const image = picture.attachments.find((attachment) => attachment.type === 'image');
  return {
    url: (outline.tab as { url?: string } | undefined)?.url,
    outline: outline.snapshot as string | undefined,
    screenshot: image && { data: image.data, mimeType: image.mimeType },
    consoleErrors: messages as Evidence['consoleErrors'],
    failedRequests: requests as Evidence['failedRequests'],
    missing: [...missing],
  };
}

/** The selectors that an outline line may stand for: its name may or may not be followed by a value and states. */
function readingsOf(line: string): string[] {
  const [, role, rest] = /^\[e\d+\] (\S+) (.+)$/s.exec(line) ?? [];
  if (!rest) return [];
  const names = new Set([rest, rest.replace(/ \([^()]*\)$/, ''), rest.replace(/ = .*$/s, '')]);
  return [...names].map((name) => (role === 'clickable' ? `text=${quote(name)}` : `role=${role}[name=${quote(name)}]`));
}

/** A selector, seen to match, for the control that comes nearest to the one that was not found. */
export async function suggestSelector(look: Look, candidates: unknown): Promise<string | undefined> {
  for (const selector of (Array.isArray(candidates) ? candidates : []).flatMap(readingsOf)) {
    if ((await look('expect', { selector, state: 'present', timeout_ms: 0 })).result.ok) return selector;
  }
  return undefined;
}
