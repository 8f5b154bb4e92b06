import { EventEmitter } from 'node:events';
import { parse } from 'acorn';
import type { Page } from '../engine.ts';
import type { WebKit } from './process.ts';

/** WebKit awaits only the body of a function, so the script's last expression is returned. */
function asFunctionBody(script: string) {
  const last = parse(script, { ecmaVersion: 'latest' }).body.at(-1);
  if (last?.type !== 'ExpressionStatement') return `${script};return {}`;
  const expression = script.slice(last.expression.start, last.expression.end);
  return `${script.slice(0, last.start)};return { value: await (${expression}) }`;
}

/** A web view. Besides the events of any page, it emits `popup` with the name of a view that it has opened. */
export class WebKitPage extends EventEmitter implements Page {
  url = '';
  title = '';
  loading = false;
  isBeforeFirstLoad = true;
  /** Until its first document commits, a view has nothing to show. */
  showsOwnPage = true;
  dialogOpen = false;
  closed = false;
  ready: Promise<void>;

  #webkit: WebKit;
  #name: string;
  #isQueued = false;
  #isShown = false;

  constructor(webkit: WebKit, name: string, { isPopup = false } = {}) {
    super();
    this.setMaxListeners(0);
    this.#webkit = webkit;
    this.#name = name;
    webkit.on(name, (event, details) => this.#observe(event, details));
    this.ready = isPopup ? Promise.resolve() : this.#send('open');
  }

  get settled() {
    return this.closed || this.dialogOpen || (!this.loading && !this.#isQueued);
  }

  navigate(url: string, prepared: Promise<unknown> = this.ready) {
    this.url = url;
    this.#isQueued = url !== '';
    if (url) prepared.then(() => this.#send('load', { url }));
  }

  reload() {
    return this.#send('reload');
  }

  stop() {
    return this.#send('stop');
  }

  close() {
    return this.#send('close');
  }

  async show(isShown: boolean) {
    if (isShown === this.#isShown) return;
    this.#isShown = isShown;
    await this.#send('show', { isShown });
  }

  /** In the page's own world, and with user activation, which WebKit gives to every script from outside. */
  async execute(script: string) {
    const { json, thrown, isGone } = await this.#send('evaluate', { script, awaits: false });
    if (isGone || this.closed) throw new Error('The page has closed.');
    return thrown ? { thrown } : { value: JSON.parse(json ?? 'null') ?? undefined };
  }

  async evaluate(expression: string) {
    const { json, thrown, isGone } = await this.#send('evaluate', { script: asFunctionBody(expression), awaits: true });
    if (isGone || thrown) throw new Error(thrown ?? 'The page has closed.');
    return JSON.parse(json ?? '{}').value;
  }

  async dismissDialog() {
    this.dialogOpen = false;
    await this.#send('dismiss');
  }

  async screenshot(format: 'png' | 'jpeg') {
    return (await this.#send('screenshot', { format })).base64;
  }

  #send(command: string, details = {}) {
    return this.#webkit.send(command, this.#name, details);
  }

  #observe(event: string, { url, title, loading, popup }) {
    if (event === 'committed') this.showsOwnPage = false;
    if (event === 'dialog') this.dialogOpen = true;
    if (event === 'popup') this.emit('popup', popup);
    if (event === 'closed') {
      this.closed = true;
      this.#webkit.removeAllListeners(this.#name);
      this.emit('closed');
    }
    if (event !== 'state') return;
    const hasLoaded = this.loading && !loading;
    Object.assign(this, { url: url ?? this.url, title: title ?? '', loading });
    if (loading) this.#isQueued = this.isBeforeFirstLoad = false;
    if (hasLoaded) this.emit('loaded');
  }
}
