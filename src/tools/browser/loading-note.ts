import type { Tab } from '../../tab/tab.ts';

/** Most browsers answer for a document of which only the start has been parsed. */
export function loadingNote({ page }: Tab): string | undefined {
  if (page?.readyState !== 'loading') return undefined;
  return 'The page is still loading, so this may be only its first part. Call wait_for_load.';
}
