import { navigationApi } from '../dom/engine.ts';
import { attribute, closest, documentOf, selectAll } from '../dom/nodes.ts';
import { blockedReasonFor } from '../origin-rules.ts';
import type { Activity } from './activity.ts';

/** The web link that a click landed on. */
function linkOf(event: Event): HTMLAnchorElement | undefined {
  const link = closest(event.composedPath()[0] as Element, 'a[href]') as HTMLAnchorElement | undefined;
  return link && /^https?:/.test(link.href) ? link : undefined;
}

/** Where a form is being sent, or nothing that a rule could refuse if the page has kept it from going. */
function destinationOf({ target, submitter, defaultPrevented }: SubmitEvent): string {
  const form = target as Element;
  const action = (submitter && attribute(submitter, 'formaction')) ?? attribute(form, 'action') ?? '';
  const { baseURI } = documentOf(form);
  return !defaultPrevented && URL.canParse(action, baseURI) ? new URL(action, baseURI).href : '';
}

function targetsNewTab(element: Element): boolean {
  const owner = documentOf(element);
  const target = attribute(element, 'target') ?? selectAll<HTMLBaseElement>(owner, 'base[target]')[0]?.target ?? '';
  if (/^(?:|_self|_top|_parent)$/i.test(target)) return false;
  return ![owner, document].some((scope) => selectAll(scope, `iframe[name="${CSS.escape(target)}"]`).length > 0);
}

/** Detects in the page that an action starts a navigation or a download, before the host could see it. */
export class NavigationWatcher {
  readonly submissions: SubmitEvent[] = [];
  isDownloading = false;
  /** Why the origin rules cancelled a navigation that the action started. */
  blockedReason: string | undefined;
  #isUnloading = false;
  #newTab: { url: string; event: Event; isTakenOver: boolean } | undefined;

  constructor(
    activity: Activity,
    readonly isNative: boolean,
  ) {
    activity.on('submit', (event) => this.submissions.push(event));
    const noteUnloading = () => {
      this.#isUnloading = true;
    };
    addEventListener('beforeunload', noteUnloading, { signal: activity.signal });
    const navigation = navigationApi();
    navigation?.addEventListener('navigate', (event) => this.#noteNavigation(event), { signal: activity.signal });
    if (!navigation) this.#watchFormsAndLinks(activity);
    for (const type of ['click', 'auxclick'] as const) {
      activity.on(type, (event) => this.#noteClick(event));
      if (!isNative) activity.on(type, (event) => this.#takeOver(event), false);
    }
  }

  /** Without the Navigation API these can still be seen, though a script that sets `location` cannot. */
  #watchFormsAndLinks(activity: Activity): void {
    activity.on('submit', (event) => this.#cancelIfBlocked(event, destinationOf(event)), false);
    const noteDownload = (event: MouseEvent) => {
      const link = closest(event.composedPath()[0] as Element, 'a[href][download]');
      this.isDownloading ||= link !== undefined && !event.defaultPrevented;
    };
    activity.on('click', noteDownload, false);
  }

  #cancelIfBlocked(event: Event, url: string): void {
    const blockedReason = blockedReasonFor(url);
    if (!blockedReason || !event.cancelable) return;
    event.preventDefault();
    this.blockedReason = blockedReason;
  }

  #noteNavigation(event: NavigateEvent): void {
    this.#cancelIfBlocked(event, event.destination.url);
    this.isDownloading ||= event.downloadRequest !== null && !event.defaultPrevented;
  }

  #noteClick(event: MouseEvent): void {
    const link = linkOf(event);
    if (!link) return;
    // A link that targets another tab or frame fires no `navigate` event here, so its click is checked.
    this.#cancelIfBlocked(event, link.href);
    if (this.isNative || event.isTrusted || event.button === 2 || attribute(link, 'download') !== null) return;
    const opensTab = event.button === 1 || targetsNewTab(link);
    if (opensTab) this.#newTab = { url: link.href, event, isTakenOver: false };
  }

  /** A synthetic click opens a tab only if the site may show pop-ups. We cancel it, and the host opens the link. */
  #takeOver(event: Event): void {
    if (this.#newTab?.event !== event || event.defaultPrevented) return;
    this.#newTab.isTakenOver = true;
    event.preventDefault();
  }

  /** A link that the host has to open in a new tab. */
  get linkToOpen(): string | undefined {
    const link = this.#newTab;
    return link && (link.isTakenOver || !link.event.defaultPrevented) ? link.url : undefined;
  }

  get #submittedForms(): Element[] {
    const forms = this.submissions.filter((event) => !event.defaultPrevented).map((event) => event.target as Element);
    return forms.filter((form) => attribute(form, 'method') !== 'dialog');
  }

  get isLeaving(): boolean {
    if (this.blockedReason) return false;
    return this.#isUnloading || this.#submittedForms.some((form) => !targetsNewTab(form));
  }

  get hasBlockedForm(): boolean {
    return !this.isNative && this.#submittedForms.some(targetsNewTab);
  }
}
