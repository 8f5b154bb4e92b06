import { ADD_DEVTOOLS } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';
import { isInThisDocument, resolveAddress } from '../dom/addresses.ts';
import { IS_WEBKIT, navigationApi } from '../dom/engine.ts';
import { attribute, closest, documentOf, eventTopOf, selectAll } from '../dom/nodes.ts';
import { viewsInPage } from '../dom/roots.ts';
import type { Request } from '../interception/channel.ts';
import { addNotice } from '../interception/notices.ts';
import { blockedReasonFor } from '../origin-rules.ts';
import type { Activity } from './activity.ts';

/** Where a link or a form leads. */
interface Destination {
  /** Set only for a web address. */
  url?: string;
  opensIn: 'self' | 'frame' | 'tab';
}

const WINDOW_AS_TAB_NOTE =
  'The window that the page asked for is opened as a tab with no link to its opener. If it has to report back, as a ' +
  'sign-in window does, ask the person to click, or use DevTools.';
const NO_WINDOW_NOTE = `The page asked for a window that only a real click can open, so none opened. ${ADD_DEVTOOLS}`;

const isWebAddress = (url: string) => /^https?:/.test(url);

function windowNotOpened(url: string): string {
  if (!isWebAddress(url)) return NO_WINDOW_NOTE;
  return `The page asked for a window, and none opened. Call open_url for ${excerpt(url, 2_000)}`;
}

function destinationOf(element: Element, address: string | null, ownTarget: string | null): Destination {
  const owner = documentOf(element);
  const resolved = address === null ? undefined : resolveAddress(address, owner.baseURI);
  const url = resolved && isWebAddress(resolved) ? resolved : undefined;
  const target = ownTarget ?? selectAll<HTMLBaseElement>(owner, 'base[target]')[0]?.target ?? '';
  return { url, opensIn: placeNamed(target, owner) };
}

function placeNamed(target: string, owner: Document): Destination['opensIn'] {
  if (/^(?:|_self)$/i.test(target)) return 'self';
  const namedFrame = `:is(iframe, frame, object)[name="${CSS.escape(target)}"]`;
  const isFrame =
    /^_(?:top|parent)$/i.test(target) || [owner, document].some((scope) => selectAll(scope, namedFrame).length > 0);
  return isFrame ? 'frame' : 'tab';
}

/** Gives nothing for a form that only closes its dialog. The button that submits a form can override its attributes. */
function destinationOfForm(form: Element, submitter: Element | null): Destination | undefined {
  const setting = (name: string) => (submitter && attribute(submitter, `form${name}`)) ?? attribute(form, name);
  if (setting('method')?.toLowerCase() === 'dialog') return undefined;
  return destinationOf(form, setting('action'), setting('target'));
}

/** Detects in the page that an action starts a navigation or a download, before the host could see it. */
export class NavigationWatcher {
  /** The action's submit events, each with where it leads. */
  readonly submissions = new Map<Event, Destination | undefined>();
  isDownloading = false;
  /** Why the origin rules cancelled a navigation that the action started. */
  blockedReason: string | undefined;
  #isUnloading = false;
  /** A click on a link to another page. WebKit fires `beforeunload` only some time after it. */
  #linkClick: Event | undefined;
  #newTabLink: { url: string; event: Event } | undefined;
  /** The address of a window that a script asked for, which is `about:blank` until the script gives another. */
  #windowUrl: string | undefined;
  /** The events that would have opened a tab, which we cancelled although the page did not. */
  readonly #takenOver = new Set<Event>();

  constructor(
    private readonly activity: Activity,
    readonly isNative: boolean,
  ) {
    activity.listen(window, 'beforeunload', ({ isTrusted }) => {
      this.#isUnloading ||= isTrusted;
    });
    for (const view of activity.views) {
      if (navigationApi())
        this.#watch<NavigateEvent>(view.navigation, 'navigate', (event) => this.#noteNavigation(event));
      for (const type of ['click', 'auxclick']) {
        this.#watch<MouseEvent>(view, type, (event) => this.#noteClick(event));
        this.#watch(view, type, (event) => this.#newTabLink?.event === event && this.#takeOver(event), false);
      }
    }
    if (!navigationApi()) activity.on('click', (event) => this.#noteHandledClick(event), false);
    // A submit event does not leave its shadow root.
    for (const root of activity.roots) {
      const top = eventTopOf(root);
      this.#watch<SubmitEvent>(top, 'submit', (event) => this.#noteSubmission(event));
      this.#watch<SubmitEvent>(top, 'submit', (event) => this.#noteHandledSubmission(event), false);
    }
  }

  #watch<Heard extends Event>(target: EventTarget, type: string, listener: (event: Heard) => void, capture = true) {
    const { activity } = this;
    activity.listen<Heard>(target, type, (event) => activity.input.isPersonActing || listener(event), capture);
  }

  #cancelIfBlocked(event: Event, url: string | undefined): void {
    const blockedReason = url && blockedReasonFor(url);
    if (!blockedReason || !event.cancelable) return;
    event.preventDefault();
    this.blockedReason = blockedReason;
  }

  #stayIfPageObjects(event: Event): void {
    if (!this.isNative) this.activity.interception.dialogs.stayIfPageObjects(event, viewsInPage());
  }

  #noteNavigation(event: NavigateEvent): void {
    const { url } = event.destination;
    const isOfFrame = event.target !== navigation;
    // A frame may show what has no site of its own, such as `about:srcdoc`.
    if (!isOfFrame || isWebAddress(url)) this.#cancelIfBlocked(event, url);
    const unloadsPage = !isOfFrame && !event.destination.sameDocument && event.downloadRequest === null;
    if (unloadsPage) this.#stayIfPageObjects(event);
    this.isDownloading ||= !isOfFrame && event.downloadRequest !== null && !event.defaultPrevented;
  }

  #noteClick(event: MouseEvent): void {
    const link = closest(event.composedPath()[0] as Element, ':is(a, area)[*|href]');
    if (!link) return;
    const address = attribute(link, 'href') ?? attribute(link, 'xlink:href');
    const { url, opensIn } = destinationOf(link, address, attribute(link, 'target'));
    // A link that targets another tab or frame fires no `navigate` event here, so its click is checked.
    this.#cancelIfBlocked(event, url);
    if (!url || this.isNative || event.isTrusted || event.button === 2 || attribute(link, 'download') !== null) return;
    const asksForTab = event.button === 1 || event.shiftKey || event.ctrlKey || event.metaKey;
    if (asksForTab || opensIn === 'tab') this.#newTabLink = { url, event };
    else if (IS_WEBKIT && documentOf(link) === document && opensIn === 'self' && !isInThisDocument(url))
      this.#linkClick = event;
  }

  /** Without the Navigation API, this is the last that is heard of a link. */
  #noteHandledClick(event: MouseEvent): void {
    if (event === this.#linkClick) this.#stayIfPageObjects(event);
    const link = closest(event.composedPath()[0] as Element, 'a[href][download]');
    this.isDownloading ||= link !== undefined && !event.defaultPrevented;
  }

  #noteSubmission(event: SubmitEvent): void {
    const destination = destinationOfForm(event.target as Element, event.submitter);
    this.submissions.set(event, destination);
    // A `navigate` event is the better judge, as it comes only if the page lets the form be sent.
    const firesNavigate = destination?.opensIn === 'self' && navigationApi() !== undefined;
    if (!firesNavigate) this.#cancelIfBlocked(event, destination?.url);
  }

  /** The page's own listeners have run, and may have pointed the form elsewhere. */
  #noteHandledSubmission(event: SubmitEvent): void {
    if (event.defaultPrevented) return;
    this.#noteSubmission(event);
    const opensIn = this.submissions.get(event)?.opensIn;
    if (opensIn === 'tab') this.#takeOver(event);
    const isOfPage = documentOf(event.target as Element) === document;
    if (opensIn === 'self' && isOfPage && !navigationApi()) this.#stayIfPageObjects(event);
  }

  /** Synthetic input opens a tab only if the site may show pop-ups. We cancel it, so that the outcome is known. */
  #takeOver(event: Event): void {
    if (this.isNative || event.defaultPrevented) return;
    this.#takenOver.add(event);
    event.preventDefault();
  }

  /** Takes over a call of `window.open`, as it does a link. Gives false if the call may go ahead. */
  takeOverWindow({ url, target, isForm }: Extract<Request, { kind: 'window' }>, hasActionEnded: boolean): boolean {
    const blockedReason = isWebAddress(url) ? blockedReasonFor(url) : undefined;
    if (!blockedReason && placeNamed(target, document) !== 'tab') return false;
    const isFirst = !hasActionEnded && (this.#windowUrl ?? 'about:blank') === 'about:blank';
    if (blockedReason && hasActionEnded) addNotice(`The page was kept from opening a window: ${blockedReason}`);
    else if (blockedReason) this.blockedReason = blockedReason;
    else if (isForm) addNotice(NO_WINDOW_NOTE);
    else if (isFirst) this.#windowUrl = url;
    else addNotice(windowNotOpened(url));
    return true;
  }

  #wasAllowedByPage(event: Event): boolean {
    return this.#takenOver.has(event) || !event.defaultPrevented;
  }

  /** A link that the host has to open in a new tab. */
  get linkToOpen(): string | undefined {
    if (this.#windowUrl && isWebAddress(this.#windowUrl)) return this.#windowUrl;
    const link = this.#newTabLink;
    return link && this.#wasAllowedByPage(link.event) ? link.url : undefined;
  }

  get windowNote(): string | undefined {
    const url = this.#windowUrl;
    return url && (isWebAddress(url) ? WINDOW_AS_TAB_NOTE : windowNotOpened(url));
  }

  get #formDestinations(): Destination[] {
    return [...this.submissions].flatMap(
      ([event, destination]) => (this.#wasAllowedByPage(event) && destination) || [],
    );
  }

  get isLeaving(): boolean {
    if (this.blockedReason) return false;
    const isFollowingLink = this.#linkClick?.defaultPrevented === false;
    return this.#isUnloading || isFollowingLink || this.#formDestinations.some(({ opensIn }) => opensIn !== 'tab');
  }

  get hasBlockedForm(): boolean {
    return !this.isNative && this.#formDestinations.some(({ opensIn }) => opensIn === 'tab');
  }
}
