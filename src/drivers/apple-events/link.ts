import type { Deadline } from '../../core/deadline.ts';
import { hasCode, ignore, ToolError, tolerate } from '../../core/errors.ts';
import type { Script, TabLink } from '../driver.ts';
import type { DriverContext } from './context.ts';
import type { TabAddress } from './jxa/verbs.ts';
import { COMMANDS, navigationTo } from './page-scripts.ts';
import { waitUntilIdle } from './person.ts';
import { ScriptRunner } from './script-runner.ts';
import { restoreWindow, topWindow } from './selection.ts';
import { REPLY_TIMEOUT_MS, ScriptReplyLost } from './send-script.ts';

/** The addresses that any page may go to. */
const WEB_URL = /^https?:/;

/** The connection to a tab by Apple Events alone. It navigates by event or by script, whichever suits the browser. */
export class AppleEventLink implements TabLink {
  readonly #scripts: ScriptRunner;
  #hasSetUrl = false;

  constructor(
    private readonly context: DriverContext,
    private readonly tabId: string,
    isOurs: boolean,
  ) {
    this.#scripts = new ScriptRunner(context, tabId, isOurs);
  }

  get #record() {
    return this.context.registry.record(this.tabId);
  }

  get mayBeAsleep(): boolean {
    return !this.#record.isAnswering;
  }

  get hasRaised(): boolean {
    return this.#hasSetUrl || this.#scripts.hasRaised;
  }

  get hasFoundTab(): boolean {
    return this.#scripts.hasFoundTab;
  }

  evaluate(script: Script, deadline: Deadline): Promise<string | undefined> {
    return this.#scripts.evaluate(script, deadline);
  }

  isLoading(deadline: Deadline): Promise<boolean> {
    return this.#scripts.isLoading(deadline);
  }

  answersFromNewDocument(deadline: Deadline): Promise<boolean> {
    return this.#scripts.answersFromNewDocument(deadline);
  }

  /** Setting a tab's URL can bring the browser to the front, so it is done only where a script cannot do the same. */
  async navigate(url: string, deadline: Deadline): Promise<void> {
    if (WEB_URL.test(url) && (await this.#navigateByScript(url, deadline))) return;
    await waitUntilIdle(this.context, deadline);
    await this.setUrl(url, deadline);
  }

  async setUrl(url: string, deadline: Deadline): Promise<void> {
    const { bridge } = this.context;
    const theirWindow = await topWindow(this.context, deadline);
    await this.#withAddress(deadline, async (tab) => {
      await bridge.change('setUrl', { ...tab, url }, deadline);
      this.#hasSetUrl = true;
      await restoreWindow(bridge, theirWindow, tab.windowId, deadline).catch(ignore);
    });
    this.#record.url = url;
  }

  async #navigateByScript(url: string, deadline: Deadline): Promise<boolean> {
    // The old document can do this as well as the new one.
    this.#record.mayBeLeaving = false;
    try {
      return Boolean(await this.evaluate(navigationTo(url), deadline));
    } catch (error) {
      // The reply can be lost with the old document. The caller goes on to see whether the tab has moved.
      if (hasCode(error, 'outcome_unknown')) return true;
      if (hasCode(error, 'tab_loading', 'tab_unresponsive', 'unsupported', 'permission_denied')) return false;
      throw error;
    }
  }

  reload(deadline: Deadline): Promise<void> {
    return this.#command('reload', deadline);
  }

  stop(deadline: Deadline): Promise<void> {
    return this.#command('stop', deadline);
  }

  async #command(name: keyof typeof COMMANDS, deadline: Deadline): Promise<void> {
    try {
      await this.#withAddress(deadline, (tab) => this.context.bridge.change(name, tab, deadline));
    } catch (error) {
      tolerate('unsupported')(error);
      if (name === 'stop' && this.context.dialect.hangsWhileLoading) return this.#stopByScript(deadline);
      await this.evaluate(COMMANDS[name], deadline);
    }
  }

  /** The one script that is sent to a loading tab, since nothing else could free it. Stopping twice does no harm. */
  async #stopByScript(deadline: Deadline): Promise<void> {
    const script = { ...COMMANDS.stop, changesPage: false };
    await this.#scripts
      .sendOnce({ script, replyTimeoutMs: REPLY_TIMEOUT_MS, skipsLoadingCheck: true }, deadline)
      .catch((error: unknown) => {
        if (!(error instanceof ScriptReplyLost)) throw error;
        const message =
          `${this.context.dialect.appName} has no Apple Event to stop a load, and the tab did not answer a script. ` +
          'Ask the person to stop it, or call open_url or close_tab.';
        throw new ToolError('unsupported', message);
      });
  }

  #withAddress<T>(deadline: Deadline, use: (address: TabAddress) => Promise<T>): Promise<T> {
    return this.context.registry.withAddress(this.tabId, deadline, use);
  }
}
