import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { TIMED_OUT } from '../../../core/deadline.ts';
import { messageOf, ToolError } from '../../../core/errors.ts';
import { abbreviate } from '../../../core/text.ts';
import { runAtMost } from '../../../core/time-limit.ts';

/** A pattern, or choices inside choices, can take for ever on the wrong body. */
const MAX_WORK_MS = 3_000;

export interface Mismatch {
  /** Such as `body.items.0.id`. */
  path: string;
  keyword: string;
  message: string;
}

/** Many schemas have patterns, such as `[\w\_]`, that are valid only without the Unicode flag. */
function toRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

const OPTIONS: Options = {
  strict: false,
  logger: false,
  allErrors: true,
  verbose: true,
  validateSchema: false,
  inlineRefs: false,
  code: { regExp: Object.assign(toRegExp, { code: 'toRegExp' }), optimize: false },
};

function withinLimit<Value>(work: () => Value): Value {
  let outcome: Value | typeof TIMED_OUT;
  try {
    outcome = runAtMost(MAX_WORK_MS, work);
  } catch (error) {
    throw new ToolError('invalid_arguments', `schema: It cannot be used: ${abbreviate(messageOf(error), 300)}.`);
  }
  if (outcome !== TIMED_OUT) return outcome;
  const advice = 'Simplify its patterns and its choices.';
  throw new ToolError('timed_out', `The schema took more than ${MAX_WORK_MS / 1_000} s to apply. ${advice}`);
}

function describe({ keyword, message = '', params, data }: ErrorObject): string {
  if (params.additionalProperty) return `${message}, but has ${params.additionalProperty}`;
  if (keyword !== 'type') return message;
  if (data === null) return `${message}, not null`;
  return `${message}, not ${Array.isArray(data) ? 'array' : typeof data}`;
}

function validatorFor(draft: string) {
  if (draft.includes('draft-0')) return new Ajv(OPTIONS);
  return draft.includes('2019') ? new Ajv2019(OPTIONS) : new Ajv2020(OPTIONS);
}

/** Throws for a schema that is broken, or that refers to another document: none is ever fetched. */
export function compileSchema({ $schema, $async, ...schema }: Record<string, unknown>): (body: unknown) => Mismatch[] {
  const ajv = formats.default(validatorFor(String($schema)));
  const validate: ValidateFunction = withinLimit(() => ajv.compile(schema));
  return (body) => {
    withinLimit(() => validate(body));
    return (validate.errors ?? []).map((error) => ({
      path: `body${error.instancePath.replaceAll('/', '.')}`,
      keyword: error.keyword,
      message: describe(error),
    }));
  };
}
