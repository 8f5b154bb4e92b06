import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { messageOf, ToolError } from '../../core/errors.ts';
import { isNestedTooDeeply, MAX_DEPTH, parseJson } from '../../core/json.ts';
import { readSpecificationText } from './detect.ts';

/** YAML takes about a second for each megabyte. */
const MAX_YAML_CHARS = 12_000_000;

export interface SourceFile {
  path: string;
  text: string;
  content: unknown;
}

function parseYaml(text: string, path: string): unknown {
  const refuse = (why: string) => new ToolError('invalid_file', `${path} ${why}.`);
  if (text.length > MAX_YAML_CHARS) throw refuse(`is over the limit of ${MAX_YAML_CHARS / 1e6} MB for YAML. Use JSON`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });
  const [mistake] = document.errors;
  if (mistake) {
    const { line, col } = lineCounter.linePos(mistake.pos[0]);
    const reason = mistake.code === 'MULTIPLE_DOCS' ? 'a second document begins here' : mistake.message;
    throw refuse(`is not valid YAML at line ${line}, column ${col}: ${reason}`);
  }
  let content: unknown;
  try {
    content = document.toJS({ maxAliasCount: 10_000 });
  } catch (error) {
    throw refuse(`is not valid YAML: ${messageOf(error)}`);
  }
  if (isNestedTooDeeply(content)) throw refuse(`cannot be used. It is nested more than ${MAX_DEPTH} levels deep`);
  return content;
}

export async function readSourceFile(path: string): Promise<SourceFile> {
  const text = await readSpecificationText(path);
  if (text.includes('\0')) throw new ToolError('invalid_file', `${path} cannot be read: it is not text.`);
  const isJson = !/\.ya?ml$/i.test(path) && /^\s*[{[]/.test(text);
  return { path, text, content: isJson ? await parseJson(text, path) : parseYaml(text, path) };
}

/** The line of the last of these keys that the file has. JSON is YAML too. */
export function lineOf({ text }: SourceFile, keys: string[]): number | undefined {
  if (text.length > MAX_YAML_CHARS) return undefined;
  const lineCounter = new LineCounter();
  let node: unknown = parseDocument(text, { lineCounter, uniqueKeys: false }).contents;
  let offset = 0;
  for (const name of keys) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === name) : undefined;
    node = isSeq(node) ? node.items[Number(name)] : pair?.value;
    const start = pair?.key ?? node;
    offset = (isNode(start) && start.range?.[0]) || offset;
  }
  return lineCounter.linePos(offset).line;
}
