import { EventEmitter, once } from 'node:events';
import type { Dialog } from '../../core/dialogs.ts';
import { ToolError } from '../../core/errors.ts';
import type { TabActivity, TabEvents } from '../capabilities.ts';
import { TabLog } from '../log.ts';
import { DevToolsActivity } from './activity.ts';
import type { DevToolsBrowser } from './browser.ts';
import { browserGone } from './errors.ts';
import { Network } from './network.ts';
import { CDPSessionEvent, type Session } from './puppeteer.ts';

class Lifecycle {
  dialog: Dialog | undefined;
  isLoading = false;
  /** A navigation has begun and not committed. Until then the browser holds back all that is sent to the page. */
  pendingUrl: string | undefined;
  /** Why the latest navigation failed. */
  failure: string | undefined;
  /** The address of the latest of the `popups`. */
  popupUrl: string | undefined;
  hasCrashed = false;
  /** Each of these only grows, so that a caller can tell what has happened since it last looked. */
  commits = 0;
  movesInDocument = 0;
  navigationRequests = 0;
  popups = 0;
}

/** What a tab's DevTools events tell of it. It emits `change` when the tab's state changes or a request ends. */
export class DevToolsEvents extends EventEmitter<{ change: [] }> implements TabEvents {
  readonly log = new TabLog();
  readonly network = new Network(this.log, this);
  readonly state = new Lifecycle();
  readonly attachedAt = Date.now();
  hasCompleteLog = false;
  #next: Promise<unknown> | undefined;

  constructor(
    readonly browser: DevToolsBrowser,
    private readonly session: Session,
    readonly targetId: string,
  ) {
    super();
    // Every command in flight listens, and any number of calls may be waiting on one tab.
    this.setMaxListeners(0);
    const { state } = this;
    let pendingLoader: string | undefined;
    const onMainFrame = (frameId: string, change: Partial<Lifecycle>) => {
      if (frameId === targetId) this.update(change);
    };
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
      if (disposition === 'currentTab') onMainFrame(frameId, { navigationRequests: state.navigationRequests + 1 });
      else if (disposition !== 'download') this.update({ popups: state.popups + 1, popupUrl: url });
    });
    session.on('Page.windowOpen', ({ url }) => this.update({ popups: state.popups + 1, popupUrl: url }));
    session.on('Page.frameStartedNavigating', ({ frameId, url, loaderId, navigationType }) => {
      if (frameId !== targetId || /sameDocument/i.test(navigationType)) return;
      pendingLoader = loaderId;
      this.update({ pendingUrl: url, isLoading: true, failure: undefined });
    });
    session.on('Network.loadingFailed', ({ requestId, errorText, canceled }) => {
      if (requestId !== pendingLoader) return;
      // A request that has failed may be reported once more, as aborted, when the error page takes its place.
      const failure = state.failure ?? errorText;
      this.update(canceled ? { pendingUrl: undefined, failure } : { failure });
    });
    session.on('Page.frameNavigated', ({ frame }) => {
      onMainFrame(frame.id, { pendingUrl: undefined, hasCrashed: false, commits: state.commits + 1 });
    });
    session.on('Page.navigatedWithinDocument', ({ frameId }) => {
      onMainFrame(frameId, { movesInDocument: state.movesInDocument + 1 });
    });
    session.on('Page.frameStartedLoading', ({ frameId }) => onMainFrame(frameId, { isLoading: true }));
    session.on('Page.frameStoppedLoading', ({ frameId }) => {
      onMainFrame(frameId, { isLoading: false, pendingUrl: undefined });
    });
    session.on('Page.loadEventFired', () => this.update({ isLoading: state.pendingUrl !== undefined }));
    session.on('Inspector.targetCrashed', () => {
      this.update({ hasCrashed: true, isLoading: false, pendingUrl: undefined, dialog: undefined });
    });
    session.on('Inspector.targetReloadedAfterCrash', () => this.update({ hasCrashed: false }));
    session.on(CDPSessionEvent.Disconnected, () => this.emit('change'));
  }

  update(change: Partial<Lifecycle>): void {
    Object.assign(this.state, change);
    this.emit('change');
  }

  get unwatched() {
    return this.network.unwatched;
  }

  get hasPendingRequests(): boolean {
    return this.network.isBusySince(0);
  }

  isLoadingScripts(withinMs: number): boolean {
    return this.network.isLoadingScripts(withinMs);
  }

  blockingError(): ToolError | undefined {
    const { dialog, hasCrashed } = this.state;
    if (!this.browser.isConnected) return browserGone(this.browser.appName);
    if (this.session.detached) {
      return new ToolError('tab_not_found', 'The tab has been closed. Call list_tabs or open_url.');
    }
    if (hasCrashed) {
      const message = 'The page in this tab has crashed. Call reload_tab or close_tab.';
      return new ToolError('tab_unresponsive', message).because({ code: 'crashed' });
    }
    if (!dialog) return undefined;
    const message = `${dialog.type === 'alert' ? 'An' : 'A'} ${dialog.type} dialog is open in this tab. Call handle_dialog.`;
    return new ToolError('dialog_open', message, { dialog }).because({ code: 'dialog', text: dialog.type });
  }

  /** Callers share one promise, or each poll of a quiet tab would leave a listener behind. */
  next(): Promise<unknown> {
    this.#next ??= once(this, 'change').then(() => {
      this.#next = undefined;
    });
    return this.#next;
  }

  watch(): TabActivity {
    return new DevToolsActivity(this);
  }
}
