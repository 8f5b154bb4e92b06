import type { Failure } from '../../core/errors.ts';
import { abbreviate, plural } from '../../core/text.ts';
import type { Evidence } from './evidence.ts';

const MAX_LISTED = 10;

/** What went wrong in a flow's pages, whether or not a step noticed. */
export interface PageErrors {
  exceptions: Evidence['consoleErrors'];
  failedRequests: Evidence['failedRequests'];
  /** What could not be seen, or is not listed. */
  missing: string[];
}

export function hasPageErrors(errors: Partial<PageErrors> | undefined): boolean {
  return Boolean(errors?.exceptions?.length || errors?.failedRequests?.length);
}

/** As a run keeps them: the first few of each kind, without the lists that are empty. */
export function summaryOf({ exceptions, failedRequests, missing }: PageErrors): Partial<PageErrors> | undefined {
  const rest = (list: unknown[], noun: string) =>
    list.length > MAX_LISTED ? [`${plural(list.length - MAX_LISTED, noun)} past the first ${MAX_LISTED}.`] : [];
  const lists = Object.entries({
    exceptions: exceptions.slice(0, MAX_LISTED).map((each) => ({ ...each, text: abbreviate(each.text, 500) })),
    failedRequests: failedRequests.slice(0, MAX_LISTED),
    missing: [...missing, ...rest(exceptions, 'exception'), ...rest(failedRequests, 'failed request')],
  }).filter(([, list]) => list.length > 0);
  return lists.length > 0 ? Object.fromEntries(lists) : undefined;
}

/** The failure of a flow whose steps all passed, in a run that allows no page errors. */
export function failureFor({ exceptions, failedRequests }: PageErrors): Failure | undefined {
  const [exception] = exceptions;
  const [request] = failedRequests;
  if (!exception && !request) return undefined;
  const counts = `${plural(exceptions.length, 'uncaught exception')} and ${plural(failedRequests.length, 'failed request')}`;
  return {
    code: 'page_error',
    error: `Every step passed, but the page had ${counts}.`,
    cause: exception ? { code: 'thrown', text: exception.text } : { code: 'load_failed', url: request?.url },
  };
}
