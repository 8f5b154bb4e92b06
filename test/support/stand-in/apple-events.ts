import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { App } from './app.ts';
import { AppleEventError, fail } from './errors.ts';

/** Takes each Apple Event from a script: counts it, shows it to the test, checks permission, and runs it or times out. */
export class AppleEvents {
  counts = { spawns: 0, events: 0, scriptBytes: 0 };
  listeners = new Set<(event) => unknown>();
  /** What listeners threw, kept so that a failed assertion in one is not lost. */
  listenerErrors: unknown[] = [];
  #app: App;

  constructor(app: App) {
    this.#app = app;
  }

  /** Resolves to the browser's reply. It carries out the event even if its sender has been killed. */
  send(event, pid: number) {
    const app = this.#app;
    this.counts.events++;
    this.counts.scriptBytes += Buffer.byteLength(event.script ?? '');
    if (app.quitting) fail(-600);
    app.launch();
    if (Date.now() < app.answersFrom) fail(-600);

    return new Promise((answer, reject) => {
      const timer = setTimeout(() => finish(reject, new AppleEventError(-1712)), app.settings.eventTimeoutMs).unref();
      let lost = false;
      const onQuit = () => {
        lost = true;
        finish(reject, new AppleEventError(-609));
      };
      const finish = (settle, outcome) => {
        clearTimeout(timer);
        app.off('quit', onQuit);
        settle(outcome);
      };
      app.once('quit', onQuit);
      this.#notifyAndAuthorize(event, pid)
        .then(() => lost || app.scripting.events[event.name](app, app.scripting.resolve(app, event.specifier), event))
        .then(
          (value) => finish(answer, value),
          (error) => finish(reject, error),
        );
    });
  }

  async #notifyAndAuthorize({ name, specifier, script, url }, pid: number) {
    const { settings } = this.#app;
    const tabId = specifier.tab && this.#tabId(specifier);
    for (const listener of [...this.listeners]) {
      try {
        await listener({ name, tabId, script, url, pid });
      } catch (error) {
        this.listenerErrors.push(error);
      }
    }
    while (settings.permission === 'prompting') await once(this.#app, 'settings');
    if (settings.permission === 'refused')
      fail(-1743, `Not authorised to send Apple events to ${this.#app.scripting.name}.`);
    if (settings.eventDelayMs) await delay(settings.eventDelayMs);
  }

  #tabId(specifier) {
    try {
      return this.#app.scripting.resolve(this.#app, specifier).tab.id;
    } catch {
      return specifier.tab.id;
    }
  }
}
