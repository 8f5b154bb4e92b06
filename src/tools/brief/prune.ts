import { isRecord } from '../../core/json.ts';

export type Fields = Record<string, unknown>;

/** A page, a script or a person wrote what is under these keys, so an empty value there means something. */
const VERBATIM = /^(?:result|actual|expected|args|variables|isActive)$/;
/** Their entries are not ours either, but having none says nothing. */
const FOREIGN_ENTRIES = /^(?:attrs|\w+Headers|\w+Storage)$/;
/** What an element or a tab is unless the reply says otherwise. */
const DEFAULTS: Fields = { visible: true, disabled: false, truncated: false, isActive: false, location: 'unpinned' };

function isEmpty(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === undefined || value === null || value === '';
  return Object.keys(value).length === 0;
}

function pruneValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(pruneValue);
  return isRecord(value) ? prune(value) : value;
}

/** Leaves out every empty or default field, at any depth. */
export function prune(fields: Fields): Fields {
  const kept: Fields = {};
  for (const [key, value] of Object.entries(fields)) {
    if (value === DEFAULTS[key]) continue;
    // A field's description gives its value as its text too.
    if (key === 'text' && 'tag' in fields && value === fields.value) continue;
    const pruned = VERBATIM.test(key) || FOREIGN_ENTRIES.test(key) ? value : pruneValue(value);
    if (VERBATIM.test(key) ? value !== undefined : !isEmpty(pruned)) kept[key] = pruned;
  }
  return kept;
}
