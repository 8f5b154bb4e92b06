import { isUtf8 } from 'node:buffer';
import { access, constants, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import { ToolError } from '../../core/errors.ts';
import { makePrivateFolder, rethrowWithPath, tolerateMissing, writeAtomically } from '../../core/files.ts';
import { isRecord, throwFirstMistake } from '../../core/json.ts';
import { type Config, ENTRY_NAME, type Entry } from './entry.ts';
import { removeValue, setValue } from './jsonc.ts';

const BOM = '\uFEFF';

async function load(file: string): Promise<{ bom: string; text: string; exists: boolean }> {
  const bytes = await readFile(file).catch(rethrowWithPath(file)).catch(tolerateMissing);
  if (bytes && (!isUtf8(bytes) || bytes.includes(0))) {
    throw new ToolError('invalid_file', `${file} is not UTF-8 text. Save it as UTF-8.`);
  }
  const whole = bytes?.toString() ?? '';
  const bom = whole.startsWith(BOM) ? BOM : '';
  const text = whole.slice(bom.length);
  await throwFirstMistake(text, file, { isJsonc: true });
  return { bom, text, exists: Boolean(bytes) };
}

/** Reads the file afresh, since its client may have written to it while the person was being asked. */
async function rewrite(file: string, edit: (text: string) => string): Promise<void> {
  const { bom, text, exists } = await load(file);
  if (exists) {
    // A rename would replace even a file that its owner has made read-only.
    await access(file, constants.W_OK);
    return writeAtomically(file, bom + edit(text), (await stat(file)).mode);
  }
  await makePrivateFolder(dirname(file));
  // Unlike a rename, this keeps a link whose target is not there yet.
  await writeFile(file, edit(text), { mode: 0o600 });
}

function asObject(value: unknown, name: string, file: string): Entry | undefined {
  if (value === undefined || value === null) return undefined;
  if (isRecord(value)) return value;
  throw new ToolError('invalid_file', `${file} cannot be used: ${name} must be a JSON object.`);
}

function entryIn(text: string, key: string, file: string): Entry | undefined {
  const servers = asObject(asObject(parse(text), 'its content', file)?.[key], `"${key}"`, file);
  const entry = asObject(servers?.[ENTRY_NAME], `"${ENTRY_NAME}"`, file);
  asObject(entry?.env, `the "env" of "${ENTRY_NAME}"`, file);
  return entry;
}

/** Touches only the values that differ, so that the comments inside the entry stay too. */
function update(text: string, path: string[], old: Entry | null | undefined, wanted: Entry): string {
  if (!old) return setValue(text, path, wanted);
  let edited = text;
  for (const key of new Set([...Object.keys(old), ...Object.keys(wanted)])) {
    if (isDeepStrictEqual(old[key], wanted[key])) continue;
    const inner = [...path, key];
    if (wanted[key] === undefined) edited = removeValue(edited, inner);
    else if (key === 'env') edited = update(edited, inner, old.env, wanted.env ?? {});
    else edited = setValue(edited, inner, wanted[key]);
  }
  return edited;
}

/** A JSON file, which may have comments and trailing commas, with its servers under `key`. */
export async function openJsonConfig(file: string, key: string): Promise<Config & { text: string }> {
  const { text } = await load(file);
  const path = [key, ENTRY_NAME];
  return {
    file,
    text,
    entry: entryIn(text, key, file),
    write: (entry) => rewrite(file, (current) => update(current, path, entryIn(current, key, file), entry)),
    remove: () => rewrite(file, (current) => removeValue(current, path)),
  };
}
