import type { Attachment, ComparedPictures, Result, Unmasked } from '../../core/result.ts';
import { quote } from '../../core/selectors.ts';

const MAX_OUTLINE_CHARS = 20_000;
const MAX_LISTED = 20;
const SCREENSHOT_MS = 5_000;

/** Calls a tool on one tab. */
export type CallInTab = (
  tool: string,
  args: object,
) => Promise<{ result: Result; attachments: Attachment[]; unmasked?: Unmasked }>;

/** What the page looked like when a step failed. */
export interface Evidence {
  url?: string;
  outline?: string;
  /** `data` is base64. */
  screenshot?: { data: string; mimeType: string };
  consoleErrors: { text: string; count?: number; stack?: string; url?: string }[];
  failedRequests: { method?: string; url: string; type?: string; status?: number; error?: string; count?: number }[];
  /** What could not be collected, and why. */
  missing: string[];
}

/** For a failure that had no tab. */
export const noEvidence = (): Evidence => ({ consoleErrors: [], failedRequests: [], missing: [] });

export async function gatherEvidence(call: CallInTab): Promise<Evidence> {
  const missing = new Set<string>();
  const read = async (tool: string, args: object) => {
    const { result, attachments } = await call(tool, args);
    if (!result.ok) missing.add(`${tool}: ${result.error}`);
    for (const gap of (result.coverage as { missing: string[] } | undefined)?.missing ?? []) missing.add(gap);
    return { result, attachments };
  };
  const { result: outline } = await read('snapshot', { max_chars: MAX_OUTLINE_CHARS });
  const { attachments } = await read('screenshot', { format: 'jpeg', timeout_ms: SCREENSHOT_MS });
  const { result: logged } = await read('console_messages', { level: 'error', limit: MAX_LISTED });
  const { result: network } = await read('network_requests', { failed_only: true, limit: MAX_LISTED });
  if (outline.truncated) missing.add(`The outline past its first ${MAX_OUTLINE_CHARS} characters.`);
  const image = attachments.find((attachment) => attachment.type === 'image');
  return {
    url: (outline.tab as { url?: string } | undefined)?.url,
    outline: outline.snapshot as string | undefined,
    screenshot: image && { data: image.data, mimeType: image.mimeType },
    consoleErrors: (logged.messages ?? []) as Evidence['consoleErrors'],
    failedRequests: (network.requests ?? []) as Evidence['failedRequests'],
    missing: [...missing],
  };
}

export function comparedPicturesIn(attachments: Attachment[]): ComparedPictures | undefined {
  const entries = attachments.flatMap((each) => (each.type === 'image' && each.shows ? [[each.shows, each.data]] : []));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** An outline line may have a value and states after the name, so each possible name gives a selector. */
function selectorsForLine(line: string): string[] {
  const [, role, rest] = /^\[e\d+\] (\S+) (.+)$/s.exec(line) ?? [];
  if (!rest) return [];
  const names = new Set([rest, rest.replace(/ \([^()]*\)$/, ''), rest.replace(/ = .*$/s, '')]);
  return [...names].map((name) =>
    role === 'clickable' || role === 'draggable' ? `text=${quote(name)}` : `role=${role}[name=${quote(name)}]`,
  );
}

/** Finds a working selector for the control that is most like the one that was not found. */
export async function suggestSelector(call: CallInTab, candidates: unknown): Promise<string | undefined> {
  for (const selector of (Array.isArray(candidates) ? candidates : []).flatMap(selectorsForLine)) {
    if ((await call('expect', { selector, state: 'present', timeout_ms: 0 })).result.ok) return selector;
  }
  return undefined;
}
