import { override, replace, replaceBuiltIn, type Scope } from './replace.ts';

export interface DialogReply {
  value?: string | boolean | null;
}

export function replaceDialogs(scope: Scope): void {
  for (const type of ['alert', 'confirm', 'prompt'] as const) {
    replaceBuiltIn(scope, type, (callOriginal, [message = '', suggested = '']) => {
      const defaultPrompt = (type === 'prompt' && String(suggested)) || undefined;
      const reply = scope.ask({ kind: 'dialog', type, message: String(message), defaultPrompt });
      return reply ? (reply as DialogReply).value : callOriginal();
    });
  }
}

/** A page has three ways to make the browser ask before it is left. Each does nothing if the library accepts. */
export function replaceLeavingPrompt({ view, ask, signal }: Scope): void {
  const isAccepted = () => ask({ kind: 'dialog', type: 'beforeunload', message: '' });
  const { prototype } = view.BeforeUnloadEvent;
  replace(signal, prototype, 'preventDefault', (callOriginal) => isAccepted() || callOriginal());

  const returnValue = Object.getOwnPropertyDescriptor(prototype, 'returnValue');
  override(signal, prototype, 'returnValue', {
    set(text) {
      if (text === '' || !isAccepted()) returnValue?.set?.call(this, text);
    },
  });

  const handler = view.onbeforeunload;
  if (!handler) return;
  const quietHandler = (event: BeforeUnloadEvent) => {
    const text = handler.call(view, event);
    return text === undefined || text === null || isAccepted() ? undefined : text;
  };
  view.onbeforeunload = quietHandler;
  const { document } = view;
  signal.addEventListener('abort', () => {
    if (document.defaultView?.onbeforeunload === quietHandler) view.onbeforeunload = handler;
  });
}
