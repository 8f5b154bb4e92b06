import type { DialogAnswer } from '../../core/dialogs.ts';
import type { Call } from '../call.ts';

export interface DialogArgs {
  dialog?: 'accept' | 'dismiss';
  prompt_text?: string;
}

/** The answer that a call's arguments ask for, with the secrets in place of their names. */
export function dialogAnswerOf({ session }: Call, { dialog, prompt_text }: DialogArgs): DialogAnswer | undefined {
  if (dialog !== 'accept') return dialog && { accept: false };
  const entry = prompt_text === undefined ? undefined : session.host.secrets.entryFor(prompt_text);
  return { accept: true, promptText: entry?.text, secrets: entry?.secrets };
}
