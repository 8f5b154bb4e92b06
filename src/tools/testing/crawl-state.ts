import { ToolError } from '../../core/errors.ts';
import type { Session } from '../../session/session.ts';
import type { ValueOf } from '../../tab/frame.ts';
import type { presentErrors } from '../browser/diagnosis.ts';

const MAX_PAUSED = 10;

const SKIPS: [reason: string, pattern: RegExp][] = [
  ['sign-out', /\b(?:(?:log|sign)[\s_-]?(?:out|off)|abmelden|d[ée]connexion|cerrar sesi[oó]n)\b/i],
  ['delete', /\b(?:delete|remove|destroy|trash|unsubscribe|deactivate|revoke|cancel)\b/i],
  [
    'download',
    /\b(?:download|export)\b|\.(?:zip|gz|tgz|tar|7z|rar|dmg|pkg|exe|msi|deb|apk|iso|pdf|csv|xlsx?|docx?|pptx?|mp[34]|mov)(?:$|[\s?])/i,
  ],
];

type VisitedPage = ValueOf<'siteMap'> & {
  url: string;
  title: string;
  status?: number;
  finished?: boolean;
  errors?: Awaited<ReturnType<typeof presentErrors>>;
};
type Link = VisitedPage['links'][number];

export interface Findings {
  pages: (Pick<VisitedPage, 'url' | 'status' | 'title' | 'finished' | 'forms' | 'errors'> & { finalUrl?: string })[];
  /** `from` is the page that has the link. */
  brokenLinks: { url: string; from?: string; status?: number; error?: string }[];
  /** The links that were not followed, and why. */
  skipped: { url: string; reason: string }[];
}

interface QueuedPage {
  url: string;
  depth: number;
  from?: string;
}

/** An address without what only names a place in the page. `#/x` and `#!x` name a page, and `#/` is the page itself. */
function pageAddressOf(address: string): URL {
  const url = new URL(address);
  const [, route = ''] = url.hash.split('#');
  url.hash = /^[!/]/.test(route) && !/^!?\/?$/.test(route) ? route : '';
  return url;
}

/** A crawl runs signed in, so it keeps off links that look as if following them would do something. */
function reasonToSkip({ text, isDownload, method = 'get' }: Link, url: URL): string | undefined {
  const words = `${text} ${url.pathname}${url.search} ${url.hash}`
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ');
  const reason = SKIPS.find(([, pattern]) => pattern.test(words))?.[0];
  if (reason || isDownload) return reason ?? 'download';
  return method.toLowerCase() === 'get' ? undefined : `sends ${method.toUpperCase()}`;
}

/** Where a crawl has been, and where it has yet to go. */
export class Crawl {
  readonly queue: QueuedPage[];
  #origin = '';
  readonly #seen: Set<string>;

  constructor(url: string) {
    this.queue = [{ url, depth: 0 }];
    this.#seen = new Set([pageAddressOf(url).href]);
  }

  /** Adds a visited page to the findings, and queues its links if it belongs to the site. */
  add(queued: QueuedPage, page: VisitedPage, maxDepth: number, findings: Findings): void {
    const { url, from, depth } = queued;
    const { status, title, forms, links, finished, errors } = page;
    const { origin } = new URL(page.url);
    // The start may redirect to the site's real origin.
    if (depth === 0) this.#origin = origin;
    if (status !== undefined && status >= 400) {
      findings.brokenLinks.push({ url, from, status });
    } else if (origin !== this.#origin) {
      findings.skipped.push({ url, reason: 'redirects to another origin' });
    } else {
      this.#seen.add(pageAddressOf(page.url).href);
      const finalUrl = page.url === url ? undefined : page.url;
      findings.pages.push({ url, finalUrl, status, title, finished, forms, errors });
      this.#queueLinks(links, queued, maxDepth, findings);
    }
  }

  #queueLinks(links: Link[], { url, depth }: QueuedPage, maxDepth: number, findings: Findings): void {
    for (const link of links.filter(({ href }) => URL.canParse(href))) {
      const target = pageAddressOf(link.href);
      if (target.origin !== this.#origin || !target.protocol.startsWith('http') || this.#seen.has(target.href))
        continue;
      const reason = reasonToSkip(link, target);
      if (!reason && depth >= maxDepth) continue;
      this.#seen.add(target.href);
      if (reason) findings.skipped.push({ url: target.href, reason });
      else this.queue.push({ url: target.href, depth: depth + 1, from: url });
    }
  }
}

const paused = new WeakMap<Session, Map<string, Crawl>>();

export function pause(session: Session, crawl: Crawl): string {
  const cursor = crypto.randomUUID().slice(0, 8);
  const newest = [...(paused.get(session) ?? [])].slice(1 - MAX_PAUSED);
  paused.set(session, new Map(newest).set(cursor, crawl));
  return cursor;
}

export function resume(session: Session, cursor: string): Crawl {
  const crawl = paused.get(session)?.get(cursor);
  if (!crawl) {
    throw new ToolError('not_found', 'That cursor is not one of this session, or is too old. Crawl again without it.');
  }
  return crawl;
}
