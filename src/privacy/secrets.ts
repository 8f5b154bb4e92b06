import { messageOf, ToolError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { type OriginRule, parseOriginRule } from '../core/origins.ts';
import { listOf } from '../core/settings.ts';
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

async function readSecrets(path: string): Promise<Map<string, Secret>> {
  const text = await readText(path);
  if (text.includes('\0')) throw new Error('it is not UTF-8 text; save it as UTF-8');
  const values = (await import('dotenv')).parse(text);
  const cutShort = [...text.matchAll(CUT_BY_HASH)].find(([, name = '']) => Object.hasOwn(values, name));
  if (cutShort) {
    throw new Error(`the value of ${cutShort[1]} has an unquoted #, which would cut it short; put the value in quotes`);
  }

  const secrets = new Map<string, Secret>();
  for (const [name, value] of Object.entries(values)) {
    const owner = name.endsWith(ORIGINS_SUFFIX) ? name.slice(0, -ORIGINS_SUFFIX.length) : undefined;
    if (owner !== undefined && !Object.hasOwn(values, owner)) {
      throw new Error(`${name} is set, but no secret is named ${owner}`);
    }
    if (owner !== undefined) continue;
    const origins = values[name + ORIGINS_SUFFIX];
    try {
      secrets.set(name, { value, origins: origins === undefined ? undefined : listOf(parseOriginRule)(origins) });
    } catch (error) {
      throw new Error(`${name}${ORIGINS_SUFFIX}: ${messageOf(error)}`);
    }
  }
  return secrets;
}

/** Values that the agent can have entered without ever seeing them. */
export class Secrets extends Masker {
  constructor(readonly byName: ReadonlyMap<string, Secret> = new Map()) {
    super([...byName.values()].map((secret) => secret.value));
  }

  static async load(path: string | undefined): Promise<Secrets> {
    try {
      return new Secrets(path === undefined ? undefined : await readSecrets(path));
    } catch (error) {
      throw new ToolError('invalid_file', `ARC_MCP_SECRETS (${path}): ${messageOf(error)}.`);
    }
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
          ? 'ARC_MCP_SECRETS gives none.'
          : `The names are ${[...this.byName.keys()].join(', ')}.`;
        throw new ToolError('not_found', `No secret is named ${name}. ${known}`);
      }
      secrets.push({ name, origins: secret.origins });
      return secret.value;
    });
    return secrets.length > 0 ? { text, secrets } : { text };
  }
}
