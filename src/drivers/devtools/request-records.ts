import { ignore } from '../../core/errors.ts';
import type { Session } from './puppeteer.ts';

const REQUESTS_PER_PURGE = 5_000;

/**
 * Until the page navigates, its process keeps a few kilobytes for each request that a session has heard of. Only
 * turning the Network domain off frees them. That is done between requests, so that no request's end goes unheard.
 */
export function purgeRequestRecords(session: Session, isBetweenRequests: () => boolean): void {
  let requests = 0;
  session.on('Network.loadingFinished', () => {
    if (++requests < REQUESTS_PER_PURGE || !isBetweenRequests()) return;
    requests = 0;
    session.send('Network.disable').catch(ignore);
    session.send('Network.enable').catch(ignore);
  });
}
