import { attribute, closest, documentOf, selectAll } from '../dom/nodes.ts';
import { refusalFor } from '../rules.ts';
import type { Activity } from './activity.ts';

function originOfEvent(event: Event): Element {
  return event.composedPath()[0] as Element;
}

function targetsNewTab(element: Element): boolean {
  const owner = documentOf(element);
  const target = attribute(element, 'target') ?? selectAll<HTMLBaseElement>(owner, 'base[target]')[0]?.target ?? '';
  if (/^(?:|_self|_top|_parent)$/i.test(target)) return false;
  return ![owner, document].some((scope) => selectAll(scope, `iframe[name="${CSS.escape(target)}"]`).length > 0);
}

/** Sees the page set off for somewhere else, before the browser can be asked about it. */
export class Departure {
  readonly submissions: SubmitEvent[] = [];
  isDownloading = false;
  /** Why the origin rules stopped the page from going where the action sent it. */
  refusal: string | undefined;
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
    navigation.addEventListener('navigate', (event) => this.#noteNavigation(event), { signal: activity.signal });
    for (const type of ['click', 'auxclick'] as const) activity.on(type, (event) => this.#stopRefusedLink(event));
    if (isNative) return;
    for (const type of ['click', 'auxclick'] as const) {
      activity.on(type, (event) => this.#noteLink(event));
      activity.on(type, (event) => this.#takeOver(event), false);
    }
  }

  #stopIfRefused(event: Event, url: string): void {
    const refusal = refusalFor(url);
    if (!refusal || !event.cancelable) return;
    event.preventDefault();
    this.refusal = refusal;
  }

  #noteNavigation(event: NavigateEvent): void {
    this.#stopIfRefused(event, event.destination.url);
    this.isDownloading ||= event.downloadRequest !== null && !event.defaultPrevented;
  }

  /** A link into another tab or frame fires no `navigate` here. */
  #stopRefusedLink(event: MouseEvent): void {
    const link = closest(originOfEvent(event), 'a[href]') as HTMLAnchorElement | undefined;
    if (link && /^https?:/.test(link.href)) this.#stopIfRefused(event, link.href);
  }

  #noteLink(event: MouseEvent): void {
    const link = closest(originOfEvent(event), 'a[href]') as HTMLAnchorElement | undefined;
    if (!link || event.isTrusted || event.button === 2 || attribute(link, 'download') !== null) return;
    const opensTab = event.button === 1 || targetsNewTab(link);
    if (opensTab && /^https?:/.test(link.href)) this.#newTab = { url: link.href, event, isTakenOver: false };
  }

  /** An imitated click opens no tab unless the site may show pop-ups, and then it must not open two. */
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

  get #sent(): Element[] {
    const forms = this.submissions.filter((event) => !event.defaultPrevented).map((event) => event.target as Element);
    return forms.filter((form) => attribute(form, 'method') !== 'dialog');
  }

  get isLeaving(): boolean {
    if (this.refusal) return false;
    return this.#isUnloading || this.#sent.some((form) => !targetsNewTab(form));
  }

  get hasBlockedForm(): boolean {
    return !this.isNative && this.#sent.some(targetsNewTab);
  }
}
