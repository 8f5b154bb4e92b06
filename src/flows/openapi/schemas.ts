import { isRecord } from '../../core/json.ts';
import { isRemote, type Part, type Specification } from './specification.ts';

const words = (text: string) => new Set(text.split(/\s+/));
const ONE_SCHEMA = words(`items additionalProperties not if then else contains propertyNames unevaluatedItems
  unevaluatedProperties`);
const SCHEMA_LIST = words('allOf anyOf oneOf prefixItems');
const SCHEMA_MAP = words('properties patternProperties dependentSchemas');
const PLAIN = words(`type format enum const pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
  minLength maxLength minItems maxItems uniqueItems minContains maxContains minProperties maxProperties required
  dependentRequired readOnly writeOnly default`);
const TYPES = words('string number integer boolean array object null');
const DEFS = '#/$defs/';
/** Some APIs link every schema to every other, and each flow would hold them all. */
const MAX_STANDALONE_CHARS = 150_000;

/** A schema for `samples` keeps its examples. One for `responses` does not require what is only ever written. */
type Purpose = 'samples' | 'responses' | 'comparison';

/** Before OpenAPI 3.1, `exclusiveMinimum` was a flag on `minimum`, and not the bound itself. */
function withModernBounds(schema: Part): Part {
  for (const [flag, bound] of Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' })) {
    if (typeof schema[flag] !== 'boolean') continue;
    if (schema[flag] && bound in schema) {
      schema[flag] = schema[bound];
      delete schema[bound];
    } else delete schema[flag];
  }
  return schema;
}

function orNull(schema: Part): Part {
  const isComposed = ['$ref', 'allOf', 'anyOf', 'oneOf', 'const'].some((key) => key in schema);
  if (isComposed) return { anyOf: [schema, { type: 'null' }] };
  const add = (values: unknown, value: unknown) => values && [...new Set([values, value].flat())];
  return { ...schema, type: add(schema.type, 'null'), enum: add(schema.enum, null) };
}

/** Turns the schemas of any version of OpenAPI into JSON Schema 2020-12, without their prose. */
export class Schemas {
  readonly #names = new Map<unknown, string>();
  readonly #targets = new Map<string, unknown>();
  readonly #converted = new Map<string, unknown>();

  constructor(
    private readonly specification: Specification,
    private readonly purpose: Purpose,
  ) {}

  #refTo(reference: Part): string {
    if (isRemote(reference)) return String(reference.$ref);
    const target = this.specification.targetOf(reference);
    // This refuses references that lead only to each other.
    if (isRecord(target)) this.specification.partAt({ target }, 'target');
    let name = this.#names.get(target);
    if (name === undefined) {
      const last = String(reference.$ref)
        .replace(/.*\//, '')
        .replace(/[^\w.-]/g, '_');
      name = this.#targets.has(last) || last in {} ? `${last}_${this.#targets.size}` : last;
      this.#names.set(target, name);
      this.#targets.set(name, target);
    }
    return DEFS + name;
  }

  /** Swagger 2 has no way to say null, and many servers send it for what is optional and unset. */
  #property(owner: Part, name: string, source: unknown): unknown {
    const schema = this.convert(source);
    if (this.specification.version !== '2' || this.purpose !== 'responses' || !isRecord(source)) return schema;
    const isRequired = Array.isArray(owner.required) && owner.required.includes(name);
    return isRequired || 'x-nullable' in source ? schema : orNull(schema as Part);
  }

  #keyword(source: Part, key: string): [string, unknown][] {
    const value = source[key];
    const refuse = (why: string) => this.specification.errorAt(source, key, why);
    const convertAll = () => (value as unknown[]).map((each) => this.convert(each));
    if (key === 'items' && Array.isArray(value)) return [['prefixItems', convertAll()]];
    if (ONE_SCHEMA.has(key)) return [[key, this.convert(value)]];
    if (SCHEMA_LIST.has(key)) {
      if (!Array.isArray(value)) throw refuse('It must be a list');
      // A discriminator picks one of several schemas that may all fit.
      return [[key === 'oneOf' && source.discriminator ? 'anyOf' : key, convertAll()]];
    }
    if (SCHEMA_MAP.has(key)) {
      const entries = Object.entries(Object(value)).map(([name, inner]) => [name, this.#property(source, name, inner)]);
      return [[key, Object.fromEntries(entries)]];
    }
    if (key === 'type') {
      const types = [value].flat().map(String);
      if (types.includes('file')) return [];
      if (!types.every((type) => TYPES.has(type))) throw refuse(`It must be one of ${[...TYPES].join(', ')}`);
      return [[key, Array.isArray(value) ? types : types[0]]];
    }
    // A Swagger parameter, and many a property, has `required: true`.
    if (key === 'required' && !Array.isArray(value)) return [];
    const isExample = this.purpose === 'samples' && (key === 'example' || (key === 'examples' && Array.isArray(value)));
    return PLAIN.has(key) || isExample ? [[key, value]] : [];
  }

  #requiredOf(source: Part): unknown[] {
    const properties = isRecord(source.properties) ? source.properties : {};
    const has = (name: string, ...keys: string[]) =>
      isRecord(properties[name]) &&
      [properties[name], this.specification.partAt(properties, name)].some((part) => keys.some((key) => part[key]));
    const required = Array.isArray(source.required) ? source.required.map(String) : [];
    if (this.purpose === 'responses') return required.filter((name) => !has(name, 'writeOnly'));
    if (this.purpose === 'comparison') return required;
    return [...required, ...Object.keys(properties).filter((name) => has(name, 'example', 'examples'))];
  }

  /** Each reference becomes one that `definitionAt` knows, so a schema may contain itself. */
  convert(source: unknown): unknown {
    if (!isRecord(source)) return source === false ? false : {};
    const isReference = typeof source.$ref === 'string';
    const keys = isReference && this.specification.version !== '3.1' ? [] : Object.keys(source);
    const schema = withModernBounds(Object.fromEntries(keys.flatMap((key) => this.#keyword(source, key))));
    const required = isReference ? [] : [...new Set(this.#requiredOf(source))];
    if (isReference) schema.$ref = this.#refTo(source);
    else if (required.length > 0) schema.required = required;
    else delete schema.required;
    const isNullable = source.nullable === true || source['x-nullable'] === true;
    return isNullable && this.purpose !== 'samples' ? orNull(schema) : schema;
  }

  /** Gives nothing for a remote reference. */
  definitionAt(ref: string): unknown {
    const name = ref.slice(DEFS.length);
    if (!ref.startsWith(DEFS) || !this.#targets.has(name)) return undefined;
    if (!this.#converted.has(name)) this.#converted.set(name, this.convert(this.#targets.get(name)));
    return this.#converted.get(name);
  }

  /** The schema with all that it refers to, nearest first. Past the limit a definition allows anything. */
  standalone(source: unknown): { schema: Part; isCut: boolean; remote?: string } {
    const root = this.convert(source);
    const definitions = new Map<string, unknown>();
    const refs = new Set<string>();
    let chars = 0;
    const visit = (schema: unknown) => {
      const noteRef = (key: string, value: unknown) => {
        if (key === '$ref' && typeof value === 'string') refs.add(value);
        return value;
      };
      chars += JSON.stringify(schema, noteRef).length;
    };
    visit(root);
    let isCut = false;
    for (const ref of refs) {
      const definition = this.definitionAt(ref);
      if (definition === undefined && isRemote({ $ref: ref })) return { schema: {}, isCut, remote: ref };
      if (definition === undefined) continue;
      isCut ||= chars > MAX_STANDALONE_CHARS;
      definitions.set(ref.slice(DEFS.length), isCut ? {} : definition);
      if (!isCut) visit(definition);
    }
    const json = JSON.stringify({
      ...Object(root),
      $defs: refs.size > 0 ? Object.fromEntries(definitions) : undefined,
    });
    // Several choices that allow anything would all fit.
    return { schema: JSON.parse(isCut ? json.replaceAll('"oneOf":[', '"anyOf":[') : json), isCut };
  }
}
