import { messageOf, ToolError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { type OriginRule, parseOriginRule } from '../core/origins.ts';
import { listOf, SECRET_PREFIX, type Settings } from '../core/settings.ts';
import type { TextEntry } from '../page/protocol.ts';
import { Masker } from './masker.ts';

export const SECRET_REFERENCE = /\{\{\s*secret:\s*([^{}]*?)\s*\}\}/g;
const ORIGINS_SUFFIX = '_ORIGINS';
/** dotenv ends an unquoted value at a `#`, even with no space before it. */
const CUT_BY_HASH = /^[ \t]*(?:export\s+)?([\w.-]+)[ \t]*=[ \t]*(?![\s'"`])[^#\r\n]*(?<![ \t])#/gm;

export interface Secret {
  value: string;
  /** Where it may be entered; anywhere, if unset. */
  origins?: OriginRule[];
}

async function readSecretsFile(path: string): Promise<Record<string, string>> {
  const text = await readText(path);
  if (text.includes('\0')) throw new Error('it is not UTF-8 text; save it as UTF-8');
  const values = (await import('dotenv')).parse(text);
  const cutShort = [...text.matchAll(CUT_BY_HASH)].find(([, name = '']) => Object.hasOwn(values, name));
  if (!cutShort) return values;
  throw new Error(`the value of ${cutShort[1]} has an unquoted #, which would cut it short; put the value in quotes`);
}

/** `refuse` makes the error for a problem with the value of that name. */
function secretsFrom(values: Record<string, string>, refuse: (name: string, problem: string) => Error) {
  const secrets = new Map<string, Secret>();
  for (const [name, value] of Object.entries(values)) {
    const owner = name.endsWith(ORIGINS_SUFFIX) ? name.slice(0, -ORIGINS_SUFFIX.length) : undefined;
    if (owner !== undefined && !Object.hasOwn(values, owner)) {
      throw refuse(name, `${name} is set, but no secret is named ${owner}`);
    }
    if (owner !== undefined) continue;
    const origins = values[name + ORIGINS_SUFFIX];
    try {
      secrets.set(name, { value, origins: origins === undefined ? undefined : listOf(parseOriginRule)(origins) });
    } catch (error) {
      throw refuse(name + ORIGINS_SUFFIX, `${name}${ORIGINS_SUFFIX}: ${messageOf(error)}`);
    }
  }
  return secrets;
}

export function secretNamesIn(text: string): string[] {
  return [...text.matchAll(SECRET_REFERENCE)].map(([, name = '']) => name);
}

export function howToSet(names: string[]): string {
  const variables = names.map((name) => SECRET_PREFIX + name).join(', ');
  return `To run it, set ${names.join(', ')} in the file named by ARC_MCP_SECRETS, or set ${variables}.`;
}

/** Values that the agent can have entered without ever seeing them. */
export class Secrets extends Masker {
  constructor(readonly byName: ReadonlyMap<string, Secret> = new Map()) {
    super([...byName.values()].map((secret) => secret.value));
  }

  /** A variable wins over the file. */
  static async load({ secretsFile: path, secretVariables }: Pick<Settings, 'secretsFile' | 'secretVariables'>) {
    const inFile = (problem: string) => new ToolError('invalid_file', `ARC_MCP_SECRETS (${path}): ${problem}.`);
    const refuse = (name: string, problem: string) =>
      Object.hasOwn(secretVariables, name)
        ? new ToolError('invalid_arguments', `${SECRET_PREFIX}${problem}.`)
        : inFile(problem);
    const reading = path === undefined ? undefined : readSecretsFile(path);
    const fromFile = await reading?.catch((error: unknown) => Promise.reject(inFile(messageOf(error))));
    return new Secrets(secretsFrom({ ...fromFile, ...secretVariables }, refuse));
  }

  unsetAmong(names: string[]): string[] {
    return names.filter((name) => !this.byName.has(name));
  }

  get isEmpty(): boolean {
    return this.byName.size === 0;
  }

  /** Puts the secrets in place of their names. The page checks their origins in the call that enters them. */
  entryFor(template: string): TextEntry {
    const secrets: NonNullable<TextEntry['secrets']> = [];
    const text = template.replace(SECRET_REFERENCE, (_, name: string) => {
      const secret = this.byName.get(name);
      if (!secret) {
        const known = this.isEmpty
          ? `No secrets are set. Put it in the file named by ARC_MCP_SECRETS, or set ${SECRET_PREFIX}${name}.`
          : `The names are ${[...this.byName.keys()].join(', ')}.`;
        throw new ToolError('not_found', `No secret is named ${name}. ${known}`);
      }
      secrets.push({ name, origins: secret.origins });
      return secret.value;
    });
    return secrets.length > 0 ? { text, secrets } : { text };
  }
}
