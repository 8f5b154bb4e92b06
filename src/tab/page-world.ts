import { z } from 'zod/v3';
import { ERROR_CODES, ToolError } from '../core/errors.ts';
import { type OriginPolicy, refusalOf, refusalOfSecret } from '../core/origins.ts';
import type { Envelope, TextEntry } from '../page/protocol.ts';
import type { Tab } from './tab.ts';

/*
 * Where scripts run in the page's own world, the page can replace the library and everything that the library calls.
 * It cannot replace `location`, or change what an operator does with two strings. So the host checks the address, and
 * the script opens by comparing `location` with what was checked. No code of the page's can run in between.
 */

const ELSEWHERE = 'elsewhere';
const SANDBOXED = 'sandboxed';
/** A page must not use up the ref numbers that all tabs share. */
const MAX_NEW_REFS = 1_000_000;

export interface Restrictions {
  origins?: OriginPolicy;
  secrets?: TextEntry['secrets'];
}

function refusalAt(address: string, { origins, secrets = [] }: Restrictions): string | undefined {
  const refusals = [origins && refusalOf(origins, address), ...secrets.map((each) => refusalOfSecret(each, address))];
  return refusals.find(Boolean);
}

function isStillAt(address: string): string {
  const { origin } = new URL(address);
  return origin === 'null'
    ? `location.href===${JSON.stringify(address)}`
    : `location.origin===${JSON.stringify(origin)}`;
}

/**
 * Whether the document has the origin in its address. One that a sandbox policy has taken it from cannot read even a
 * blank frame of its own. A page that tampers with the making of the frame only gets itself refused: `delete` fails on
 * no index of a window but that of a real frame, and nothing can replace a frame's `location.href`.
 * It is sent as a script that is not strict, where that failure gives false.
 */
export function hasOwnOrigin(): boolean {
  let frame: Element | undefined;
  try {
    frame = Document.prototype.createElementNS.call(document, 'http://www.w3.org/1999/xhtml', 'iframe');
    document.documentElement.append(frame);
  } catch {}
  let canRead = false;
  // The page's own frames may be on other origins.
  for (let index = 0; !canRead && !delete window[index]; index++) {
    try {
      canRead = typeof window[index]?.location.href === 'string';
    } catch {}
  }
  frame?.remove();
  return canRead;
}

/**
 * Has `run` evaluate an expression only in a document that the restrictions allow, and gives its reply with the
 * document's true address. `run` is given the function that puts the check around the expression.
 */
export async function runWhereAllowed(
  tab: Tab,
  restrictions: Restrictions,
  run: (guard: (expression: string) => string) => Promise<string | undefined>,
): Promise<string | undefined> {
  const { state, deadline } = tab;
  const boundSecret = restrictions.secrets?.find(({ origins }) => origins);
  const isRestricted = restrictions.origins || boundSecret;
  for (;;) {
    deadline.throwIfCancelled();
    const { address } = state;
    const isOnlyAsking = isRestricted && (!address || refusalAt(address, restrictions));
    const guard = (expression: string) => {
      if (isOnlyAsking) return `"${ELSEWHERE}"`;
      const checked = boundSecret ? `(${hasOwnOrigin})()?(${expression}):"${SANDBOXED}"` : expression;
      return isRestricted && address ? `${isStillAt(address)}?(${checked}):"${ELSEWHERE}"` : expression;
    };
    const text = await run((expression) => `(${guard(expression)})+"\\n"+location.href`);
    const end = text?.lastIndexOf('\n') ?? -1;
    if (!text || !URL.canParse(text.slice(end + 1))) return undefined;
    state.address = text.slice(end + 1);
    const reply = text.slice(0, end);
    if (reply === SANDBOXED && boundSecret) {
      const reason = 'it cannot show that it has the origin in its address, which a sandbox policy takes away';
      throw new ToolError('blocked', `The secret ${boundSecret.name} is not for this page: ${reason}.`);
    }
    if (reply !== ELSEWHERE || !isRestricted) return reply;
    const refusal = refusalAt(state.address, restrictions);
    if (refusal) {
      tab.invalidatePage();
      throw new ToolError('blocked', refusal);
    }
    if (state.address === address) return undefined;
  }
}

const envelopeSchema = z
  .object({
    page: z
      .object({ title: z.string(), documentId: z.string(), hidden: z.boolean(), nextRef: z.number().int() })
      .passthrough(),
    // A page that could say that its tab has gone would send the next call to another tab.
    failure: z
      .object({ code: z.enum(ERROR_CODES).exclude(['tab_not_found']), error: z.string() })
      .passthrough()
      .optional(),
  })
  .passthrough();

/** Reads a reply that the page may have written itself. Gives nothing if it is no envelope. */
export function readForgeable(parse: () => unknown, address: string, nextRef: number): Envelope | undefined {
  try {
    const { page, ...rest } = envelopeSchema.parse(parse());
    return { ...rest, page: { ...page, url: address, nextRef: Math.min(page.nextRef, nextRef + MAX_NEW_REFS) } };
  } catch {
    return undefined;
  }
}
