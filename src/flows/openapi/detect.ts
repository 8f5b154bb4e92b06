import { ignore } from '../../core/errors.ts';
import { tryParseJson } from '../../core/text.ts';
import { readLimitedFile } from '../documents.ts';

const MAX_BYTES = 30_000_000;
const VERSION_KEY = /(?:^|[{,])[ \t]*["']?(?:openapi|swagger)["']?\s*:/m;

/** Windows PowerShell saves a download as UTF-16. */
export async function readSpecificationText(path: string): Promise<string> {
  const bytes = await readLimitedFile(path, MAX_BYTES);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(encoding).decode(bytes);
}

/** Whether a file is meant as a specification, even a broken one, and not as a recording. */
export async function isSpecification(path: string): Promise<boolean> {
  if (/\.ya?ml$/i.test(path)) return true;
  const text = (await readSpecificationText(path).catch(ignore)) ?? '';
  const content = tryParseJson(text);
  if (content === undefined) return VERSION_KEY.test(text);
  return ['openapi', 'swagger', 'paths'].some((key) => key in Object(content));
}
