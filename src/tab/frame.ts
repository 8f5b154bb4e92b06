import { hasCode, ToolError, tolerate } from '../core/errors.ts';
import type { DevToolsFrame } from '../drivers/devtools/frame.ts';
import type { Commands } from '../page/commands.ts';
import type { Envelope, PageRequest } from '../page/protocol.ts';
import { loadLibrary } from './library.ts';
import type { Tab } from './tab.ts';

export type CommandName = keyof Commands;
export type ArgsOf<Name extends CommandName> = Parameters<Commands[Name]>[0];
export type ValueOf<Name extends CommandName> = ReturnType<Commands[Name]>;

export interface CallOptions {
  changesPage?: boolean;
  replyTimeoutMs?: number;
  /** Source of an expression that the command is handed as its second argument. */
  payload?: string;
  /** Give `tab_loading` at once, and do not wait for the load. */
  failIfLoading?: boolean;
  /** The document is expected to be new, so the library is sent without asking whether it is there. */
  installs?: boolean;
  /** Only to see where the tab is, so that it can be taken elsewhere. */
  ignoresRules?: boolean;
}

const MAX_LOAD_WAIT_MS = 10_000;
const MISSING = 'missing';

/** No document is ever given a ref number that another has had, so a ref of an earlier page cannot match. */
let nextRef = 1;

/** The page library in one document: the tab's own, or that of a cross-origin frame in it. */
export class Frame {
  #approvedFile: string | undefined;

  constructor(
    readonly tab: Tab,
    readonly devtools: DevToolsFrame | undefined,
    readonly place?: { parent: Frame; index: number },
  ) {}

  /** An expression that calls one of the library's exports. */
  async expressionFor(call: string): Promise<string> {
    return `${(await loadLibrary()).name}.${call}`;
  }

  async #send(command: CommandName, args: unknown, options: CallOptions, bringsLibrary: boolean) {
    const { tab } = this;
    const library = await loadLibrary();
    const { changesPage = false, replyTimeoutMs, payload = 'null', installs, ignoresRules } = options;
    const origins = ignoresRules ? undefined : tab.rules.origins;
    const watch = installs && !this.place ? tab.recording?.request : undefined;
    const source = (expires: number) => {
      const request: PageRequest = {
        command,
        args,
        expires,
        nextRef,
        origins,
        approvedFile: this.#approvedFile,
        watch,
      };
      const call = `dispatch(${JSON.stringify(request)},${payload})`;
      if (bringsLibrary) return `${library.installing}.${call}`;
      return `${library.finding}?${library.name}.${call}:"${MISSING}"`;
    };
    return (this.devtools ?? tab.link)
      .evaluate({ source, changesPage, replyTimeoutMs }, tab.deadline)
      .catch((error) => {
        tab.wasReached ||= hasCode(error, 'tab_loading');
        throw error;
      });
  }

  async #exchangeNow(command: CommandName, args: unknown, options: CallOptions): Promise<Envelope> {
    const installs = options.installs || this.tab.link.mayBeAsleep;
    const bringsLibrary = Boolean(installs) && !this.devtools?.worlds.hasPreloaded;
    let answer = await this.#send(command, args, { ...options, installs }, bringsLibrary);
    if (answer === MISSING) answer = await this.#send(command, args, { ...options, installs: true }, true);
    if (!answer?.startsWith('{')) {
      const advice = this.devtools
        ? 'Call reload_tab.'
        : 'In Arc, check that "Allow JavaScript from Apple Events" is on.';
      throw new ToolError(
        options.changesPage ? 'outcome_unknown' : 'tab_unresponsive',
        `The page gave no answer. ${advice}`,
      );
    }
    const envelope: Envelope = JSON.parse(answer);
    nextRef = Math.max(nextRef, envelope.page.nextRef);
    this.tab.take(envelope, this);

    if (envelope.declined === 'expired') {
      throw new ToolError(
        'tab_unresponsive',
        'The tab was too busy to take the call in time, so nothing was done. Try again.',
      );
    }
    if (!envelope.declined) return envelope;
    if (!options.ignoresRules) await this.tab.rules.checkFileUrl(envelope.page.url);
    this.#approvedFile = envelope.page.url;
    return this.#exchangeNow(command, args, options);
  }

  /** Runs a command once the tab can answer, and gives the whole answer, a failure included. */
  async exchange<Name extends CommandName>(command: Name, args: ArgsOf<Name>, options: CallOptions = {}) {
    const attempt = () => this.#exchangeNow(command, args, options) as Promise<Envelope<ValueOf<Name>>>;
    if (options.failIfLoading) return attempt();
    const wait = this.tab.deadline.within(MAX_LOAD_WAIT_MS);
    const envelope = await wait.poll(() => attempt().catch(tolerate('tab_loading')), this.tab.nextEvent);
    if (envelope) return envelope;
    throw new ToolError(
      'tab_loading',
      'The tab is still loading, and cannot answer until it has. Call wait_for_load or stop_loading.',
    );
  }

  async call<Name extends CommandName>(
    command: Name,
    args: ArgsOf<Name>,
    options?: CallOptions,
  ): Promise<ValueOf<Name>> {
    return valueIn(await this.exchange(command, args, options));
  }

  /** The cross-origin frame at this place in the document's list of them. Without DevTools none can be entered. */
  async child(index: number): Promise<Frame | undefined> {
    const inner = await this.devtools?.childIn(
      await this.expressionFor(`foreignFrames()[${index}]`),
      this.tab.deadline,
    );
    return inner && new Frame(this.tab, inner, { parent: this, index });
  }
}

export function valueIn<Value>({ value, failure }: Envelope<Value>): Value {
  if (failure) throw ToolError.from(failure);
  return value as Value;
}
