import { createScanner } from 'jsonc-parser';
import { tryParseJson } from '../../../core/text.ts';
import { matchesAt } from '../../../privacy/finder.ts';
import type { Region, RegionReader } from './region.ts';

const COLON = /\s*:/y;
/** JSON on a line of its own, perhaps after the prefix of a server-sent event or of a Socket.IO packet. */
const JSON_LINE = /^(data: ?|\d*)([[{].*)$/gm;
const FORM = /^[\w.%[\]+*-]+=\S*$/;

export const isJson = (text: string) => /^\s*["[{]/.test(text) && tryParseJson(text.trimStart()) !== undefined;

export const jsonRegions: RegionReader = (text, isWanted) => {
  if (!isJson(text)) return undefined;
  const isSourceMap = text.includes('"mappings"');
  const regions: Region[] = [];
  const scanner = createScanner(text, true);
  let label: string | undefined;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const [start, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    const isString = text[start] === '"';
    const isKey = isString && matchesAt(COLON, text, end);
    if (isKey) label = scanner.getTokenValue();
    if (!isWanted({ start, end })) continue;
    const content = { start: start + 1, end: end - 1, escapes: 'backslash' } as const;
    if (isKey || (isString && isSourceMap && /^(?:names|mappings)$/.test(label ?? ''))) {
      regions.push({ ...content, place: 'name' });
    } else if (isString) regions.push({ ...content, label, syntax: label === 'sourcesContent' ? 'script' : undefined });
    else if (/[-\d]/.test(text.charAt(start))) regions.push({ start, end, place: 'number', label });
  }
  return regions;
};

/** A stream, a multipart body or a log, of which some lines are JSON. */
export const lineRegions: RegionReader = (text) => {
  const regions: Region[] = [];
  let done = 0;
  for (const { index, 1: prefix = '', 2: json = '' } of text.matchAll(JSON_LINE)) {
    if (!isJson(json)) continue;
    const start = index + prefix.length;
    regions.push({ start: done, end: start }, { start, end: start + json.length, syntax: 'json' });
    done = start + json.length;
  }
  return regions.length > 0 ? [...regions, { start: done, end: text.length }] : undefined;
};

export const formRegions: RegionReader = (text) => {
  if (!FORM.test(text)) return undefined;
  return [...text.matchAll(/([^&=]*)=?([^&]*)/g)].flatMap(
    ({ index, 0: pair, 1: label = '', 2: value = '' }): Region[] => [
      { start: index, end: index + label.length, place: 'name', escapes: 'percent' },
      { start: index + pair.length - value.length, end: index + pair.length, label, escapes: 'percent' },
    ],
  );
};
