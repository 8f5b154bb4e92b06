import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod/v3';
import { blameStorage, ToolError, tolerate } from '../core/errors.ts';
import { checkThenChange, readTextIfPresent, tolerateMissing, writeAtomically } from '../core/files.ts';
import { pageOf } from '../core/paging.ts';
import { abbreviate, plural } from '../core/text.ts';
import { formatJson, problemsIn, readDocument } from './documents.ts';
import { ENVIRONMENT } from './environment.ts';
import { NAME, SAVED_FLOW } from './format.ts';

const MAX_NAMES_SHOWN = 20;

const listOf = (names: string[]) =>
  names.slice(0, MAX_NAMES_SHOWN).join(', ') + (names.length > MAX_NAMES_SHOWN ? ', …' : '');

export interface InvalidFile {
  name: string;
  error: string;
}

/** A folder that does not exist has none. */
export async function fileNamesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(tolerateMissing)) ?? [];
}

/** The `NAME.KIND.json` files of a folder. The file name wins over the name inside, so a copied file is a new item. */
class JsonStore<Item extends { name: string }> {
  constructor(
    private readonly kind: string,
    private readonly folder: string,
    private readonly schema: z.ZodType<Item, z.ZodTypeDef, unknown>,
  ) {}

  get #blameFolder() {
    return blameStorage({ folder: this.folder, variable: 'ARC_MCP_FLOWS_DIR' });
  }

  pathOf(name: string): string {
    const checked = NAME.safeParse(name);
    if (checked.success) return join(this.folder, `${name}.${this.kind}.json`);
    throw new ToolError('invalid_arguments', `"${abbreviate(name, 100)}" is refused. ${problemsIn(checked.error)}.`);
  }

  async names(): Promise<string[]> {
    const suffix = `.${this.kind}.json`;
    const all = await fileNamesIn(this.folder).catch(this.#blameFolder);
    const files = all.filter((file) => file.endsWith(suffix) && !file.startsWith('.'));
    return files.map((file) => file.slice(0, -suffix.length)).sort();
  }

  async #missing(name: string): Promise<ToolError> {
    const names = await this.names();
    const others = names.length > 0 ? `There are: ${listOf(names)}.` : `There is none in ${this.folder}.`;
    return new ToolError('not_found', `No ${this.kind} is named ${name}. ${others}`);
  }

  async get(name: string): Promise<Item> {
    const item = await readDocument(this.schema, this.pathOf(name)).catch(tolerate('not_found'));
    if (!item) throw await this.#missing(name);
    return { ...item, name };
  }

  /** One page of the items that are wanted, and all the files that cannot be used. */
  async list(range: { limit: number; offset: number }, isWanted = (_item: Item) => true) {
    const items: Item[] = [];
    const invalid: InvalidFile[] = [];
    for (const name of await this.names()) {
      try {
        items.push(await this.get(name));
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        invalid.push({ name, error: error.message });
      }
    }
    return { ...pageOf(items.filter(isWanted), range), invalid: invalid.length > 0 ? invalid : undefined };
  }

  /** `confirm` is called before a different file is overwritten, and throws to prevent that. */
  async put(item: Item, confirm: (question: string) => Promise<void>): Promise<string> {
    const path = this.pathOf(item.name);
    const content = formatJson(item);
    const check = async () => {
      const before = await readTextIfPresent(path);
      if (before !== undefined && before !== content) await confirm(`Overwrite the ${this.kind} "${item.name}"?`);
    };
    await checkThenChange(path, check, () => writeAtomically(path, content)).catch(this.#blameFolder);
    return path;
  }

  /** Asks once, for all the files that would change, before it writes any. */
  async putAll(items: Item[], confirm: (question: string) => Promise<void>): Promise<void> {
    const replaced: string[] = [];
    for (const item of items) {
      const before = await readTextIfPresent(this.pathOf(item.name)).catch(this.#blameFolder);
      if (before !== undefined && before !== formatJson(item)) replaced.push(item.name);
    }
    if (replaced.length > 0) await confirm(`Overwrite ${plural(replaced.length, this.kind)} (${listOf(replaced)})?`);
    for (const item of items) await this.put(item, replaced.includes(item.name) ? async () => {} : confirm);
  }

  async delete(name: string, confirm: (question: string) => Promise<void>): Promise<void> {
    const path = this.pathOf(name);
    const check = async () => {
      if ((await readTextIfPresent(path)) === undefined) throw await this.#missing(name);
      await confirm(`Delete the ${this.kind} "${name}"?`);
    };
    await checkThenChange(path, check, () => rm(path, { force: true })).catch(this.#blameFolder);
  }
}

export const flowStore = (flowsDir: string) => new JsonStore('flow', flowsDir, SAVED_FLOW);
export const environmentStore = (flowsDir: string) => new JsonStore('environment', flowsDir, ENVIRONMENT);
