import type { OriginRule } from './origins.ts';

export interface Dialog {
  type: string;
  message: string;
  defaultPrompt?: string;
  /** Left out while the dialog is open. */
  answer?: 'accepted' | 'dismissed';
}

/** How a call has asked for its dialogs to be answered. */
export interface DialogAnswer {
  accept: boolean;
  promptText?: string;
  /** The secrets in `promptText`, each with the origins that it may be given to. */
  secrets?: { name: string; origins?: OriginRule[] }[];
}

/** A page that asks again until it likes the answer would never stop, so later dialogs are left open. */
export const MAX_ANSWERED_DIALOGS = 20;
export const MAX_DIALOG_CHARS = 1_000;

/** With DevTools, the page library calls a function of this name to tell the host that the person has taken over. */
export const PERSON_BINDING = 'arcControlPersonActs';
