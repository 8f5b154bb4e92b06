import { hasCode, ToolError, tolerate } from '../core/errors.ts';
import { mayHaveMargins } from '../core/excerpt.ts';
import type { FrameLink } from '../drivers/driver.ts';
import type { Commands } from '../page/commands.ts';
import type { Envelope, PageRequest, TextEntry } from '../page/protocol.ts';
import { loadLibrary, loadShims } from './library.ts';
import { readForgeable, runWhereAllowed } from './page-world.ts';
import type { Tab } from './tab.ts';

export type CommandName = keyof Commands;
export type ArgsOf<Name extends CommandName> = Parameters<Commands[Name]>[0];
export type ValueOf<Name extends CommandName> = Awaited<ReturnType<Commands[Name]>>;

export interface CallOptions {
  changesPage?: boolean;
  replyTimeoutMs?: number;
  followsReply?: boolean;
  /** Source of an expression that the command is handed as its second argument. */
  payload?: string;
  /** Throw `tab_loading` at once, and do not wait for the load. */
  failIfLoading?: boolean;
  /** The document is expected to be new, so the library is sent without first asking whether it is there. */
  isNewDocument?: boolean;
  /** For a call that only finds out where the tab is, before the tab is sent elsewhere. */
  ignoresRules?: boolean;
  /** The hidden page declined the command because it has no frame shims, so they are sent with it. */
  sendsShims?: boolean;
  /** The secrets that are among the arguments. */
  secrets?: TextEntry['secrets'];
}

const MAX_LOAD_WAIT_MS = 10_000;
const LIBRARY_MISSING = 'missing';

/** No two documents share a ref number, so a ref from an earlier page cannot match an element of this one. */
let nextRef = 1;

/** Calls the page library in one document: the tab's own, or that of a cross-origin frame in it. */
export class Frame {
  /** What its document last said of where its cross-origin frames are. */
  childPaths: string[][] = [];
  #approvedFile: string | undefined;

  constructor(
    readonly tab: Tab,
    readonly link: FrameLink,
    /** The frame that holds this one, and this one's index among its cross-origin frames. */
    readonly owner?: { parent: Frame; index: number },
  ) {}

  /** The CSS of this frame and of those around it, outermost first. */
  get path(): string[] {
    const { owner } = this;
    return owner ? [...owner.parent.path, ...(owner.parent.childPaths[owner.index] ?? [])] : [];
  }

  /** Runs a command in the page and gives its value, or throws its failure. */
  async call<Name extends CommandName>(
    command: Name,
    args: ArgsOf<Name>,
    options?: CallOptions,
  ): Promise<ValueOf<Name>> {
    return valueIn(await this.request(command, args, options));
  }

  /** Like `call`, but gives the whole reply, a failure included. */
  async request<Name extends CommandName>(command: Name, args: ArgsOf<Name>, options: CallOptions = {}) {
    const attempt = () => this.#requestNow(command, args, options) as Promise<Envelope<ValueOf<Name>>>;
    if (options.failIfLoading) return attempt();
    const wait = this.tab.deadline.within(MAX_LOAD_WAIT_MS);
    const envelope = await wait.poll(() => attempt().catch(tolerate('tab_loading')), this.tab.nextEvent);
    if (envelope) return envelope;
    throw new ToolError(
      'tab_loading',
      'The tab is still loading, and cannot answer until it has. Call wait_for_load or stop_loading.',
    );
  }

  async #requestNow(command: CommandName, args: unknown, options: CallOptions): Promise<Envelope> {
    const isNewDocument = Boolean(options.isNewDocument || this.tab.link.mayBeAsleep);
    const sendsLibrary = isNewDocument && !this.link.hasPreloaded;
    let reply = await this.#evaluate(command, args, { ...options, isNewDocument }, sendsLibrary);
    if (reply === LIBRARY_MISSING) {
      reply = await this.#evaluate(command, args, { ...options, isNewDocument: true }, true);
    }
    const envelope = reply?.startsWith('{') ? this.#read(reply) : undefined;
    if (!envelope) {
      const advice = this.tab.link.events
        ? 'Call reload_tab.'
        : 'In the browser, check that "Allow JavaScript from Apple Events" is on.';
      const code = options.changesPage ? 'outcome_unknown' : 'tab_unresponsive';
      throw new ToolError(code, `The page gave no answer. ${advice}`);
    }
    nextRef = Math.max(nextRef, envelope.page.nextRef);
    this.tab.noteReply(envelope, this);

    if (!envelope.declined) return envelope;
    if (envelope.declined === 'expired') {
      throw new ToolError(
        'tab_unresponsive',
        'The tab was too busy to take the call in time, so nothing was done. Try again.',
      );
    }
    if (envelope.declined === 'not-drawn' && !options.sendsShims) {
      return this.#requestNow(command, args, { ...options, sendsShims: true });
    }
    // The page is a local file, and only the host can tell whether that is inside the file roots.
    if (!options.ignoresRules) await this.tab.rules.checkFileUrl(envelope.page.url);
    this.#approvedFile = envelope.page.url;
    return this.#requestNow(command, args, options);
  }

  #read(reply: string): Envelope | undefined {
    if (!this.link.isInPageWorld) return this.#parse(reply);
    return readForgeable(() => this.#parse(reply), this.tab.state.address ?? '', nextRef);
  }

  #parse(reply: string): Envelope {
    if (!mayHaveMargins(reply)) return JSON.parse(reply);
    const { secrets } = this.tab.rules;
    return JSON.parse(reply, (_, value) => (typeof value === 'string' ? secrets.dropMargins(value) : value));
  }

  async #evaluate(command: CommandName, args: unknown, options: CallOptions, sendsLibrary: boolean) {
    const { tab } = this;
    const library = await loadLibrary();
    const { changesPage = false, replyTimeoutMs, followsReply } = options;
    const { payload = 'null', isNewDocument, ignoresRules } = options;
    const origins = ignoresRules ? undefined : tab.rules.origins;
    const recording = isNewDocument && !this.owner ? tab.state.recording?.request : undefined;
    const approvedFile = this.#approvedFile;
    const { suppliesFrames } = tab;
    const sendsShims = suppliesFrames && (sendsLibrary || options.sendsShims);
    const shims = sendsShims ? await loadShims(this.link) : 'undefined';
    const source = (expires: number) => {
      const request: PageRequest = {
        command,
        args,
        expires,
        nextRef,
        origins,
        approvedFile,
        recording,
        suppliesFrames,
      };
      const call = `dispatch(${JSON.stringify(request)},${payload},${shims})`;
      if (sendsLibrary) return `${library.install}.${call}`;
      return `${library.find}?${library.name}.${call}:"${LIBRARY_MISSING}"`;
    };
    const run = (guard: (expression: string) => string) =>
      this.link.evaluate(
        { source: (expires) => guard(source(expires)), changesPage, replyTimeoutMs, followsReply },
        tab.deadline,
      );
    const restrictions = { origins, secrets: options.secrets };
    return (this.link.isInPageWorld ? runWhereAllowed(tab, restrictions, run) : run(String)).catch((error) => {
      tab.wasReached ||= hasCode(error, 'tab_loading');
      throw error;
    });
  }

  /** The cross-origin frame at this index in the document's list of them, if the link can enter frames. */
  async child(index: number): Promise<Frame | undefined> {
    const { name } = await loadLibrary();
    const link = await this.link.frames?.child(`${name}.crossOriginFrames()[${index}]`, this.tab.deadline);
    return link && new Frame(this.tab, link, { parent: this, index });
  }
}

export function valueIn<Value>({ value, failure }: Envelope<Value>): Value {
  if (failure) throw ToolError.from(failure);
  return value as Value;
}
