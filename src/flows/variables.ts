import { ToolError } from '../core/errors.ts';
import { quote } from '../core/selectors.ts';
import { SECRET_REFERENCE } from '../privacy/secrets.ts';
import type { Environment } from './environment.ts';
import type { Flow, Step } from './format.ts';
import { entriesOf } from './steps.ts';

/** Matches `{{NAME}}`, and `\{{NAME}}`, which stands for the literal text. */
export const VARIABLE = /(\\?)\{\{\s*([A-Za-z_]\w*)\s*\}\}/g;

type Rewrite = (text: string, key: string) => string;

/** Copies JSON data, rewriting every string in it. */
export function rewriteStrings<Value>(value: Value, rewrite: Rewrite, key = ''): Value {
  if (typeof value === 'string') return rewrite(value, key) as Value;
  if (Array.isArray(value)) return value.map((item) => rewriteStrings(item, rewrite, key)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([name, inner]) => [name, rewriteStrings(inner, rewrite, name)]);
  return Object.fromEntries(entries);
}

/** A copy of a step with each of its texts rewritten. `key` is the argument's name, and `selector` for a fallback. */
export function rewriteStep(step: Step, rewrite: Rewrite): Step {
  const { args, fallbacks } = step;
  const copy = { ...step, args: rewriteStrings(args, rewrite) };
  const selectors = <Value>(value: Value) => rewriteStrings(value, rewrite, 'selector');
  if (!fallbacks) return copy;
  if (Array.isArray(fallbacks)) return { ...copy, fallbacks: selectors(fallbacks) };
  return { ...copy, fallbacks: Object.fromEntries(selectors(Object.entries(fallbacks))) };
}

/** Keeps text that only looks like a variable from being filled. */
export function escapeVariables(step: Step): Step {
  return rewriteStep(step, (text, key) => (key === 'code' ? text : text.replace(VARIABLE, '\\$&')));
}

function isInsideQuotes(before: string): boolean {
  return before.replace(/\\./gs, '').split('"').length % 2 === 0;
}

/** A script is left alone, so that a value never becomes code. */
export function fillVariables(step: Step, valueFor: (name: string) => string): Step {
  return rewriteStep(step, (text, key) => {
    if (key === 'code') return text;
    return text.replace(VARIABLE, (whole: string, backslash: string, name: string, offset: number) => {
      if (backslash) return whole.slice(1);
      const value = valueFor(name);
      return key.endsWith('selector') && isInsideQuotes(text.slice(0, offset)) ? quote(value).slice(1, -1) : value;
    });
  });
}

/** `example.com` and `localhost:3000` count, as they do for open_url. */
function parseWebAddress(typed: string): URL | undefined {
  const address = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(typed) ? typed : `http://${typed}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** The address of the first web page that the flow opens. */
export function startOf(steps: Step[]): URL | undefined {
  const addresses = steps.filter(({ tool }) => tool === 'open_url').map(({ args }) => String(args.url));
  return addresses.map(parseWebAddress).find(Boolean);
}

/** The part of an address after the starting origin, or nothing if it has another origin. */
export function pathBelow(start: URL, address: string): string | undefined {
  const [origin = ''] = /^(?:https?:\/\/)?[^/?#]*/i.exec(address) ?? [];
  const url = parseWebAddress(origin);
  const isSameOrigin = url && (origin.includes('://') ? url.origin === start.origin : url.host === start.host);
  return isSameOrigin ? address.slice(origin.length) : undefined;
}

function rebase(steps: Step[], baseUrl: string): Step[] {
  const start = startOf(steps);
  if (!start) return steps;
  const move: Rewrite = (text, key) => {
    const path = key === 'url' || key === 'url_contains' ? pathBelow(start, text) : undefined;
    return path === undefined ? text : baseUrl.replace(/\/+$/, '') + path;
  };
  return steps.map((step) => rewriteStep(step, move));
}

/** The flow as it is run: with its variables filled, the base URL as its starting origin, and no export hints. */
export function resolveFlow({ hints, ...flow }: Flow, { baseUrl, variables = {} }: Partial<Environment> = {}): Flow {
  const valueFor = (name: string) => {
    if (Object.hasOwn(variables, name)) return variables[name] as string;
    throw new ToolError('not_found', `${flow.name} needs the variable ${name}. Run it in an environment that sets it.`);
  };
  const steps = flow.steps.map((step) => fillVariables(step, valueFor));
  return { ...flow, steps: baseUrl === undefined ? steps : rebase(steps, baseUrl) };
}

/** The names of the secrets that the steps enter. */
export function secretsOf(steps: Step[]): string[] {
  const entries = steps.flatMap(entriesOf).map(({ holder, key }) => String(holder[key]));
  const names = entries.flatMap((text) => [...text.matchAll(SECRET_REFERENCE)].map(([, name = '']) => name));
  return [...new Set(names)];
}
