import { isRecord } from '../../core/json.ts';
import { FORM_TYPE } from '../../core/request-template.ts';
import { isRemote, type Part, type Specification } from './specification.ts';

const METHODS = ['get', 'head', 'options', 'post', 'put', 'patch', 'delete', 'trace'];
/** For a specification that names no host. A run's base URL takes its place. */
export const UNKNOWN_ORIGIN = 'http://localhost';

/** A value of a request or a response. `source` is the object that may have its examples. */
export interface Content {
  schema: unknown;
  source: Part;
}

export interface Parameter extends Content {
  name: string;
  in: string;
  isRequired: boolean;
  /** What joins the items of a list. Without it, each item is a parameter of its own. */
  separator?: string;
}

/** One operation, in the same form for every version. Contents are by media type. */
export interface Operation {
  method: string;
  path: string;
  id?: string;
  summary?: string;
  tags: string[];
  /** With no slash at its end. */
  server: { origin: string; path: string };
  parameters: Parameter[];
  body?: { isRequired: boolean; contents: Map<string, Content> };
  responses: Map<string, { contents: Map<string, Content>; headers: Map<string, unknown> }>;
  /** The alternatives, each with the schemes that it needs. */
  security: { name: string; scheme: Part; scopes: unknown }[][];
  /** Remote references that stand where a part of it should be. */
  remote: string[];
}

const SEPARATORS = new Map([
  ['ssv', ' '],
  ['spaceDelimited', ' '],
  ['pipes', '|'],
  ['pipeDelimited', '|'],
  ['tsv', '\t'],
]);
const textsOf = (value: unknown) => [value ?? []].flat().map(String);

class OperationReader {
  readonly #remote: string[] = [];
  readonly #isSwagger: boolean;

  constructor(
    private readonly specification: Specification,
    private readonly item: Part,
    private readonly source: Part,
  ) {
    this.#isSwagger = specification.version === '2';
  }

  readonly #isLocal = (part: Part): boolean => {
    if (isRemote(part)) this.#remote.push(String(part.$ref));
    return !isRemote(part);
  };

  #swaggerAddress(): string {
    const { root } = this.specification;
    const schemes = textsOf(this.source.schemes ?? root.schemes);
    const isOnlyHttp = schemes.includes('http') && !schemes.includes('https');
    const seemsLocal = schemes.length === 0 && /^localhost\b|:\d+$/.test(String(root.host));
    const origin = root.host ? `${isOnlyHttp || seemsLocal ? 'http' : 'https'}://${root.host}` : '';
    return `${origin}/${String(root.basePath ?? '').replace(/^\/+/, '')}`;
  }

  #serverAddress(): string {
    if (this.#isSwagger) return this.#swaggerAddress();
    const { specification, source, item } = this;
    const { root } = specification;
    const [server = {}] = [source, item, root].flatMap((holder) => specification.partsAt(holder, 'servers'));
    const variables = specification.partAt(server, 'variables');
    const fill = (whole: string, name: string) => String(specification.partAt(variables, name).default ?? whole);
    return String(server.url ?? '/').replace(/\{([^{}]*)\}/g, fill);
  }

  #server(): Operation['server'] {
    // A host that is left to be filled in is no better than none.
    const address = this.#serverAddress().replace(/^(?:[^/]*\/\/)?[^/]*[{<][^/]*/, '');
    const url = new URL(URL.canParse(address, UNKNOWN_ORIGIN) ? address : '/', UNKNOWN_ORIGIN);
    return {
      origin: /^https?:/.test(url.origin) ? url.origin : UNKNOWN_ORIGIN,
      path: url.pathname.replace(/\/+$/, ''),
    };
  }

  #parameter(source: Part): Parameter {
    if (source.name === undefined || typeof source.in !== 'string') {
      throw this.specification.errorAt(source, '', 'A parameter needs "name" and "in"');
    }
    const style = String(source.collectionFormat ?? source.style ?? 'form');
    const isExploded = this.#isSwagger ? style === 'multi' : (source.explode ?? style === 'form');
    const [content] = this.#contents(source).values();
    return {
      name: String(source.name),
      in: source.in,
      isRequired: source.required === true || source.in === 'path',
      separator: isExploded && source.in === 'query' ? undefined : (SEPARATORS.get(style) ?? ','),
      schema: source.schema ?? content?.schema ?? (this.#isSwagger ? source : undefined),
      source,
    };
  }

  /** The operation's own parameters replace those of its path. */
  #parameters(): Parameter[] {
    const sources = [this.item, this.source].flatMap((holder) => this.specification.partsAt(holder, 'parameters'));
    const all = sources.filter(this.#isLocal).map((source) => this.#parameter(source));
    return [...new Map(all.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter])).values()];
  }

  #contents(holder: Part): Map<string, Content> {
    const entries = this.specification.entriesAt(holder, 'content');
    return new Map(entries.map(([type, source]) => [type, { schema: source.schema, source }]));
  }

  /** Swagger lists the media types apart from the schema. */
  #swaggerContents(key: 'consumes' | 'produces', content: Content): Map<string, Content> {
    const types = textsOf(this.source[key] ?? this.specification.root[key]);
    return new Map((types.length > 0 ? types : ['application/json']).map((type) => [type, content]));
  }

  #body(parameters: Parameter[]): Operation['body'] {
    const body = parameters.find((parameter) => parameter.in === 'body');
    if (body) return { isRequired: body.isRequired, contents: this.#swaggerContents('consumes', body) };
    const fields = parameters.filter((parameter) => parameter.in === 'formData');
    if (fields.length > 0) {
      const required = fields.filter(({ isRequired }) => isRequired).map(({ name }) => name);
      const properties = Object.fromEntries(fields.map(({ name, schema }) => [name, schema]));
      const type = fields.some(({ source }) => source.type === 'file') ? 'multipart/form-data' : FORM_TYPE;
      const content = { schema: { type: 'object', properties, required }, source: {} };
      return { isRequired: required.length > 0, contents: new Map([[type, content]]) };
    }
    const source = this.specification.partAt(this.source, 'requestBody');
    if (!this.source.requestBody || !this.#isLocal(source)) return undefined;
    return { isRequired: source.required === true, contents: this.#contents(source) };
  }

  #responses(): Operation['responses'] {
    const { specification } = this;
    const responses: Operation['responses'] = new Map();
    for (const [status, source] of specification.entriesAt(this.source, 'responses')) {
      // A request can do without the description of an error.
      if (!/^[45]/.test(status)) this.#isLocal(source);
      const contents = source.schema
        ? this.#swaggerContents('produces', { schema: source.schema, source })
        : this.#contents(source);
      const named = specification.partAt(source, 'headers');
      const headers = Object.keys(named).map((name) => {
        const header = specification.partAt(named, name);
        return [name.toLowerCase(), header.schema ?? header] as const;
      });
      responses.set(status.toLowerCase(), { contents, headers: new Map(headers) });
    }
    return responses;
  }

  #security(): Operation['security'] {
    const { specification, source } = this;
    const { root } = specification;
    const schemes = this.#isSwagger
      ? specification.partAt(root, 'securityDefinitions')
      : specification.partAt(specification.partAt(root, 'components'), 'securitySchemes');
    const alternatives = specification.partsAt(source.security ? source : root, 'security');
    return alternatives.map((needed) =>
      Object.entries(needed).map(([name, scopes]) => ({ name, scopes, scheme: specification.partAt(schemes, name) })),
    );
  }

  read(method: string, path: string): Operation {
    const { operationId, summary, tags } = this.source;
    const parameters = this.#parameters();
    return {
      method: method.toUpperCase(),
      path,
      id: textsOf(operationId)[0],
      summary: textsOf(summary)[0],
      tags: textsOf(tags),
      server: this.#server(),
      parameters: parameters.filter((parameter) => parameter.in !== 'body' && parameter.in !== 'formData'),
      body: this.#body(parameters),
      responses: this.#responses(),
      security: this.#security(),
      remote: this.#remote,
    };
  }
}

export const labelOf = ({ method, path }: Operation) => `${method} ${path}`;

/** `remotePaths` has the paths that another server describes, so that their operations are not known. */
export function operationsOf(specification: Specification): { operations: Operation[]; remotePaths: string[] } {
  const { root } = specification;
  if (!isRecord(root.paths) && specification.version !== '3.1') {
    throw specification.errorAt(root, 'paths', 'It must be an object that has the operations by path');
  }
  const operations: Operation[] = [];
  const remotePaths: string[] = [];
  for (const [path, item] of specification.entriesAt(root, 'paths')) {
    if (!path.startsWith('/')) {
      throw specification.errorAt(specification.partAt(root, 'paths'), path, 'A path must begin with /');
    }
    if (isRemote(item)) remotePaths.push(path);
    for (const method of Object.keys(item).filter((key) => METHODS.includes(key))) {
      const source = specification.partAt(item, method);
      if (isRemote(source)) remotePaths.push(path);
      else operations.push(new OperationReader(specification, item, source).read(method, path));
    }
  }
  return { operations, remotePaths };
}
