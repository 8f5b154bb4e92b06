import { groupBy } from '../../core/group.ts';
import { isRecord } from '../../core/json.ts';
import { abbreviate } from '../../core/text.ts';
import { type Content, type Operation, operationsOf } from './operations.ts';
import { Schemas } from './schemas.ts';
import type { Part, Specification } from './specification.ts';

const MAX_PLACES = 5;
/** The order of these lists means nothing. */
const SETS = new Set(['required', 'enum', 'type', 'security']);

export interface Change {
  change: 'added' | 'removed' | 'changed';
  /** As it was, and as it is. */
  before?: Operation;
  after?: Operation;
  /** The first few places that differ, outermost first. */
  places?: string[];
}

type Pair = { left: unknown; right: unknown; place: string; key: string };

/** A parameter's name is no part of the address. */
const keyOf = ({ method, path }: Operation) => `${method} ${path.replace(/\{[^{}]*\}/g, '{}')}`;

const mapped = <Value>(map: Map<string, Value>, change: (value: Value) => unknown) =>
  Object.fromEntries([...map].map(([key, value]) => [key, change(value)]));

/** All that a client of the operation relies on. Prose, examples and hosts are not in it. */
function contractOf(operation: Operation, schemas: Schemas): Part {
  const { path, server, parameters, body, responses, security, remote } = operation;
  const contentsOf = (contents: Map<string, Content>) => mapped(contents, ({ schema }) => schemas.convert(schema));
  const inPath = [...path.matchAll(/\{([^{}]*)\}/g)].map(([, name]) => name);
  const named = parameters.map(({ name, in: place, isRequired, separator, schema }) => {
    const sentName = place === 'header' ? name.toLowerCase() : name;
    const key = place === 'path' ? inPath.indexOf(name) + 1 : sentName;
    const converted = schemas.convert(schema);
    const isList = Object(converted).type === 'array';
    return [`${place} ${key}`, { isRequired, separator: isList ? separator : undefined, schema: converted }];
  });
  return {
    basePath: server.path,
    parameters: Object.fromEntries(named),
    body: body && { isRequired: body.isRequired, ...contentsOf(body.contents) },
    responses: mapped(responses, ({ contents, headers }) => ({
      ...contentsOf(contents),
      headers: mapped(headers, (schema) => schemas.convert(schema)),
    })),
    security: security.map((way) =>
      way.map(({ scheme, scopes }) => [scheme.type, scheme.scheme, scheme.in, scheme.name, scopes]),
    ),
    remote: remote.join(),
  };
}

function sortedJson(list: unknown[]): string {
  return JSON.stringify(list.map((item) => JSON.stringify(item)).sort());
}

/** Follows a reference, so that it is no change to rename a schema or to move it. */
function resolved(value: unknown, schemas: Schemas): unknown {
  if (!isRecord(value) || typeof value.$ref !== 'string' || Object.keys(value).length > 1) return value;
  const definition = schemas.definitionAt(value.$ref);
  return definition === undefined ? value : resolved(definition, schemas);
}

/** A reference with other keywords beside it is compared by what it points at too. */
function valueAt(holder: object, key: string, schemas: Schemas): unknown {
  const value = (holder as Part)[key];
  return key === '$ref' && typeof value === 'string' ? (schemas.definitionAt(value) ?? value) : value;
}

/** Compares level by level. A pair that has been compared is skipped, since a schema may contain itself. */
function differingPlaces(before: Part, after: Part, [old, current]: [Schemas, Schemas]): string[] {
  const places: string[] = [];
  const compared = new Map<unknown, Set<unknown>>();
  const queue: Pair[] = [{ left: before, right: after, place: '', key: '' }];
  for (const pair of queue) {
    const { place } = pair;
    const [left, right] = [resolved(pair.left, old), resolved(pair.right, current)];
    if (places.length === MAX_PLACES) break;
    if (left === right || compared.get(left)?.has(right)) continue;
    const areLists = Array.isArray(left) && Array.isArray(right);
    if (areLists && SETS.has(pair.key)) {
      if (sortedJson(left) !== sortedJson(right)) places.push(place);
    } else if (areLists || (isRecord(left) && isRecord(right))) {
      compared.set(left, (compared.get(left) ?? new Set()).add(right));
      for (const key of new Set([...Object.keys(left), ...Object.keys(right)])) {
        queue.push({
          left: valueAt(left, key, old),
          right: valueAt(right, key, current),
          place: `${place}.${key}`,
          key,
        });
      }
    } else places.push(place);
  }
  return places.map((place) => abbreviate(place.slice(1), 200));
}

/** The operations that differ, and those that do not, which a request may match better. */
export function compareSpecifications(old: Specification, current: Specification) {
  const schemas: [Schemas, Schemas] = [new Schemas(old, 'comparison'), new Schemas(current, 'comparison')];
  const [was, is] = [operationsOf(old), operationsOf(current)];
  const unmatched = new Set(is.operations);
  const byKey = groupBy(is.operations, keyOf);
  const changes: Change[] = [];
  for (const before of was.operations) {
    const alike = (byKey.get(keyOf(before)) ?? []).filter((each) => unmatched.has(each));
    const after = alike.find(({ path }) => path === before.path) ?? alike[0];
    if (!after) {
      changes.push({ change: 'removed', before });
      continue;
    }
    unmatched.delete(after);
    const places = differingPlaces(contractOf(before, schemas[0]), contractOf(after, schemas[1]), schemas);
    if (places.length > 0) changes.push({ change: 'changed', before, after, places });
  }
  for (const after of unmatched) changes.push({ change: 'added', after });
  return {
    changes,
    before: was.operations,
    after: is.operations,
    remotePaths: [...was.remotePaths, ...is.remotePaths],
  };
}
