import { cut, MASK } from '../../core/text.ts';
import type { RequestEntry } from '../../drivers/log.ts';
import { maskCredentials } from '../../privacy/credentials.ts';
import type { Session } from '../../session/session.ts';

export const MAX_REQUESTED = 200;
const MAX_PATH_CHARS = 300;
/** In place of a method that the browser did not tell. */
export const ANY_METHOD = '*';
const NEVER_AN_OPERATION = /^(?:script|stylesheet|font|preflight|manifest)$/;
/** A long mix of letters and digits may be the token of a link. */
const RANDOM_SEGMENT = /(?<=\/)(?=[^/]*\d)(?=[^/]*[a-z])[\w=%]{24,}(?=\/|$)/gi;

/** Such as `GET /api/orders/7`, each once. Pictures come last, so that they are the first to be dropped. */
export function requestedBy(requests: Pick<RequestEntry, 'method' | 'url' | 'type'>[], session: Session): string[] {
  const kept = requests.filter(
    ({ url, type }) => /^https?:/.test(url) && URL.canParse(url) && !NEVER_AN_OPERATION.test(type),
  );
  const lines = kept
    .toSorted((a, b) => Number(a.type === 'image') - Number(b.type === 'image'))
    .map(({ method, url, type }) => {
      const path = maskCredentials(session.passwords.maskAnywhere(session.mask(new URL(url).pathname)));
      const verb = method || (/document|image/.test(type) ? 'GET' : ANY_METHOD);
      return `${verb} ${cut(path.replace(RANDOM_SEGMENT, MASK), MAX_PATH_CHARS)}`;
    });
  return [...new Set(lines)].slice(0, MAX_REQUESTED);
}
