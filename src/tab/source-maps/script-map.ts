import { FlattenMap, originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping';
import { z } from 'zod/v3';
import type { Reader } from './reader.ts';

/** The library keeps an array for every line, so a small map could otherwise fill the memory. */
const MAX_LINES = 500_000;
const MAX_NAME_CHARS = 300;
const COMMENT = 'sourceMappingURL=';

const PLAIN_MAP = z.object({
  version: z.literal(3),
  sourceRoot: z.string().nullish(),
  sources: z.array(z.string().nullable()),
  names: z.array(z.string()).default([]),
  mappings: z.string().refine((text) => !/[^A-Za-z\d+/,;]/.test(text) && linesOf(text) <= MAX_LINES),
});
const OFFSET = z.object({ line: z.number().int().min(0).max(MAX_LINES), column: z.number().int().min(0) });
const INDEX_MAP = z
  .object({ version: z.literal(3), sections: z.array(z.object({ offset: OFFSET, map: PLAIN_MAP })) })
  .refine(({ sections }) => sections.reduce((sum, { map }) => sum + linesOf(map.mappings), 0) <= MAX_LINES);
const SOURCE_MAP = z.union([INDEX_MAP, PLAIN_MAP]);

function linesOf(mappings: string): number {
  return mappings.split(';', MAX_LINES + 1).length;
}

/** Both count from 1, as in a stack. */
export interface Position {
  line: number;
  column: number;
}

function addressInComment(script: string): string | undefined {
  const start = script.lastIndexOf(COMMENT);
  if (start < 0 || !/\/[/*][#@] ?$/.test(script.slice(Math.max(0, start - 4), start))) return undefined;
  const [address = ''] = script.slice(start + COMMENT.length).split(/\s|\*\//, 1);
  // With a quote it is part of a string, in a script that writes such comments.
  return address.startsWith('data:') || !/["'`]/.test(address) ? address : undefined;
}

/** A map's words are the page's, and must not add lines to a stack. */
function isPrintable(text: string | null): text is string {
  return Boolean(text && text.length <= MAX_NAME_CHARS && !/[\p{Cc}\u2028\u2029]/u.test(text));
}

/** One script and its source map. */
export class ScriptMap {
  private constructor(
    private readonly map: TraceMap,
    private readonly lines: string[],
  ) {}

  /** Gives nothing if the script names no map, and throws if either cannot be read. */
  static async load(url: string, reader: Reader): Promise<ScriptMap | undefined> {
    const script = await reader.read(url);
    const address =
      script.headers?.get('sourcemap') ?? script.headers?.get('x-sourcemap') ?? addressInComment(script.text);
    if (!address) return undefined;
    const { text } = await reader.read(new URL(address, script.url).href);
    // A server may put a line in front, so that the map cannot be run as a script.
    const map = SOURCE_MAP.parse(JSON.parse(text.replace(/^\)\]\}.*/, '')));
    const traced = new FlattenMap(map as ConstructorParameters<typeof FlattenMap>[0]);
    return new ScriptMap(traced, script.text.split('\n', MAX_LINES));
  }

  #find({ line, column }: Position) {
    return originalPositionFor(this.map, { line: Math.max(line, 1), column: Math.max(column - 1, 0) });
  }

  /** Gives `file:line:column`. */
  placeOf(position: Position): string | undefined {
    const { source, line, column } = this.#find(position);
    return isPrintable(source) ? `${source}:${line}:${(column ?? 0) + 1}` : undefined;
  }

  /** A map does not name functions. But where a call spells out a function's short name, it has the name as written. */
  nameCalledAt(position: Position, shortName: string): string | undefined {
    const code = this.lines[position.line - 1] ?? '';
    // WebKit points at the bracket, and V8 at the name.
    const column = code[position.column - 1] === '(' ? position.column - shortName.length : position.column;
    if (!code.startsWith(`${shortName}(`, column - 1)) return undefined;
    const { name } = this.#find({ line: position.line, column });
    return isPrintable(name) ? name : undefined;
  }
}
