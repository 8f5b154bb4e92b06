import type { Deadline } from '../core/deadline.ts';
import { isErrorPage } from '../core/error-page.ts';
import { ToolError } from '../core/errors.ts';
import { type OriginPolicy, refusalOf } from '../core/origins.ts';
import type { Driver, TabInfo, TabLink } from '../drivers/driver.ts';
import type { Envelope, PageState } from '../page/protocol.ts';
import { Frame } from './frame.ts';
import { Recording } from './recording.ts';

const MAX_RECORDINGS = 100;

/** Where the agent may go. */
export interface Rules {
  origins?: OriginPolicy;
  /** Takes the secrets out of a text. It must come before any cut, which would leave a part that no mask knows. */
  maskSecrets?(text: string): string;
  /** Throws `blocked` for a `file:` address outside the file roots. */
  checkFileUrl(url: string): Promise<void>;
}

/** By tab id, as a recording outlives the calls that feed it. */
const recordings = new Map<string, Recording>();

/** One tab, for the length of one call. */
export class Tab {
  readonly mainFrame: Frame;
  /** What the tab's own document said of itself last. */
  page: PageState | undefined;
  readonly durableSelectors: Record<string, string[]> = {};
  readonly fieldHints: NonNullable<Envelope['fieldHints']> = {};
  readonly passwordSelectors = new Set<string>();
  /** The tab was there when the call began, so if it is missing now, it was closed meanwhile. */
  wasReached = false;
  #isPageCurrent = false;

  constructor(
    readonly driver: Driver,
    readonly id: string,
    readonly link: TabLink,
    readonly rules: Rules,
    readonly deadline: Deadline,
  ) {
    this.mainFrame = new Frame(this, link.devtools?.mainFrame);
  }

  /** Ends a pause between two polls early, where the browser tells of its events. */
  readonly nextEvent = () => this.link.devtools?.pulse.next();

  async isLoading(): Promise<boolean> {
    const isLoading = await this.link.isLoading(this.deadline);
    this.wasReached = true;
    return isLoading;
  }

  get recording(): Recording | undefined {
    return recordings.get(this.id);
  }

  startRecording(): Recording {
    const { devtools } = this.link;
    const known = this.recording;
    const isCurrent = known && (!devtools || known.log === devtools.log);
    const recording = isCurrent ? known : new Recording(devtools?.log, devtools?.attachedAt);
    recordings.delete(this.id);
    recordings.set(this.id, recording);
    for (const oldest of [...recordings.keys()].slice(0, -MAX_RECORDINGS)) recordings.delete(oldest);
    return recording;
  }

  take(envelope: Envelope, from: Frame): void {
    this.wasReached = true;
    Object.assign(this.durableSelectors, envelope.durableSelectors);
    Object.assign(this.fieldHints, envelope.fieldHints);
    for (const selector of envelope.passwordSelectors ?? []) this.passwordSelectors.add(selector);
    if (from !== this.mainFrame) return;
    this.page = envelope.page;
    this.#isPageCurrent = !isErrorPage(envelope.page.url);
    if (envelope.recorded) this.recording?.take(envelope.recorded, envelope.page);
  }

  /** The tab has set off for another page, so what its document said no longer describes it. */
  invalidatePage(): void {
    this.#isPageCurrent = false;
  }

  async info(): Promise<TabInfo> {
    const { id, page, driver, deadline } = this;
    if (!page || !this.#isPageCurrent) return driver.describeTab(id, deadline);
    return { id, title: page.title, url: page.url, location: await driver.locationOf(id, deadline) };
  }

  /** For what is done to a tab from outside its page, where the page cannot check the rules itself. */
  async checkAddress(url?: string): Promise<void> {
    const address = url ?? (await this.driver.describeTab(this.id, this.deadline)).url;
    await checkAddress(this.rules, address);
  }
}

export async function checkAddress(rules: Rules, url: string): Promise<void> {
  const refusal = rules.origins && refusalOf(rules.origins, url);
  if (refusal) throw new ToolError('blocked', refusal);
  if (url.startsWith('file:')) await rules.checkFileUrl(url);
}
