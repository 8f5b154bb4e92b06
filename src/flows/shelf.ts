import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode, ToolError } from '../core/errors.ts';
import { isMissingFile, readTextIfPresent, writeAtomically } from '../core/files.ts';
import { abbreviate } from '../core/text.ts';
import { formatJson, problemsIn } from './documents.ts';
import { FLOW_SUFFIX, type Flow, NAME, readFlowFile } from './format.ts';

const MAX_NAMES_SHOWN = 20;

/** A file that could not be used. */
export interface Invalid {
  name: string;
  error: string;
}

export async function entriesOf(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: unknown) => {
    if (isMissingFile(error)) return [];
    throw error;
  });
}

/** A folder of JSON files of one kind. Each is known by its file's name, so that a copy is a new one. */
export class Shelf<Item extends { name: string }> {
  constructor(
    readonly noun: string,
    private readonly folder: string,
    private readonly suffix: string,
    private readonly readFile: (path: string) => Promise<Item>,
  ) {}

  pathOf(name: string): string {
    const checked = NAME.safeParse(name);
    if (checked.success) return join(this.folder, name + this.suffix);
    throw new ToolError('invalid_arguments', `"${abbreviate(name, 100)}" is refused. ${problemsIn(checked.error)}.`);
  }

  async names(): Promise<string[]> {
    const files = (await entriesOf(this.folder)).filter((file) => file.endsWith(this.suffix) && !file.startsWith('.'));
    return files.map((file) => file.slice(0, -this.suffix.length)).sort();
  }

  async #missing(name: string): Promise<ToolError> {
    const names = await this.names();
    const shown = names.slice(0, MAX_NAMES_SHOWN).join(', ') + (names.length > MAX_NAMES_SHOWN ? ', …' : '');
    const others = names.length > 0 ? `There are: ${shown}.` : `There is none in ${this.folder}.`;
    return new ToolError('not_found', `No ${this.noun} is named ${name}. ${others}`);
  }

  async get(name: string): Promise<Item> {
    try {
      return { ...(await this.readFile(this.pathOf(name))), name };
    } catch (error) {
      throw hasCode(error, 'not_found') ? await this.#missing(name) : error;
    }
  }

  async all(): Promise<{ items: Item[]; invalid: Invalid[] }> {
    const items: Item[] = [];
    const invalid: Invalid[] = [];
    for (const name of await this.names()) {
      try {
        items.push(await this.get(name));
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        invalid.push({ name, error: error.message });
      }
    }
    return { items, invalid };
  }

  /** `confirm` is awaited before anything is lost, and throws to prevent that. */
  async put(item: Item, confirm: (question: string) => Promise<void>): Promise<string> {
    const path = this.pathOf(item.name);
    const content = formatJson(item);
    const before = await readTextIfPresent(path);
    if (before !== undefined && before !== content) await confirm(`Overwrite the ${this.noun} "${item.name}"?`);
    await writeAtomically(path, content);
    return path;
  }

  async delete(name: string, confirm: (question: string) => Promise<void>): Promise<void> {
    const path = this.pathOf(name);
    if ((await readTextIfPresent(path)) === undefined) throw await this.#missing(name);
    await confirm(`Delete the ${this.noun} "${name}"?`);
    await rm(path, { force: true });
  }
}

export function flowShelf(flowsDir: string): Shelf<Flow> {
  return new Shelf('flow', flowsDir, FLOW_SUFFIX, readFlowFile);
}
