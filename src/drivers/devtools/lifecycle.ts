import type { EventEmitter } from 'node:events';
import type { Dialog } from '../capabilities.ts';
import type { Session } from './puppeteer.ts';

/** Tracks whether a tab is loading, shows a dialog or has crashed. */
export class Lifecycle {
  dialog: Dialog | undefined;
  isLoading = false;
  /** A navigation has begun and not committed. Until then the browser holds back all that is sent to the page. */
  pendingUrl: string | undefined;
  /** Why the latest navigation failed. */
  failure: string | undefined;
  popupUrl: string | undefined;
  hasCrashed = false;
  /** Each of these only grows, so that a caller can tell what has happened since it last looked. */
  commits = 0;
  movesInDocument = 0;
  navigationRequests = 0;
  popups = 0;
  #pendingLoader: string | undefined;

  constructor(
    session: Session,
    mainFrameId: string,
    private readonly events: EventEmitter<{ change: [] }>,
  ) {
    const onMainFrame = (frameId: string, change: Partial<Lifecycle>) => {
      if (frameId === mainFrameId) this.update(change);
    };
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
      if (disposition === 'currentTab') onMainFrame(frameId, { navigationRequests: this.navigationRequests + 1 });
      else if (disposition !== 'download') this.update({ popups: this.popups + 1, popupUrl: url });
    });
    session.on('Page.windowOpen', () => this.update({ popups: this.popups + 1 }));
    session.on('Page.frameStartedNavigating', ({ frameId, url, loaderId, navigationType }) => {
      if (frameId !== mainFrameId || /sameDocument/i.test(navigationType)) return;
      this.#pendingLoader = loaderId;
      this.update({ pendingUrl: url, isLoading: true, failure: undefined });
    });
    session.on('Network.loadingFailed', ({ requestId, errorText, canceled }) => {
      if (requestId !== this.#pendingLoader) return;
      // A request that has failed may be reported once more, as aborted, when the error page takes its place.
      const failure = this.failure ?? errorText;
      this.update(canceled ? { pendingUrl: undefined, failure } : { failure });
    });
    session.on('Page.frameNavigated', ({ frame }) => {
      onMainFrame(frame.id, { pendingUrl: undefined, hasCrashed: false, commits: this.commits + 1 });
    });
    session.on('Page.navigatedWithinDocument', ({ frameId }) => {
      onMainFrame(frameId, { movesInDocument: this.movesInDocument + 1 });
    });
    session.on('Page.frameStartedLoading', ({ frameId }) => onMainFrame(frameId, { isLoading: true }));
    session.on('Page.frameStoppedLoading', ({ frameId }) => {
      onMainFrame(frameId, { isLoading: false, pendingUrl: undefined });
    });
    session.on('Page.loadEventFired', () => this.update({ isLoading: this.pendingUrl !== undefined }));
    session.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt }) => {
      this.update({ dialog: { type, message: message.slice(0, 1_000), defaultPrompt: defaultPrompt || undefined } });
    });
    session.on('Page.javascriptDialogClosed', () => this.update({ dialog: undefined }));
    session.on('Inspector.targetCrashed', () => {
      this.update({ hasCrashed: true, isLoading: false, pendingUrl: undefined, dialog: undefined });
    });
    session.on('Inspector.targetReloadedAfterCrash', () => this.update({ hasCrashed: false }));
  }

  update(change: Partial<Lifecycle>): void {
    Object.assign(this, change);
    this.events.emit('change');
  }
}
