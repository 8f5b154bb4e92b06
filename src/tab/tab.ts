import { Deadline } from '../core/deadline.ts';
import { ToolError } from '../core/errors.ts';
import { isErrorPage, type OriginPolicy, refusalOf } from '../core/origins.ts';
import type { Driver, TabInfo, TabLink } from '../drivers/driver.ts';
import type { Envelope, PageState, TargetHint } from '../page/protocol.ts';
import type { Secrets } from '../privacy/secrets.ts';
import { Frame } from './frame.ts';
import { Notices } from './notices.ts';
import type { TabState } from './state.ts';

/** The guardrails that apply inside a tab. */
export interface Rules {
  origins?: OriginPolicy;
  secrets: Secrets;
  /** Throws `blocked` for a `file:` address outside the file roots. */
  checkFileUrl(url: string): Promise<void>;
}

/** One tab, for the length of one call. What outlasts the call is in `state`. */
export class Tab {
  readonly mainFrame: Frame;
  /** What the main frame's latest reply said of its document. */
  page: PageState | undefined;
  readonly durableSelectors: Record<string, string[]> = {};
  readonly hints = new Map<string, TargetHint>();
  readonly passwordSelectors = new Set<string>();
  readonly notices = new Notices();
  /** The tab was there when the call began, so if it is missing now, it was closed meanwhile. */
  wasReached = false;
  /** The page is given the frames that the browser withholds while the tab is hidden. */
  suppliesFrames = false;
  #isPageCurrent = false;

  constructor(
    readonly id: string,
    readonly state: TabState,
    readonly link: TabLink,
    readonly driver: Driver,
    readonly rules: Rules,
    readonly deadline: Deadline,
  ) {
    this.mainFrame = new Frame(this, link);
  }

  /** For `Deadline.poll`: where the browser sends events, the next one ends the pause between two polls. */
  readonly nextEvent = () => this.link.events?.next();

  /** The same tab under a short deadline of its own. The signal ends a wait sooner than its script expires. */
  within(ms: number): Tab {
    return new Tab(this.id, this.state, this.link, this.driver, this.rules, new Deadline(ms, AbortSignal.timeout(ms)));
  }

  async isLoading(): Promise<boolean> {
    const isLoading = await this.link.isLoading(this.deadline);
    this.wasReached = true;
    return isLoading;
  }

  /** Keeps what a frame's reply says besides its value. */
  noteReply(envelope: Envelope, from: Frame): void {
    this.wasReached = true;
    Object.assign(this.durableSelectors, envelope.durableSelectors);
    from.childPaths = envelope.framePaths ?? from.childPaths;
    for (const [selector, hint] of Object.entries(envelope.hints ?? {})) {
      const frames = from.owner && hint.sharesWording !== undefined && [...from.path, ...(hint.frames ?? [])];
      this.hints.set(selector, { ...this.hints.get(selector), ...hint, ...(frames && { frames }) });
    }
    for (const selector of envelope.passwordSelectors ?? []) this.passwordSelectors.add(selector);
    this.notices.add(envelope.notices);
    if (from !== this.mainFrame) return;
    this.page = envelope.page;
    this.#isPageCurrent = !isErrorPage(envelope.page.url);
    if (envelope.recorded) this.state.recording?.add(envelope.recorded, envelope.page);
  }

  /** The tab has begun to navigate, so `page` no longer describes it. */
  invalidatePage(): void {
    this.#isPageCurrent = false;
  }

  async info(): Promise<TabInfo> {
    const { id, page, driver, deadline } = this;
    if (!page || !this.#isPageCurrent) return driver.describeTab(id, deadline);
    return { id, title: page.title, url: page.url, location: await driver.locationOf(id, deadline) };
  }

  /** The page checks the rules in every call that reaches it. This checks them for a call that does not. */
  async checkAddress(): Promise<void> {
    await checkAddress(this.rules, (await this.driver.describeTab(this.id, this.deadline)).url);
  }
}

export async function checkAddress(rules: Rules, url: string): Promise<void> {
  const refusal = rules.origins && refusalOf(rules.origins, url);
  if (refusal) throw new ToolError('blocked', refusal);
  if (url.startsWith('file:')) await rules.checkFileUrl(url);
}
