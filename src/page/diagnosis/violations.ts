import { addressExcerpt, withoutMargins } from '../../core/excerpt.ts';

const MAX_VIOLATIONS = 50;
const seen = new Map<string, { directive: string; blocked: string }>();
let observer: ReportingObserver | undefined;

function keep(reports: Report[]): void {
  for (const { body } of reports) {
    const { effectiveDirective, blockedURL } = body as unknown as Record<string, string | null>;
    const violation = { directive: effectiveDirective ?? '', blocked: addressExcerpt(blockedURL ?? '') };
    if (seen.size < MAX_VIOLATIONS) seen.set(withoutMargins(JSON.stringify(violation)), violation);
  }
}

/** The document's violations of its Content Security Policy, from its first byte. */
export function violations() {
  if (!observer) {
    observer = new ReportingObserver(keep, { types: ['csp-violation'], buffered: true });
    observer.observe();
  }
  keep(observer.takeRecords());
  return [...seen.values()];
}

/** Discards the violations that our own script element causes, since they are not the fault of the page. */
export function withoutOwnViolations(attempt: () => void): void {
  violations();
  attempt();
  observer?.takeRecords();
}
