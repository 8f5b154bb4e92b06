import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { ignore } from '../../../core/errors.ts';
import type { Span } from '../../../privacy/finder.ts';
import type { Context, Region, RegionReader, Syntax } from './region.ts';

/** The browser, a style sheet or a script gives the values of these attributes a meaning. */
const NAMING_ATTRIBUTES = new Set(
  `id class name type for form rel role is slot as method target lang dir charset autocomplete http-equiv
   width height maxlength min max d points viewbox transform`.split(/\s+/),
);
const SCRIPT_ATTRIBUTE = /^(?:on|@|:|x-|v-)/;
const ATTRIBUTE_SYNTAXES = new Map<string, Syntax>([
  ['style', 'css'],
  ['srcdoc', 'html'],
]);

interface Tag {
  name: string;
  attributes: Map<string, string>;
  /** The regions of its `value` and `content`, which take their label from another attribute. */
  values: Region[];
}

function contextOfAttribute(name: string, value: string): Context {
  if (NAMING_ATTRIBUTES.has(name) || name.startsWith('xmlns')) return { place: 'name' };
  const isScript = SCRIPT_ATTRIBUTE.test(name) || value.startsWith('javascript:');
  return { place: name === 'value' ? 'text' : 'literal', syntax: isScript ? 'script' : ATTRIBUTE_SYNTAXES.get(name) };
}

function contextOfContent(tag: Tag | undefined, isXml: boolean): Omit<Region, keyof Span> {
  if (tag?.name === 'style') return { syntax: 'css', place: 'literal' };
  if (tag?.name !== 'script') {
    return isXml ? { escapes: 'entity', label: tag?.name } : { escapes: 'entity', place: 'text' };
  }
  const isCode = /^$|script|^module$/i.test(tag.attributes.get('type') ?? '');
  return { syntax: isCode ? 'script' : undefined, place: 'literal' };
}

function markupRegions(text: string, isXml: boolean): Region[] {
  const regions: Region[] = [];
  let tag: Tag | undefined;
  let attribute = '';
  const addName = (start: number, end: number) => {
    regions.push({ start, end, place: 'name' });
    return text.slice(start, end).toLowerCase();
  };
  const addContent = (start: number, end: number) => regions.push({ start, end, ...contextOfContent(tag, isXml) });
  const endTag = () => {
    const { name, id, type } = Object.fromEntries(tag?.attributes ?? []);
    for (const region of tag?.values ?? []) region.label = type === 'password' ? type : (name ?? id);
  };
  const callbacks: TokenizerCallbacks = {
    onopentagname(start, end) {
      tag = { name: addName(start, end), attributes: new Map(), values: [] };
    },
    onattribname(start, end) {
      attribute = addName(start, end);
    },
    onattribdata(start, end) {
      const value = text.slice(start, end);
      const region: Region = { start, end, escapes: 'entity', ...contextOfAttribute(attribute, value) };
      regions.push(region);
      tag?.attributes.set(attribute, value);
      if (attribute === 'value' || attribute === 'content') tag?.values.push(region);
    },
    onclosetag(start, end) {
      addName(start, end);
      tag = undefined;
    },
    onopentagend: endTag,
    onselfclosingtag: endTag,
    ontext: addContent,
    oncdata: (start, end, offset) =>
      regions.push({ start, end: end - offset, ...contextOfContent(tag, isXml), escapes: undefined }),
    oncomment: (start, end, offset) => regions.push({ start, end: end - offset, place: 'literal' }),
    ondeclaration: addName,
    onprocessinginstruction: addName,
    onattribend: ignore,
    onattribentity: ignore,
    ontextentity: ignore,
    onend: ignore,
  };
  const tokenizer = new Tokenizer({ xmlMode: isXml, decodeEntities: false }, callbacks);
  tokenizer.write(text);
  tokenizer.end();
  // The tokenizer says nothing of a tag that the text breaks off in.
  return [...regions, { start: regions.at(-1)?.end ?? 0, end: text.length, place: 'text' }];
}

export const htmlRegions: RegionReader = (text) => markupRegions(text, false);
export const xmlRegions: RegionReader = (text) => markupRegions(text, true);
