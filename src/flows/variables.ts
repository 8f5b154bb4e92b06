import { type Rewrite, rewriteStrings } from '../core/json.ts';
import { type Escape, escapeFor, isInsideQuotes } from '../core/request-template.ts';
import { quote } from '../core/selectors.ts';
import { abbreviate } from '../core/text.ts';
import { secretNamesIn } from '../privacy/secrets.ts';
import type { Environment } from './environment.ts';
import type { Flow, Step } from './format.ts';
import { entriesOf, startsFlow } from './steps.ts';

/** Matches `{{NAME}}`, and `\{{NAME}}`, which stands for the literal text. */
export const VARIABLE = /(\\?)\{\{\s*([A-Za-z_]\w*|\$unique)\s*\}\}/g;
export const UNIQUE = '$unique';
const UNKNOWN_BUILT_IN = /\{\{\s*\$(?!unique\s*\}\})\w+\s*\}\}/g;

/** A request's body may have a field that is named `code` too. */
const isScript = ({ tool }: Step, key: string) => key === 'code' && tool !== 'http_request';

/** A copy of a step with each of its texts rewritten. `key` is the argument's name, and `selector` for a fallback. */
export function rewriteStep(step: Step, rewrite: Rewrite): Step {
  const { args, fallbacks } = step;
  const copy = { ...step, args: rewriteStrings(args, rewrite) };
  const selectors = <Value>(value: Value) => rewriteStrings(value, rewrite, 'selector');
  if (!fallbacks) return copy;
  if (Array.isArray(fallbacks)) return { ...copy, fallbacks: selectors(fallbacks) };
  return { ...copy, fallbacks: Object.fromEntries(selectors(Object.entries(fallbacks))) };
}

export const asLiteral = (text: string) => text.replace(VARIABLE, '\\$&');

/** Keeps text that only looks like a variable from being filled. */
export function escapeVariables(step: Step): Step {
  return rewriteStep(step, (text, key) => (isScript(step, key) ? text : asLiteral(text)));
}

/** A value may name another variable or a secret, which must still be found after this. */
const REFERENCE = /(\\?\{\{\s*(?:[A-Za-z_]\w*|\$unique|secret:\s*[\w.-]+)\s*\}\})/;

function escapeAroundReferences(value: string, before: string, escapeText: Escape): string {
  const parts = value.split(REFERENCE);
  if (parts.length === 1) return escapeText(value, before);
  return parts.map((part, index) => (index % 2 === 1 || part === '' ? part : escapeText(part, before))).join('');
}

const inSelector: Escape = (value, before) => (isInsideQuotes(before) ? quote(value).slice(1, -1) : value);

/** A script is left alone, so that a value never becomes code. */
function replaceVariables(step: Step, valueFor: (name: string) => string | undefined, keepsEscapes: boolean): Step {
  const fill = (text: string, write: Escape) =>
    text.replace(VARIABLE, (whole: string, backslash: string, name: string, offset: number) => {
      if (backslash) return keepsEscapes ? whole : whole.slice(1);
      const value = valueFor(name);
      return value === undefined ? whole : write(value, text.slice(0, offset));
    });
  if (step.tool !== 'http_request') {
    return rewriteStep(step, (text, key) =>
      key === 'code' ? text : fill(text, key.endsWith('selector') ? inSelector : (value) => value),
    );
  }
  const args = Object.entries(step.args).map(([name, given]) => {
    const write: Escape = (value, before) => escapeAroundReferences(value, before, escapeFor(name, step.args));
    return [name, rewriteStrings(given, (text) => fill(text, write))];
  });
  return { ...step, args: Object.fromEntries(args) };
}

/** Fills the variables that have a value. The step can be filled again, so a value may itself name a variable. */
export function fillSomeVariables(step: Step, valueFor: (name: string) => string | undefined): Step {
  return replaceVariables(step, valueFor, true);
}

/** The step as its tool gets it. */
export function fillVariables(step: Step, valueFor: (name: string) => string): Step {
  return replaceVariables(step, valueFor, false);
}

/** A host that a variable follows at once, as in `https://shop.test{{PATH}}`. The variable is then the path. */
const HOST_BEFORE_VARIABLE = /^(?:https?:\/\/)?[^/?#{]*[a-z\d\]](?=\{\{\s*\w+\s*\}\}(?:[/?#]|$))/i;

/** For checking a step's arguments before its variables are known. `1` suits a text and a number alike. */
export function withSampleValues(step: Step): Step {
  const prepared = rewriteStep(step, (text, key) => {
    if (key === 'url') return text.replace(HOST_BEFORE_VARIABLE, '$&/');
    return key === 'status' ? text.replace(VARIABLE, '200') : text;
  });
  return fillVariables(prepared, () => '1');
}

/** `example.com` and `localhost:3000` count, as they do for open_url. */
function parseWebAddress(typed: string): URL | undefined {
  const address = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(typed) ? typed : `http://${typed}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** The address of the first web page that the flow opens. In a flow that opens none, that of its first request. */
export function startOf(steps: Step[]): URL | undefined {
  const starts = [...steps.filter(({ tool }) => tool === 'open_url'), ...steps.filter(startsFlow)];
  const addresses = starts.map(({ args }) => String(args.url).replace(HOST_BEFORE_VARIABLE, '$&/'));
  return addresses.map(parseWebAddress).find(Boolean);
}

/** The part of an address after the starting origin, or nothing if it has another origin. */
export function pathBelow(start: URL, address: string): string | undefined {
  const [origin = ''] = HOST_BEFORE_VARIABLE.exec(address) ?? /^(?:https?:\/\/)?[^/?#]*/i.exec(address) ?? [];
  const url = parseWebAddress(origin);
  const isSameOrigin = url && (origin.includes('://') ? url.origin === start.origin : url.host === start.host);
  return isSameOrigin ? address.slice(origin.length) : undefined;
}

export function rebase(steps: Step[], baseUrl: string | undefined): Step[] {
  const start = startOf(steps);
  if (!start || baseUrl === undefined) return steps;
  const move: Rewrite = (text, key) => {
    const path = key === 'url' || key === 'url_contains' ? pathBelow(start, text) : undefined;
    return path === undefined ? text : baseUrl.replace(/\/+$/, '') + path;
  };
  return steps.map((step) => rewriteStep(step, move));
}

interface Resolution extends Pick<Partial<Environment>, 'baseUrl' | 'variables'> {
  /** The names of the values that the flow's setups save. */
  inherited: string[];
  /** The error for a variable that the step at this index needs, and that has no value. */
  missing(name: string, index: number): Error;
}

/** The flow in an environment, without export hints. Only `$unique` and the values that steps save are left to fill. */
export function resolveFlow({ hints, ...flow }: Flow, { baseUrl, variables = {}, inherited, missing }: Resolution) {
  const values = new Map(Object.entries(variables));
  const filledLater = new Set([UNIQUE, ...inherited]);
  const steps = flow.steps.map((step, index) => {
    const filled = fillSomeVariables(step, (name) => {
      if (filledLater.has(name)) return undefined;
      const value = values.get(name);
      if (value === undefined) throw missing(name, index);
      return value.replace(VARIABLE, (whole, _, inner) => (inner === UNIQUE ? whole : `\\${whole}`));
    });
    for (const name of Object.keys(step.saveAs ?? {})) filledLater.add(name);
    return filled;
  });
  return { ...flow, steps: rebase(steps, baseUrl) };
}

/**
 * Warns of text such as `{{$uniq}}`. It is no error, because a flow of version 0.5.0 may enter such text on purpose,
 * as in a template, and nothing tells that flow from a newer one.
 */
export function unknownBuiltInNote(step: Step): string | undefined {
  const unknown = new Set<string>();
  rewriteStep(step, (text, key) => {
    if (!isScript(step, key)) for (const [found] of text.matchAll(UNKNOWN_BUILT_IN)) unknown.add(found);
    return text;
  });
  if (unknown.size === 0) return undefined;
  const list = abbreviate([...unknown].join(', '), 200);
  return `The step used ${list} as plain text. The only built-in variable is {{${UNIQUE}}}.`;
}

/** The names of the secrets that the steps enter. */
export function secretsOf(steps: Step[]): string[] {
  const entries = steps.flatMap(entriesOf).map(({ holder, key }) => String(holder[key]));
  return [...new Set(entries.flatMap(secretNamesIn))];
}
