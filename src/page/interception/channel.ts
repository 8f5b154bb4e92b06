type DialogType = 'alert' | 'confirm' | 'prompt' | 'beforeunload';

/** From the interceptor to the library. With no reply, the browser does what the page asked for. */
export type Request =
  | { kind: 'start' }
  | { kind: 'dialog'; type: DialogType; message: string; defaultPrompt?: string }
  /** Comes with a file input that is about to be clicked, and that may be outside the document. */
  | { kind: 'inputClick' }
  /** Comes with a file input, unless the page called `showOpenFilePicker`. */
  | { kind: 'chooser'; multiple?: boolean }
  | { kind: 'window'; url: string; target: string; isForm?: boolean }
  | { kind: 'print' }
  | { kind: 'clipboardRead' }
  /** An event named `answeredEvent` follows once the page has its answer. */
  | { kind: 'permission'; subject: string; answeredEvent: string };

export type Subject =
  'dialogs' | 'leaving' | 'choosers' | 'droppedFiles' | 'windows' | 'browserPrompts' | 'pendingWork';

/** From the library to the interceptor. */
export type Order =
  /** Comes with an element of the document whose functions are to be replaced. */
  | { kind: 'cover'; subject: Subject }
  /** The reply is how many milliseconds the page's new timers and requests may yet take, or nothing. */
  | { kind: 'pendingMs' }
  /** The reply is whether the page is waiting for a request that it made since the last `newAction`. */
  | { kind: 'awaitsResponse' }
  | { kind: 'newAction' }
  /** Comes with an input whose files answer `showOpenFilePicker`. */
  | { kind: 'pick' }
  | { kind: 'stop' };

export type Send<Message> = (message: Message, element?: Element) => unknown;

/**
 * One end of the channel between the library and the interceptor. A message is answered before `send` returns.
 * Only strings cross between worlds, and an element as the `relatedTarget` of an event.
 */
export function openChannel<Sent, Heard>(
  names: { outgoing: string; incoming: string },
  answer: Send<Heard>,
  signal: AbortSignal,
): Send<Sent> {
  let received: Element | undefined;
  let reply: unknown;
  const post = (body: object) => dispatchEvent(new CustomEvent(names.outgoing, { detail: JSON.stringify(body) }));
  const hear = (event: Event) => {
    const element = received;
    received = (event as FocusEvent).relatedTarget as Element | undefined;
    if (received) return;
    const body = JSON.parse((event as CustomEvent<string>).detail);
    if (body.message) post({ reply: answer(body.message, element) });
    else reply = body.reply;
  };
  addEventListener(names.incoming, hear, { signal });
  return (message, relatedTarget) => {
    reply = undefined;
    if (relatedTarget) dispatchEvent(new FocusEvent(names.outgoing, { relatedTarget }));
    post({ message });
    return reply;
  };
}
