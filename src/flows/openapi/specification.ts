import { dirname, resolve } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { ToolError, toFailure } from '../../core/errors.ts';
import { isRecord } from '../../core/json.ts';
import { abbreviate } from '../../core/text.ts';
import { lineOf, readSourceFile, type SourceFile } from './files.ts';

const MAX_FILES = 3_000;
const REMOTE = /^(?:[a-z][a-z\d+.-]+:|[\\/]{2})/i;

/** An object of a specification. */
export type Part = Record<string, unknown>;

/** Gives the real path of a file that may be read, or throws. */
export type Admit = (path: string) => Promise<string>;

interface Place {
  file: SourceFile;
  parent?: object;
  key?: string;
}

export const isRemote = ({ $ref }: Part) => typeof $ref === 'string' && REMOTE.test($ref);

function fileNamedBy(ref: string, from: SourceFile): string | undefined {
  const [name] = ref.split('#');
  return name && !REMOTE.test(ref) ? resolve(dirname(from.path), percentDecoded(name)) : undefined;
}

/** An OpenAPI 3 or Swagger 2 file, with the local files that it refers to. It never uses the network. */
export class Specification {
  readonly root: Part;
  readonly version: '2' | '3.0' | '3.1';
  readonly #places = new WeakMap<object, Place>();
  /** A file that cannot be read is an error only if a `$ref` to it is followed. */
  readonly #files = new Map<string, SourceFile | ToolError>();
  readonly #wanted = new Set<string>();

  private constructor(file: SourceFile) {
    const root = isRecord(file.content) ? file.content : {};
    this.root = root;
    this.#files.set(file.path, file);
    this.#index(root, { file });
    const version = String(root.openapi ?? root.swagger);
    if (version === 'undefined') {
      throw new ToolError('invalid_file', `${file.path} is not an OpenAPI file: it has no "openapi" or "swagger" key.`);
    }
    if (!/^(?:2(?:\.0)?|3(?:\.[01](?:\..*)?)?)$/.test(version)) {
      const problem = `The version is ${abbreviate(version, 30)}, and only 3.0, 3.1 and Swagger 2 are read`;
      throw this.errorAt(root, 'openapi' in root ? 'openapi' : 'swagger', problem);
    }
    if (version.startsWith('2')) this.version = '2';
    else this.version = version.startsWith('3.1') ? '3.1' : '3.0';
  }

  static async load(path: string, admit: Admit): Promise<Specification> {
    const specification = new Specification(await readSourceFile(await admit(path)));
    await specification.#readOtherFiles(admit);
    return specification;
  }

  #index(value: unknown, place: Place): void {
    if (typeof value !== 'object' || value === null || this.#places.has(value)) return;
    this.#places.set(value, place);
    const { file } = place;
    const named = '$ref' in value && typeof value.$ref === 'string' && fileNamedBy(value.$ref, file);
    if (named) this.#wanted.add(named);
    for (const [key, inner] of Object.entries(value)) this.#index(inner, { file, parent: value, key });
  }

  async #readOtherFiles(admit: Admit): Promise<void> {
    for (const path of this.#wanted) {
      if (this.#files.size > MAX_FILES) throw this.errorAt(this.root, '', `It refers to over ${MAX_FILES} files`);
      try {
        const real = await admit(path);
        const file = this.#files.get(real) ?? (await readSourceFile(real));
        this.#files.set(path, file).set(real, file);
        if (!(file instanceof ToolError)) this.#index(file.content, { file });
      } catch (error) {
        this.#files.set(path, ToolError.from(toFailure(error)));
      }
    }
  }

  /** An error that names the file, the line and the keys of `holder[key]`. */
  errorAt(holder: object, key: string, problem: string, code: ToolError['code'] = 'invalid_file'): ToolError {
    const keys = key ? [key] : [];
    let place = this.#places.get(holder) ?? (this.#places.get(this.root) as Place);
    for (; place.parent; place = this.#places.get(place.parent) as Place) keys.unshift(place.key as string);
    const line = lineOf(place.file, keys);
    const where = [line && `line ${line}`, abbreviate(keys.join('.'), 300)].filter(Boolean).join(', ');
    return new ToolError(code, `${place.file.path} cannot be used at ${where}: ${problem.replace(/\.$/, '')}.`);
  }

  /** What a local `$ref` points at. */
  targetOf(reference: Part): unknown {
    const ref = String(reference.$ref);
    const refuse = (why: string, code?: ToolError['code']) => this.errorAt(reference, '$ref', why, code);
    const { file: from } = this.#places.get(reference) as Place;
    const file = this.#files.get(fileNamedBy(ref, from) ?? from.path);
    if (file instanceof ToolError) throw refuse(file.message, file.code === 'blocked' ? 'blocked' : undefined);
    const [anchor, ...keys] = percentDecoded(ref.split('#')[1] ?? '').split('/');
    if (anchor) throw refuse(`${abbreviate(ref, 200)} is not a JSON pointer, which begins with #/`);
    let value = file?.content;
    for (const key of keys.map((each) => each.replaceAll('~1', '/').replaceAll('~0', '~'))) {
      if (!Object.hasOwn(Object(value), key)) throw refuse(`${abbreviate(ref, 200)} points at nothing`);
      value = (value as Part)[key];
    }
    return value;
  }

  /** The object at `holder[key]`, with local references followed. It is empty if the key is missing. */
  partAt(holder: object, key: string): Part {
    let value = (holder as Part)[key] ?? {};
    const seen = new Set<Part>();
    while (isRecord(value) && typeof value.$ref === 'string' && !isRemote(value)) {
      if (seen.has(value)) throw this.errorAt(value, '$ref', 'It leads only to itself');
      seen.add(value);
      value = this.targetOf(value) ?? {};
    }
    if (isRecord(value)) return value;
    throw this.errorAt(holder, key, 'It must be an object');
  }

  /** The objects in the list at `holder[key]`. */
  partsAt(holder: Part, key: string): Part[] {
    const list = holder[key] ?? [];
    if (!Array.isArray(list)) throw this.errorAt(holder, key, 'It must be a list');
    return list.map((_, index) => this.partAt(list, String(index)));
  }

  /** The named objects in the object at `holder[key]`, less any extensions. */
  entriesAt(holder: Part, key: string): [string, Part][] {
    const map = this.partAt(holder, key);
    const names = Object.keys(map).filter((name) => !name.startsWith('x-'));
    return names.map((name) => [name, this.partAt(map, name)]);
  }
}
