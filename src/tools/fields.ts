import { z } from 'zod/v3';

const MAX_TIMEOUT_MS = 30_000;
export const MAX_VALUE_CHARS = 2_000_000;
const MAX_PROMPT_CHARS = 100_000;
const MAX_SELECTOR_CHARS = 5_000;

export const flag = (byDefault = false) => z.boolean().default(byDefault);
export const count = (min = 0) => z.number().int().min(min);
export const name = () => z.string().min(1);

/** A limit that is enforced without being advertised, since every character of a schema costs context. */
export function atMost(maxChars: number, text = z.string()) {
  return text.refine((value) => value.length <= maxChars, `Too long: the limit is ${maxChars} characters`);
}

export const selector = atMost(MAX_SELECTOR_CHARS, name());
export const describedSelector = selector.describe(
  'CSS, ref=e12, text=, label=, role=button[name="Save"], placeholder= or testid=',
);
export const tabId = name().optional();
export const nth = count().default(0);
export const exact = flag();
export const verbose = flag();
export const maxChars = count(1).max(1_000_000).default(20_000);

export const timeout = (byDefault: number) => z.number().min(0).max(MAX_TIMEOUT_MS).default(byDefault);
export const paging = (byDefault: number, max = 5_000) => ({
  limit: count(1).max(max).default(byDefault),
  offset: count().default(0),
});

export const target = { selector, nth, exact };
export const dialogAnswer = z.enum(['accept', 'dismiss']);
export const promptText = atMost(MAX_PROMPT_CHARS).optional();
export const actionOptions = {
  timeout_ms: timeout(2_000),
  settle_ms: count().max(10_000).optional(),
  dialog: dialogAnswer.optional(),
  prompt_text: promptText,
};
export const loadWait = { wait_until_loaded: flag(true), timeout_ms: timeout(15_000) };
