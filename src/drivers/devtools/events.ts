import { EventEmitter, once } from 'node:events';
import { ToolError } from '../../core/errors.ts';
import type { TabActivity, TabEvents } from '../capabilities.ts';
import { TabLog } from '../log.ts';
import { DevToolsActivity } from './activity.ts';
import type { DevToolsBrowser } from './browser.ts';
import { browserGone } from './errors.ts';
import { Lifecycle } from './lifecycle.ts';
import { Network } from './network.ts';
import { CDPSessionEvent, type Session } from './puppeteer.ts';

/** What a tab's DevTools events tell of it. It emits `change` when the tab's state changes or a request ends. */
export class DevToolsEvents extends EventEmitter<{ change: [] }> implements TabEvents {
  readonly log = new TabLog();
  readonly network = new Network(this.log, this);
  readonly state: Lifecycle;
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
    this.state = new Lifecycle(session, targetId, this);
    session.on(CDPSessionEvent.Disconnected, () => this.emit('change'));
  }

  get hasPendingRequests(): boolean {
    return this.network.isBusySince(0);
  }

  blockingError(): ToolError | undefined {
    const { dialog, hasCrashed } = this.state;
    if (!this.browser.isConnected) return browserGone();
    if (this.session.detached) {
      return new ToolError('tab_not_found', 'The tab has been closed. Call list_tabs or open_url.');
    }
    if (hasCrashed) {
      const message = 'The page in this tab has crashed. Call reload_tab or close_tab.';
      return new ToolError('tab_unresponsive', message).because({ code: 'crashed' });
    }
    if (!dialog) return undefined;
    const message = `A ${dialog.type} dialog is open in this tab. Call handle_dialog.`;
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
