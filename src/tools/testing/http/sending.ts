import { CookieJar } from 'tough-cookie';
import { ADD_DEVTOOLS, hasCode, ToolError } from '../../../core/errors.ts';
import type { Exchange } from '../../../drivers/log.ts';
import type { Session } from '../../../session/session.ts';
import type { NavigationResult } from '../../../tab/navigation.ts';
import type { Tab } from '../../../tab/tab.ts';
import { openTab } from '../../browser/opening.ts';
import type { Call } from '../../call.ts';
import { withTab } from '../../targeting.ts';
import type { HttpArgs } from '../http-request.ts';
import { closeNewTab, isAboutOnePage } from '../visitor.ts';
import { type Cookies, type Sending, sendDirectly } from './direct.ts';
import { canSendTo, sendFromPage } from './from-page.ts';
import type { HttpRequest } from './request.ts';

const LOAD = { untilLoaded: true, timeoutMs: 8_000 };
/** The first is the page of an origin that is least likely to do anything. */
const PATHS_TO_SEND_FROM = ['/robots.txt', '/'];
const WITHOUT_BROWSER =
  "It was sent without the browser's cookies, and those that it set do not reach the browser: over Apple Events " +
  'only a page has them, and no page of this origin could send a request.';

interface Sent {
  hops: Exchange[];
  note?: string;
}

/** The cookies of the origins that no tab could send to. */
const jars = new WeakMap<Session, CookieJar>();

function cookiesWithoutBrowser(session: Session): Cookies {
  const jar = jars.get(session) ?? new CookieJar();
  jars.set(session, jar);
  return {
    cookieHeaderFor: (url) => jar.getCookieString(url),
    async acceptCookies(url, headers) {
      for (const header of headers) await jar.setCookie(header, url, { ignoreError: true });
    },
  };
}

/** One request's search for a tab that has the cookies for it. */
export class Sender {
  /** From here on, a failure is the request's own, and it must not be sent in another way. */
  #hasSent = false;

  constructor(
    private readonly request: HttpRequest,
    private readonly args: HttpArgs,
    private readonly isExpected: Sending['isExpected'],
    private readonly call: Call,
  ) {}

  #begin(): Sending {
    const { session, deadline } = this.call;
    this.#hasSent = true;
    return { session, wait: deadline.within(this.args.timeout_ms), isExpected: this.isExpected };
  }

  async #sendWith(tab: Tab): Promise<Sent | undefined> {
    const { request } = this;
    const { debugging } = tab.link;
    if (debugging) return { hops: await sendDirectly(request, debugging, this.#begin()) };
    if (!(await canSendTo(tab, request.url))) return undefined;
    if (/^\s*3(?:0[12378]|xx)\s*$/i.test(this.args.status)) {
      const problem = 'Over Apple Events a page sends the request, and a page never sees the status of a redirect.';
      throw new ToolError('unsupported', `${problem} Nothing was sent. ${ADD_DEVTOOLS}`);
    }
    return { hops: await sendFromPage(request, tab, this.#begin()) };
  }

  async #inOpenTab(): Promise<Sent | undefined> {
    const { call, args } = this;
    if (args.tab_id === undefined && call.session.tabs.currentId === undefined) return undefined;
    const work = async (tab: Tab) => {
      if (tab.rules.origins && !call.session.tabs.has(tab.id)) await tab.checkAddress();
      return { sent: await this.#sendWith(tab).catch(this.#passOverPage) };
    };
    try {
      return (await withTab(call, args.tab_id, 'hold', work)).sent;
    } catch (error) {
      if (!hasCode(error, 'no_target_tab')) throw error;
      return undefined;
    }
  }

  readonly #passOverPage = (error: unknown): undefined => {
    if (this.#hasSent || !isAboutOnePage(error)) throw error;
    return undefined;
  };

  async #inNewTab(url: string): Promise<Sent | undefined> {
    // A copy, so that a flow does not follow this tab or count the errors of its page.
    const call = { ...this.call, caller: { ...this.call.caller, onTab: undefined } };
    const work = async (tab: Tab, { now }: NavigationResult) => {
      if (now?.ready !== 'complete') await tab.link.stop(tab.deadline);
      return { sent: await this.#sendWith(tab) };
    };
    try {
      return (await openTab(call, { url, load: LOAD, isPrivate: true }, work)).sent;
    } catch (error) {
      if (error instanceof ToolError) delete error.details.tab;
      return this.#passOverPage(error);
    } finally {
      await closeNewTab(call);
    }
  }

  /** Uses the cookies of the named tab or the session's own, or else those that a new tab has. */
  async send(): Promise<Sent> {
    const { request, call } = this;
    const pages = PATHS_TO_SEND_FROM.map((path) => new URL(path, request.url).href);
    let sent = await this.#inOpenTab();
    for (const address of call.session.host.driver.logsFromStart ? ['about:blank'] : pages) {
      sent ??= await this.#inNewTab(address);
    }
    return (
      sent ?? {
        hops: await sendDirectly(request, cookiesWithoutBrowser(call.session), this.#begin()),
        note: WITHOUT_BROWSER,
      }
    );
  }
}
