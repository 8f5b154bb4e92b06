import { sample } from 'openapi-sampler';
import { TIMED_OUT } from '../../core/deadline.ts';
import { messageOf } from '../../core/errors.ts';
import { isRecord, rewriteStrings } from '../../core/json.ts';
import { FORM_TYPE } from '../../core/request-template.ts';
import { abbreviate } from '../../core/text.ts';
import { runAtMost } from '../../core/time-limit.ts';
import type { Step } from '../format.ts';
import { asLiteral } from '../variables.ts';
import type { Content, Operation, Parameter } from './operations.ts';
import { Schemas } from './schemas.ts';
import { credentialsOf } from './security.ts';
import type { Part, Specification } from './specification.ts';

const SAMPLE_MS = 2_000;
const JSON_TYPE = /^(?:application\/(?:[\w.-]+\+)?json|\*\/\*)/i;
/** OpenAPI has these described elsewhere, and says to ignore a parameter of such a name. */
const RESERVED_HEADER = /^(?:accept|content-type|authorization)$/i;
const WHOLE_REFERENCE = /^\{\{[\w$: .-]+\}\}$/;

/** Why an operation can have no flow. */
export class LeftOut extends Error {}

export interface RequestOptions {
  /** By a parameter's name, the value to use in place of its example. */
  values: Record<string, unknown>;
  isSecretSet(name: string): boolean;
  /** A setup signs in, so no cookie needs a secret. */
  hasSetup: boolean;
}

/** Nothing that a specification says may name a variable, or have a secret sent. */
const literal = <Value>(value: Value) =>
  rewriteStrings(value, (text) => asLiteral(text).replace(/\{(?=\{\s*secret:)/g, '{ '));

const textOf = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value));
const encoded = (text: string) => (WHOLE_REFERENCE.test(text) ? text : encodeURIComponent(text.toWellFormed()));
const remoteReason = (ref: string) => new LeftOut(`it needs ${abbreviate(ref, 200)}, and no remote $ref is fetched`);

function jsonIn(contents: Map<string, Content> | undefined) {
  return [...(contents ?? [])].find(([type]) => JSON_TYPE.test(type));
}

/** Writes the `http_request` step of each operation of a specification. */
export class RequestWriter {
  /** The parameters of paths that had no example, and were given a value that the server may not know. */
  readonly guessed = new Set<string>();
  /** How many response schemas were too large to be checked to their full depth. */
  cutSchemas = 0;
  readonly #forSamples: Schemas;
  readonly #forResponses: Schemas;

  constructor(
    private readonly specification: Specification,
    private readonly options: RequestOptions,
  ) {
    this.#forSamples = new Schemas(specification, 'samples');
    this.#forResponses = new Schemas(specification, 'responses');
  }

  #exampleIn({ source, schema }: Content): unknown {
    const { specification } = this;
    const named = isRecord(source.examples) ? specification.entriesAt(source, 'examples') : [];
    const given = named.map(([, example]) => example.value).find((value) => value !== undefined);
    const parts = isRecord(schema) ? [schema, specification.partAt({ schema }, 'schema')] : [];
    const inSchema = parts.flatMap((part) => [
      part.example,
      Object(part.examples)[0],
      part.default,
      part.const,
      Object(part.enum)[0],
    ]);
    return [source.example, given, source['x-example'], ...inSchema].find(
      (value) => value !== undefined && value !== null,
    );
  }

  #sampleOf(content: Content): unknown {
    const { schema, remote } = this.#forSamples.standalone(content.schema);
    if (remote) throw remoteReason(remote);
    let made: unknown;
    try {
      made = runAtMost(SAMPLE_MS, () =>
        sample(schema, { skipNonRequired: true, skipReadOnly: true, quiet: true }, schema),
      );
    } catch (error) {
      throw new LeftOut(`it has no example, and none could be made: ${messageOf(error)}`);
    }
    if (made === TIMED_OUT) throw new LeftOut('it has no example, and its schema is too large to make one from');
    return made;
  }

  #valueOf(parameter: Parameter): unknown {
    const { values } = this.options;
    if (Object.hasOwn(values, parameter.name)) return values[parameter.name];
    if (!parameter.isRequired) return undefined;
    const example = this.#exampleIn(parameter);
    if (example !== undefined) return literal(example);
    if (parameter.in === 'path') this.guessed.add(parameter.name);
    // Ids count from 1.
    return literal(this.#sampleOf(parameter) || 1);
  }

  #pairsOf(parameter: Parameter): [name: string, value: string][] {
    const { name, separator, source } = parameter;
    const value = this.#valueOf(parameter);
    if (value === undefined) return [];
    if (isRecord(value) && parameter.in === 'query' && !source.content) {
      const nameOf = (key: string) => (source.style === 'deepObject' ? `${name}[${key}]` : key);
      return Object.entries(value).map(([key, inner]) => [nameOf(key), textOf(inner)]);
    }
    const items = source.content ? [textOf(value)] : [value].flat().map(textOf);
    return separator === undefined ? items.map((item) => [name, item]) : [[name, items.join(separator)]];
  }

  #inputsOf(operation: Operation) {
    const { isSecretSet, hasSetup } = this.options;
    const credentials = credentialsOf(operation, isSecretSet).filter((each) => !(hasSetup && each.in === 'cookie'));
    const pairsIn = (place: string) => [
      ...operation.parameters
        .filter((each) => each.in === place && !(place === 'header' && RESERVED_HEADER.test(each.name)))
        .flatMap((each) => this.#pairsOf(each)),
      ...credentials.filter((each) => each.in === place).map(({ name, value }) => [name, value] as const),
    ];
    const joined = (place: string, separator: string) =>
      pairsIn(place)
        .map(([name, value]) => `${encodeURIComponent(name)}=${encoded(value)}`)
        .join(separator);
    const inPath = new Map(pairsIn('path'));
    const fill = (_: string, name: string) => {
      const value = inPath.get(name) ?? this.options.values[name];
      if (value === undefined) throw new LeftOut(`no parameter describes {${name}}`);
      return encoded(String(value));
    };
    // Some specifications tell operations on one path apart by a fragment.
    const template = operation.path.replace(/#.*/s, '');
    if (/\{\{/.test(template)) throw new LeftOut('its path has a brace inside a brace');
    const path = template.replace(/\{([^{}]*)\}/g, fill);
    const [query, cookie] = [joined('query', '&'), joined('cookie', '; ')];
    const { server } = operation;
    return {
      url: `${server.origin}${server.path}${path}${query && (path.includes('?') ? '&' : '?')}${query}`,
      headers: { ...Object.fromEntries(pairsIn('header')), ...(cookie ? { Cookie: cookie } : {}) },
    };
  }

  #bodyOf({ body, method }: Operation): { type?: string; body?: unknown } {
    if (!body || body.contents.size === 0 || /GET|HEAD/.test(method)) return {};
    const contents = [...body.contents];
    const [type, content] =
      jsonIn(body.contents) ??
      contents.find(([each]) => each.startsWith(FORM_TYPE)) ??
      (contents[0] as [string, Content]);
    const value = literal(this.#exampleIn(content) ?? this.#sampleOf(content) ?? {});
    if (JSON_TYPE.test(type)) {
      const needsQuotes = typeof value === 'string' && !/^\s*[{[]/.test(value);
      return { type: type.replace('*/*', 'application/json'), body: needsQuotes ? JSON.stringify(value) : value };
    }
    const canBeWritten = type.startsWith(FORM_TYPE) || (typeof value === 'string' && !type.startsWith('multipart/'));
    if (canBeWritten) return { type, body: value };
    if (body.isRequired) throw new LeftOut(`its body is ${type}, which has to be written by hand`);
    return {};
  }

  #expectationOf({ responses }: Operation): { status: string; accept?: string; schema?: Part } {
    const starting = (digit: string) => [...responses.keys()].filter((status) => status.startsWith(digit)).sort();
    const statuses = [starting('2'), starting('3')].find(({ length }) => length > 0) ?? ['default'];
    const withBodies = statuses
      .filter((status) => status !== '204')
      .map((status) => jsonIn(responses.get(status)?.contents));
    const status = statuses.join(',').replace('default', '2xx');
    const described = withBodies.filter((json) => json !== undefined).filter(([, { schema }]) => schema !== undefined);
    const [first, second] = described;
    if (!first) return { status };
    const source = second ? { anyOf: described.map(([, content]) => content.schema) } : first[1].schema;
    const { schema, isCut, remote } = this.#forResponses.standalone(source);
    if (remote) throw remoteReason(remote);
    if (isCut) this.cutSchemas++;
    // Swagger gives text and files a schema too, under the media types of the whole API.
    const mayBeNoJson = this.specification.version === '2' || first[0] === '*/*';
    const isText = mayBeNoJson && (schema.type === 'string' || Object.keys(schema).length === 0);
    if (isText) return { status };
    const hasJson = (each: string) => each === '204' || jsonIn(responses.get(each)?.contents)?.[1].schema !== undefined;
    return {
      status: statuses.filter(hasJson).join(',').replace('default', '2xx'),
      accept: first[0],
      schema: literal(schema),
    };
  }

  stepFor(operation: Operation): Step {
    const [remote] = operation.remote;
    if (remote) throw remoteReason(remote);
    const { status, accept, schema } = this.#expectationOf(operation);
    const { type, body } = this.#bodyOf(operation);
    const { url, headers: given } = this.#inputsOf(operation);
    const headers = {
      ...literal({ ...(accept && { Accept: accept }), ...(type && { 'Content-Type': type }) }),
      ...given,
    };
    const args = {
      method: operation.method,
      url,
      headers: Object.keys(headers).length > 0 ? headers : undefined,
      body,
      status: /^\d+$/.test(status) ? Number(status) : status,
      schema,
    };
    return { tool: 'http_request', args: JSON.parse(JSON.stringify(args)) };
  }
}
