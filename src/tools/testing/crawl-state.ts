import { ToolError } from '../../core/errors.ts';
import type { Session } from '../../session/session.ts';

const MAX_PAUSED = 10;

const SKIPS: [reason: string, pattern: RegExp][] = [
  ['sign-out', /\b(?:(?:log|sign)[\s_-]?(?:out|off)|abmelden|d[ée]connexion|cerrar sesi[oó]n)\b/i],
  ['delete', /\b(?:delete|remove|destroy|trash|unsubscribe|deactivate|revoke|cancel)\b/i],
  [
    'download',
    /\b(?:download|export)\b|\.(?:zip|gz|tgz|tar|7z|rar|dmg|pkg|exe|msi|deb|apk|iso|pdf|csv|xlsx?|docx?|pptx?|mp[34]|mov)(?:$|[\s?])/i,
  ],
];

interface Link {
  href: string;
  text: string;
  isDownload: boolean;
  method?: string;
}

export interface QueuedPage {
  url: string;
  depth: number;
  from?: string;
}

/** A crawl runs signed in, so it keeps off links that look as if following them would do something. */
function reasonToSkip({ text, isDownload, method = 'get' }: Link, url: URL): string | undefined {
  const words = `${text} ${url.pathname}${url.search}`.replace(/([a-z])([A-Z])/g, '$1 $2').replaceAll('_', ' ');
  const reason = SKIPS.find(([, pattern]) => pattern.test(words))?.[0];
  if (reason || isDownload) return reason ?? 'download';
  return method.toLowerCase() === 'get' ? undefined : `sends ${method.toUpperCase()}`;
}

/** Where a crawl has been, and where it has yet to go. */
export class Crawl {
  readonly queue: QueuedPage[];
  origin: string;
  readonly #seen: Set<string>;

  constructor(url: string) {
    this.queue = [{ url, depth: 0 }];
    this.origin = new URL(url).origin;
    this.#seen = new Set([url]);
  }

  markSeen(url: string): void {
    this.#seen.add(url);
  }

  /** Queues a page's links, and gives those that were skipped. */
  follow(links: Link[], page: QueuedPage, maxDepth: number): { url: string; reason: string }[] {
    const skipped = [];
    for (const link of links.filter(({ href }) => URL.canParse(href))) {
      const url = Object.assign(new URL(link.href), { hash: '' });
      if (url.origin !== this.origin || !url.protocol.startsWith('http') || this.#seen.has(url.href)) continue;
      const reason = reasonToSkip(link, url);
      if (!reason && page.depth >= maxDepth) continue;
      this.#seen.add(url.href);
      if (reason) skipped.push({ url: url.href, reason });
      else this.queue.push({ url: url.href, depth: page.depth + 1, from: page.url });
    }
    return skipped;
  }
}

const paused = new WeakMap<Session, Map<string, Crawl>>();

export function pause(session: Session, crawl: Crawl): string {
  const cursor = crypto.randomUUID().slice(0, 8);
  paused.set(session, new Map([...(paused.get(session) ?? []), [cursor, crawl] as const].slice(-MAX_PAUSED)));
  return cursor;
}

export function resume(session: Session, cursor: string): Crawl {
  const crawl = paused.get(session)?.get(cursor);
  if (!crawl) {
    throw new ToolError('not_found', 'That cursor is not one of this session, or is too old. Crawl again without it.');
  }
  return crawl;
}
