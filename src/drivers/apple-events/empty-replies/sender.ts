import { randomUUID } from 'node:crypto';
import type { Deadline } from '../../../core/deadline.ts';
import { hasCode, messageOf, ToolError } from '../../../core/errors.ts';
import type { Script } from '../../driver.ts';
import { outcomeUnknown } from '../../errors.ts';
import { PROBE } from '../page-scripts.ts';
import { ScriptReplyLost } from '../send-script.ts';
import type { Pace } from './pace.ts';
import { readReceipt, withReceipt } from './receipts.ts';

/** What is kept of a tab from one script to the next. */
export interface ReceiptState {
  /** The document that answered last. */
  documentId?: string;
  received: string[];
}

/** Sends a script once. It gives nothing for an empty reply. */
type Send = (script: Script) => Promise<string | undefined>;

/**
 * Runs one script in a browser whose empty reply does not say whether the script ran. The page keeps a receipt of each
 * script, so sending it again only fetches the value if it has run. A new document has no receipts, and so a change
 * names the one document in which it may run.
 */
export class ReceiptedSender {
  /** When the last try expires. */
  #expires = 0;

  constructor(
    private readonly appName: string,
    private readonly pace: Pace,
    private readonly state: ReceiptState,
    private readonly send: Send,
  ) {}

  run(script: Script, deadline: Deadline): Promise<string | undefined> {
    return script.changesPage ? this.#change(script, deadline) : this.#read(script, deadline);
  }

  async #read(script: Script, deadline: Deadline): Promise<string | undefined> {
    const id = randomUUID();
    const reply = await this.pace.send(() => this.#attempt(script, { id }), deadline);
    return this.#accept(id, reply).value;
  }

  async #change(script: Script, deadline: Deadline): Promise<string | undefined> {
    // The pace is not learnt on a change, which might leave the document and take its receipt along.
    if (!this.pace.isKnown) await this.pace.measure(() => this.#attempt(PROBE, { id: 'probe' }), deadline);
    if (!this.state.documentId) await this.#read(PROBE, deadline);
    for (;;) {
      const receipt = await this.#changeIn(this.state.documentId, script, deadline);
      if (receipt.hasRun) return receipt.value;
      if (deadline.expired) throw new ToolError('tab_loading', 'The tab keeps loading new pages. Wait, and try again.');
    }
  }

  /** If the receipt says that the script has not run, it has not run in any other document either. */
  async #changeIn(documentId: string | undefined, script: Script, deadline: Deadline) {
    const request = { id: randomUUID(), documentId };
    let mayHaveRun = false;
    const attempt = async () => {
      // A later try is safe to repeat, and must not be taken for a change that is still to be sent.
      const reply = await this.#attempt({ ...script, changesPage: !mayHaveRun }, request);
      mayHaveRun ||= reply === undefined;
      return reply;
    };
    try {
      const receipt = this.#accept(request.id, await this.pace.send(attempt, deadline));
      if (receipt.hasRun || !mayHaveRun) return receipt;
    } catch (error) {
      if (!mayHaveRun || error instanceof ScriptReplyLost || hasCode(error, 'cancelled')) throw error;
      // The page may still run the script, which does nothing once it has expired.
      await deadline.sleep(Math.max(0, this.#expires - Date.now() + 1));
      if (!hasCode(error, 'tab_loading')) throw this.#outcomeUnknown(messageOf(error));
    }
    throw this.#outcomeUnknown('The tab has begun to load another page since, which the action may have caused.');
  }

  #attempt(script: Script, request: { id: string; documentId?: string }): Promise<string | undefined> {
    const source = (expires: number) => {
      this.#expires = expires;
      return withReceipt({ ...request, received: this.state.received }, script.source(expires));
    };
    return this.send({ ...script, source });
  }

  #accept(id: string, reply: string | undefined) {
    if (reply === undefined) {
      const causes = 'Another program may be sending it scripts too, or this page may run none.';
      throw new ToolError('tab_unresponsive', `${this.appName} gives only empty replies in this tab. ${causes}`);
    }
    const receipt = readReceipt(reply);
    Object.assign(this.state, { documentId: receipt.documentId, received: [id] });
    return receipt;
  }

  #outcomeUnknown(reason: string): ToolError {
    return outcomeUnknown(`${this.appName} gave an empty reply to the action, which may have run. ${reason}`);
  }
}
