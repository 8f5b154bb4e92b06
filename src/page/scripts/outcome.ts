import type { Cause } from '../../core/cause.ts';
import { ToolError, toFailure } from '../../core/errors.ts';
import { excerpt } from '../../core/excerpt.ts';

/** How a script ended. `json` is cut to the size that was asked for; `length` is that of the whole. */
export type ScriptOutcome = { json: string; length: number; lost: string[] } | { thrown: string; cause?: Cause };

const MAX_LOST_KINDS = 4;

function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** Serialises any value, and lists the kinds of value in it that JSON cannot represent. */
function serialise(result: unknown): { json: string; lost: string[] } {
  const lost = new Set<string>();
  const ancestors: unknown[] = [];
  const substitute = <T>(what: string, replacement: T) => {
    if (lost.size < MAX_LOST_KINDS) lost.add(what);
    return replacement;
  };
  function replace(this: unknown, _key: string, value: unknown): unknown {
    if (typeof value === 'function' || typeof value === 'symbol') return substitute(`a ${typeof value}`, null);
    if (typeof value === 'bigint') return substitute('a BigInt', String(value));
    if (typeof value === 'number' && !Number.isFinite(value)) return substitute(String(value), null);
    if (typeof value !== 'object' || value === null) return value;

    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(value)) return substitute('a circular reference', '[circular]');
    const kind = kindOf(value);
    const isOpaque = () => kind === 'Window' || Object.keys(value).length === 0 || 'nodeType' in value;
    let plain: unknown = value;
    if (kind === 'Map' || kind === 'Set') plain = substitute(`a ${kind}`, [...(value as Set<unknown>)]);
    else if (kind === 'Error' || kind === 'RegExp') return substitute(`a value of type ${kind}`, String(value));
    else if (kind === 'NodeList' || kind === 'HTMLCollection') plain = [...(value as NodeList)];
    else if (kind !== 'Object' && kind !== 'Array' && isOpaque()) {
      return substitute(`a value of type ${kind}`, `[${kind}]`);
    }
    ancestors.push(value, plain);
    return plain;
  }
  return { json: JSON.stringify(result, replace) ?? 'null', lost: [...lost] };
}

function thrown(error: unknown): ScriptOutcome {
  const isPlain = kindOf(error) === 'Object';
  const text = excerpt(isPlain ? serialise(error).json : String(error), 2_000, '');
  // The `A` helpers throw messages of ours, which a cause must not quote.
  return { thrown: text, cause: error instanceof ToolError ? toFailure(error).cause : { code: 'thrown', text } };
}

/** Runs a script. The outcome is a promise only if the script's value is one. */
export function outcomeOf(script: () => unknown, maxChars: number): ScriptOutcome | Promise<ScriptOutcome> {
  const returned = (value: unknown): ScriptOutcome => {
    const { json, lost } = serialise(value);
    return { json: excerpt(json, maxChars, ''), length: json.length, lost };
  };
  try {
    const value = script();
    const isPromise = typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
    return isPromise ? Promise.resolve(value).then(returned).catch(thrown) : returned(value);
  } catch (error) {
    return thrown(error);
  }
}
